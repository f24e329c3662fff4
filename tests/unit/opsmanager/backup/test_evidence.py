"""What Ops Manager's API does not say is never taken for "none", and a store in use stays where it is."""

import functools
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import DaytwoError, Refusal
from plugins.module_utils._engine.safety.destruction import Destroy
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.application import api
from plugins.module_utils._opsmanager.backup import store_sync
from plugins.module_utils._opsmanager.backup.stores import wanted_stores
from plugins.module_utils._opsmanager.steps import (
    acceptance,
    monitoring,
)
from tests.unit.opsmanager.world import asking, holding, running, secret, spec, steps, stored_by

INPUTS = [
    secret("s3", accessKey="access", secretKey="secret"),
    secret("first", connectionString="mongodb://u:p@one:27017,two:27017/?replicaSet=first"),
    secret("grown", connectionString="mongodb://u:other@ONE,three/?replicaSet=first"),
    secret("second", connectionString="mongodb://u:p@elsewhere/?replicaSet=second"),
]
FIRST = {"mongodbResourceRef": {"name": "first"}}


def with_store(database=None, **fields):
    store = {"name": "a", "s3BucketName": "b", "s3BucketEndpoint": "s3.example.com", "s3SecretRef": {"name": "s3"}}
    return spec(database, backup={"s3Stores": [store | fields]})


def wanted(state):
    return wanted_stores(state, final_replica_set(state))


@functools.cache
def in_step(has_database):
    """The state, and what the API shows of its store."""
    state = running(with_store(**FIRST if has_database else {}), INPUTS)
    state = holding(state, stores={"s3Stores/a": {}})
    plan = store_sync.plan(state, wanted(state), {})
    return stored_by(plan, state), plan.actions[0].body


def sync(given, has_database=True, confirmed=False, **shown):
    state, live = in_step(has_database)
    state = replace(asking(state, given, INPUTS), is_change_confirmed=confirmed)
    return store_sync.plan(state, wanted(state), {"s3Stores/a": live | shown})


MOVES = [
    (FIRST | {"s3BucketName": "c"}, "the bucket changes from b to c"),
    (FIRST | {"s3BucketEndpoint": "s3.example.org"}, "the endpoint changes from s3.example.com to s3.example.org"),
    ({"mongodbResourceRef": {"name": "second"}}, "the database changes from one:27017,two:27017 to elsewhere:27017"),
    ({}, "the database changes from one:27017,two:27017 to the application database"),
]


@pytest.mark.parametrize(("fields", "change"), MOVES)
def test_a_store_with_backups_moves_only_with_consent_and_the_plan_says_where_to(fields, change):
    for shown in ({"usedSize": 5}, {}):
        with pytest.raises(Refusal, match=f"{change}.*confirm_change=MongoDBOpsManager/ns/om"):
            sync(with_store(**fields), **shown)
    for plan in (sync(with_store(**fields), confirmed=True, usedSize=5), sync(with_store(**fields), usedSize=0)):
        assert isinstance(plan.actions[0], Destroy)
        assert str(plan.actions[0]) == f"update the S3 snapshot store a ({change})"


def test_new_members_and_a_new_password_are_no_move():
    grown = sync(with_store(mongodbResourceRef={"name": "grown"}), usedSize=5)
    scaled = sync(with_store({"members": 5}), has_database=False, usedSize=5)
    assert [steps(plan)[0] for plan in (grown, scaled)] == ["update the S3 snapshot store a"] * 2


@pytest.mark.parametrize("shown", [None, {"s3Stores/a": {"usedSize": 5}}], ids=["no answer", "in use"])
def test_a_move_is_refused_before_the_spec_is_stored(shown):
    state, live = in_step(True)
    state = asking(state, with_store(**MOVES[0][0]), INPUTS)
    shown = shown and {key: live | more for key, more in shown.items()}
    with pytest.raises(Refusal, match="the bucket changes from b to c"):
        acceptance.InstanceStep().decide(None, state.extended(acceptance.InstanceState, stores=shown))


def test_a_store_of_unknown_size_is_deleted_only_with_consent():
    with pytest.raises(Refusal, match="Ops Manager does not say whether the S3 snapshot store a holds backups"):
        sync(spec())
    assert isinstance(sync(spec(), usedSize=0).actions[0], Destroy)


def answering(monkeypatch, replies):
    """An API that answers each path with a status and a body."""

    def request(_method, url, **_options):
        status, body = replies[url.partition(api.ROOT)[2]]
        return SimpleNamespace(status_code=status, content=body and json.dumps(body), json=lambda: body, reason="")

    made = api.Api(None, "http://om", None, "Secret key")
    monkeypatch.setattr(made.session, "request", request)
    monkeypatch.setattr(api.time, "sleep", lambda _seconds: None)
    return made


def error(status, code):
    return status, {"errorCode": code, "detail": ""}


@pytest.mark.parametrize(
    "reply", [(200, None), (200, {"status": "starting"}), (200, {"results": [], "totalCount": 2}), (200, [1])]
)
def test_a_list_that_did_not_arrive_is_not_an_empty_one(monkeypatch, reply):
    with pytest.raises(DaytwoError):
        answering(monkeypatch, {"/stores": reply}).items("/stores")


@pytest.mark.parametrize("reply", [error(403, "USER_NOT_FOUND"), (404, None), (200, None)])
def test_only_ops_manager_s_own_word_means_that_something_is_absent(monkeypatch, reply):
    assert answering(monkeypatch, {"/daemon": error(404, "DAEMON_MACHINE_CONFIG_NOT_FOUND")}).get("/daemon") is None
    with pytest.raises(DaytwoError):
        answering(monkeypatch, {"/daemon": reply}).get("/daemon")


def page(*items):
    return 200, {"results": list(items), "totalCount": len(items)}


def test_a_project_that_a_search_misses_is_not_made_again(monkeypatch):
    renamed = {"/groups/1": (200, {"id": "1", "name": "renamed"}), "/orgs": page()}
    assert monitoring.find_project(answering(monkeypatch, renamed), "om-db", "1") == "1"
    with pytest.raises(Refusal, match="403"):
        monitoring.find_project(answering(monkeypatch, renamed | {"/groups/1": error(403, "FORBIDDEN")}), "om-db", "1")
    twins = {
        "/orgs": page({"id": "x", "name": "om-db"}, {"id": "y", "name": "om-db"}),
        "/orgs/x/groups": error(404, "GROUP_NAME_NOT_FOUND"),
        "/orgs/y/groups": page({"id": "2", "name": "om-db"}),
    }
    assert monitoring.find_project(answering(monkeypatch, twins), "om-db", "") == "2"


def test_a_host_that_somebody_else_added_stays_monitored():
    hosts = [{"id": "1", "hostname": name} for name in ("om-db-7.om-db-svc.ns.svc.cluster.local", "om-db-eu.example")]
    state = running(spec()).extended(monitoring.AppDbMonitoringState, was_asked=True, project="1", hosts=hosts)
    removals = [each for each in steps(monitoring.MonitoringStep().plan(state)) if each.startswith("remove")]
    assert removals == ["remove the monitoring of om-db-7"]
