"""Keeping the stores in step, against the stand-in API on loopback."""

import socket
import threading
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.secrets.redaction import KnownSecrets
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.plan import diff_of
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.application import api, calls, first_user
from plugins.module_utils._opsmanager.backup import store_sync
from plugins.module_utils._opsmanager.backup.stores import wanted_stores
from plugins.module_utils._opsmanager.model.combined_action import CombinedAction
from plugins.module_utils._opsmanager.steps import (
    acceptance,
)
from tests.stand_ins import ops_manager_api, ops_manager_http
from tests.unit.opsmanager.world import asking, holding, running, secret, spec

SNAPSHOTS = "snapshot/s3Configs"


class OpsManager:
    """The server, and a run that talks to it."""

    def __init__(self):
        self.data = {**ops_manager_api.empty(), "keys": {"public": "private"}}
        storage = SimpleNamespace(change=lambda work: work(self.data))
        self.server = ops_manager_http.Server(("127.0.0.1", 0), storage, lambda _uri: True)
        self.state, self.created = running(spec()), []
        client = SimpleNamespace(
            before_write=lambda: None, create=lambda body, **query: self.created.append((body, query))
        )
        self.context = SimpleNamespace(client=client, secrets=KnownSecrets())

    def converge(self, *buckets, key="the-secret-key", backup=None, **fields):
        common = {"s3BucketEndpoint": "s3.example.com", "s3SecretRef": {"name": "s3"}, **fields}
        given = spec(
            backup={"s3Stores": [{"name": name, "s3BucketName": "b", **common} for name in buckets], **(backup or {})}
        )
        self.state, self.done = asking(self.state, given, [secret("s3", accessKey="the-access-key", secretKey=key)]), []
        for _look in range(100):
            try:
                with calls.open_api(self.state, self.context) as client:
                    live = store_sync.observe(client)
                self.plan = store_sync.plan(self.state, wanted_stores(self.state, final_replica_set(self.state)), live)
                if self.plan.is_done:
                    return [str(action) for action in self.done]
                for action in self.plan.actions:
                    self.perform(action)
            except NotNow:
                continue
        raise AssertionError("it never converged")

    def perform(self, action):
        if isinstance(action, CombinedAction):
            self.state = holding(self.state, **action.actions[0].changes)
        else:
            action.perform(self.context)
            self.done.append(action)

    @property
    def stores(self):
        return self.data["stores"].setdefault(SNAPSHOTS, {})


@pytest.fixture
def om(monkeypatch):
    made = OpsManager()
    threading.Thread(target=made.server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(calls, "connect_to_pod", lambda *_: socket.create_connection(made.server.server_address))
    monkeypatch.setattr(api.time, "sleep", lambda _seconds: None)
    yield made
    made.server.shutdown()
    made.server.server_close()


@pytest.mark.parametrize("fault", [409, 429, 500, 503, "drop", "drop after"])
def test_stores_converge_through_pages_and_faults(om, fault):
    om.server.set_faults({"page": 2, "reads": [None, 502, None, "drop", None], "writes": [fault, None, None]})
    om.converge("a", "b", "c", "d?e#f%2F")
    assert sorted(om.stores) == ["a", "b", "c", "d?e#f%2F"]
    om.converge("c", "d?e#f%2F", key="another-secret-key")
    assert {name: store["awsSecretKey"] for name, store in om.stores.items()} == dict.fromkeys(
        ["c", "d?e#f%2F"], "another-secret-key"
    )
    assert om.converge("c", "d?e#f%2F", key="another-secret-key") == []
    assert f"writes {fault}" in om.server.injected


def test_what_was_set_in_the_ui_survives_an_update(om):
    om.converge("a")
    from_the_ui = {"assignmentEnabled": False, "loadFactor": 3, "s3MaxConnections": 7, "labels": ["ui"]}
    om.stores["a"] |= from_the_ui
    assert om.converge("a") == []
    assert om.converge("a", s3RegionOverride="north") == ["update the S3 snapshot store a"]
    assert from_the_ui.items() <= om.stores["a"].items()
    om.converge("a")
    assert (om.stores["a"]["s3RegionOverride"], om.stores["a"]["labels"]) == ("", ["ui"])


def test_a_field_of_the_spec_that_was_changed_in_the_ui_is_set_back(om):
    om.converge("a")
    om.stores["a"]["s3BucketName"] = "other"
    assert om.converge("a") == ["update the S3 snapshot store a (the bucket changes from other to b)"]
    assert om.stores["a"]["s3BucketName"] == "b"


@pytest.mark.parametrize("shows_use", [True, False], ids=["with a size", "known only to the server"])
def test_a_store_in_use_is_never_removed_and_the_others_still_converge(om, shows_use):
    om.converge("a")
    om.stores["a"]["usedSize"], om.data["assigned"] = 5 * shows_use, [] if shows_use else [f"{SNAPSHOTS}/a"]
    with pytest.raises(Refusal, match=r"S3 snapshot store a.*(still holds backups|is in use)"):
        om.converge("b")
    assert sorted(om.stores) == ["a", "b"]


def test_a_store_that_the_spec_never_had_is_left_alone(om):
    om.stores["theirs"] = {"id": "theirs", "usedSize": 0}
    assert (om.converge(), list(om.stores)) == ([], ["theirs"])
    assert "theirs is not in the spec" in om.plan.warnings[0]


def test_a_file_system_store_must_exist(om):
    with pytest.raises(Refusal, match="no file system store nfs; make it in its UI first"):
        om.converge(backup={"fileSystemStores": [{"name": "nfs"}]})
    om.data["stores"]["snapshot/fileSystemConfigs"] = {"nfs": {"id": "nfs"}}
    assert om.converge(backup={"fileSystemStores": [{"name": "nfs"}]}) == []


def test_a_diff_shows_that_a_key_changed_and_never_the_key(om):
    om.converge("a")
    created = str(diff_of(om.done[0], Context({}, KINDS)))
    om.converge("a", key="another-secret-key")
    updated = str(diff_of(om.done[0], Context({}, KINDS)))
    assert "s3.example.com" in created
    assert "(hidden, changed)" in updated
    assert not [each for each in ("-secret-key", "the-access-key", "om-password") if each in created + updated]


def test_a_rejected_key_names_its_secret(om):
    om.data["keys"]["public"] = "revoked"
    with pytest.raises(Refusal, match="does not accept the API key in the Secret ns-om-admin-key"):
        om.converge()


def test_backup_with_no_store_is_a_warning():
    (warning,) = acceptance.plan_acceptance(running(spec())).warnings
    assert "has no oplog store and no snapshot store" in warning


def test_the_first_key_is_stored_and_a_lost_one_is_explained(om):
    om.data["keys"].clear()
    bootstrap = first_user.CreateFirstUser("create", "", "", om.state)
    bootstrap.perform(om.context)
    ((public, private),) = om.data["keys"].items()
    assert [query for _body, query in om.created] == [{"dryRun": "All"}, {}]
    assert om.created[1][0]["data"] == secret("", publicKey=public, privateKey=private)["data"]
    with pytest.raises(Refusal, match=r"has its first user already.*make a Global Owner key"):
        bootstrap.perform(om.context)
