"""Secrets that an ExternalSecret, a SealedSecret or a Certificate is about to make, and rights to ask for early."""

import pytest

from plugins.module_utils._ceph.cluster_wide.config import ConfigStep
from plugins.module_utils._ceph.mgr.dashboard import DashboardStep
from plugins.module_utils._ceph.upgrade.version import VersionStep
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine import loop
from plugins.module_utils._jaeger.steps import acceptance as jaeger
from plugins.module_utils._kube import secret_makers
from plugins.module_utils._opsmanager.steps import acceptance as ops_manager
from plugins.module_utils._opsmanager.steps.teardown import Teardown
from tests.unit.support.small_cluster import SmallCluster, manifest

ADMIN = {"Username": "jane", "Password": "open-sesame-1!", "FirstName": "Jane", "LastName": "Doe"}
OPS = manifest(
    "mongodb.com/v1",
    "MongoDBOpsManager",
    "ops",
    spec={
        "version": "8.0.1",
        "adminCredentials": "login",
        "applicationDatabase": {"version": "8.0.4-ent"},
        "backup": {"enabled": False},
    },
)
STORAGE = {"type": "elasticsearch", "secretName": "login"}
JAEGER = manifest("jaegertracing.io/v1", "Jaeger", "j", spec={"storage": STORAGE})
FROM_SECRET = {"global": {"mgr/influx/password": {"name": "login", "key": "password"}}}
CEPH = manifest("ceph.rook.io/v1", "CephCluster", "c", spec={"cephVersion": {"image": "ceph:v19"}})
READY = {
    "conditions": [{"type": "Ready", "status": "True"}],
    "addresses": [{"type": "InternalIP", "address": "192.0.2.1"}],
}
NODES = [manifest("v1", "Node", name, "", spec={}, status=READY) for name in "abc"]
READERS = [
    (ops_manager.InstanceStep(), OPS),
    (jaeger.InstanceStep(), JAEGER),
    (ConfigStep(), merged(CEPH, {"spec": {"cephConfigFromSecret": FROM_SECRET}})),
]


def external(name="login", version="v1", **spec):
    return manifest(f"external-secrets.io/{version}", "ExternalSecret", name, spec=spec)


def certificate(secret):
    return manifest("cert-manager.io/v1", "Certificate", "issued", spec={"secretName": secret})


SEALED = manifest("bitnami.com/v1alpha1", "SealedSecret", "login", spec={"encryptedData": {"password": "AgB"}})


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(loop.time, "sleep", lambda _seconds: None)


@pytest.mark.parametrize(
    ("maker", "secret"),
    [
        (external(), "login"),
        (external("other", "v1beta1", target={"name": "login"}), "login"),
        (external(target={"creationPolicy": "Merge"}), None),
        (merged(external(), {"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}}), None),
        (SEALED, "login"),
        (certificate("login"), "login"),
        ({**certificate("login"), "apiVersion": "acm.example/v1"}, None),
    ],
)
def test_which_secret_an_object_makes(maker, secret):
    assert list(secret_makers.promises_among([maker])) == ([Ref("Secret", "ns", secret)] if secret else [])


@pytest.mark.parametrize(("step", "resource"), READERS)
def test_every_component_waits_for_a_bounded_time_and_says_for_what(step, resource):
    cluster = SmallCluster(SEALED)
    message = cluster.run(step, resource, wait_timeout=0)["msg"]
    assert message.endswith("while waiting for Secret ns/login, which SealedSecret ns/login makes")
    assert cluster.writes == []


@pytest.mark.parametrize(("step", "resource"), READERS)
def test_a_plan_calls_it_unverified_and_does_not_refuse(step, resource):
    cluster = SmallCluster(*NODES)
    result = cluster.run(step, [resource, external()], check=True)
    assert (result.get("failed"), result["ready"], cluster.writes) == (None, False, [])
    assert any("unverified" in line and "ExternalSecret ns/login" in line for line in cluster.said)


def test_ops_managers_plan_is_whole_and_conditional():
    with_tls = merged(OPS, {"spec": {"security": {"certsSecretPrefix": "tls"}}})
    makers = [external(), certificate("tls-ops-cert"), external("ops-gen-key")]
    plan = SmallCluster().run(ops_manager.InstanceStep(), [with_tls, *makers], check=True)["plan"]
    targets = [each["target"] for each in plan]
    assert ("Secret ns/ops-db-keyfile" in targets, "Secret ns/ops-gen-key" in targets) == (True, False)
    assert all(each["conditional"] for each in plan)


def test_the_step_goes_on_once_the_secret_is_there():
    cluster, looks = SmallCluster(external()), []

    def controller(path):
        if path.endswith("/secrets/login"):
            looks.append(path)
            if len(looks) == 3:
                cluster.add(manifest("v1", "Secret", "login", data=encoded(ADMIN)))

    cluster.on_read = controller
    assert cluster.run(ops_manager.InstanceStep(), OPS)["ready"]
    assert cluster.find("Secret", "ops-gen-key")


@pytest.mark.parametrize("cluster", [SmallCluster(), SmallCluster(external(), forbidden=["externalsecrets"])])
def test_a_secret_that_nothing_is_seen_to_make_is_refused_at_once(cluster):
    assert "there is no Secret ns/login" in cluster.run(ops_manager.InstanceStep(), OPS)["msg"]


def test_a_maker_that_fails_gives_its_own_reason(monkeypatch):
    monkeypatch.setattr(secret_makers, "_FAILING_SECONDS", 0)
    status = {"conditions": [{"type": "Synced", "status": "False", "message": "nothing could decrypt it"}]}
    result = SmallCluster({**SEALED, "status": status}).run(ops_manager.InstanceStep(), OPS)
    assert result["msg"].endswith("SealedSecret ns/login has not made Secret ns/login: nothing could decrypt it")


def test_no_dashboard_password_is_made_up_while_the_users_is_on_its_way():
    ceph = merged(CEPH, {"spec": {"dashboard": {"enabled": True}}})
    result = SmallCluster(external("rook-ceph-dashboard-password")).run(DashboardStep(), ceph, wait_ready=False)
    assert "Secret ns/rook-ceph-dashboard-password, which" in result["waiting_for"][0]


def test_what_is_not_needed_is_not_waited_for():
    key = manifest("v1", "Secret", "ns-ops-admin-key", data=encoded({"publicKey": "a", "privateKey": "b"}))
    cluster = SmallCluster(external(), key)
    assert cluster.run(ops_manager.InstanceStep(), OPS, wait_timeout=0)["ready"]
    assert cluster.run(Teardown(), OPS, wait_timeout=0)["ready"]


def test_ops_manager_asks_for_both_rights_that_a_tunnel_needs():
    cluster = SmallCluster(manifest("v1", "Secret", "login", data=encoded(ADMIN)), lacks=[("create", "portforward")])
    assert "permission to create pods/portforward" in cluster.run(ops_manager.InstanceStep(), OPS)["msg"]
    assert cluster.writes == []


def test_ceph_asks_for_both_rights_that_exec_needs():
    cluster = SmallCluster(*NODES, lacks=[("create", "exec")])
    assert "permission to create pods/exec" in cluster.run(VersionStep(), CEPH)["msg"]
    assert cluster.writes == []
