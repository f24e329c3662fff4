"""What file systems, stores and their users become, and the options that the cluster's spec implies."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph import device_sets, mds, mgr_modules, rgw
from plugins.module_utils._ceph.block_pool import BlockPool
from plugins.module_utils._ceph.client import Client
from plugins.module_utils._ceph.config import ConfigState, ConfigStep
from plugins.module_utils._ceph.filesystem import Filesystem
from plugins.module_utils._ceph.object_store import ObjectStore
from plugins.module_utils._ceph.object_users import BucketClaim, ObjectUser
from plugins.module_utils._ceph.service_step import Service
from plugins.module_utils._ceph.spec_filesystem import MetadataServer
from plugins.module_utils._ceph.spec_objects import SERVING_CERTIFICATE, ObjectStoreSpec
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, decoded, labels_of, merged
from plugins.module_utils._core.resources import Resource, typed
from plugins.module_utils._engine.record import Record
from tests.unit.ceph_world import edited, reporting, running, targets, with_objects

COPIES = {"replicated": {"size": 3}}
STORE = {"metadataPool": COPIES, "dataPool": COPIES, "gateway": {"port": 80}}
FILES = {"metadataPool": COPIES, "dataPools": [COPIES], "metadataServer": {"activeCount": 1, "activeStandby": True}}
STORE_REF = Ref("CephObjectStore", "ns", "s3")
BUDGETS = {"disruptionManagement": {"managePodBudgets": True}}


def store(**changes):
    return typed(STORE_REF, merged(STORE, changes), ObjectStoreSpec).spec


def service(kind, given, cluster=None, name="a", namespace="ns", record=None, **fields):
    ref = Ref(kind.name, namespace, name)
    spec, cluster = typed(ref, given, kind.declaration).spec, cluster or running()
    return Service(ref=ref, spec=spec, given_spec=given, cluster=cluster, record=Record(ref, record or {}), **fields)


def with_store(**changes):
    record = Record(STORE_REF, {"spec": merged(STORE, changes), "has_realm": True})
    return replace(running(), dependants={STORE_REF: record})


def written(plan, kind):
    bodies = [getattr(action, "wanted", {}) for action in (*plan.actions, *plan.later)]
    return [body for body in bodies if body.get("kind") == kind]


def commands(plan):
    return [command for action in (*plan.actions, *plan.later) for command in getattr(action, "commands", ())]


def container(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]


def test_pods_are_labelled_with_their_own_resource_and_keep_their_selectors():
    servers = MetadataServer(active_count=1, annotations={"reload": "true"})
    daemon, gateway = mds.deployment(running(), "fs", servers, "fs-a"), rgw.deployment(running(), "s3", store(), {})
    names = [f"app.kubernetes.io/{name}" for name in ("name", "instance", "part-of", "component")]
    of_daemon, of_gateway = (labels_of(body["spec"]["template"]) for body in (daemon, gateway))
    assert [of_daemon[name] for name in names] == ["ceph-mds", "fs-a", "fs", "cephfilesystems.ceph.rook.io"]
    for labels in (of_gateway, labels_of(rgw.service(running(), "s3", store()))):
        assert [labels[name] for name in names] == ["ceph-rgw", "s3", "s3", "cephobjectstores.ceph.rook.io"]
    selector = {"app": "rook-ceph-rgw", "rook_cluster": "ns", "ceph_daemon_id": "s3-a"}
    assert gateway["spec"]["selector"]["matchLabels"] == selector
    assert selector.items() <= of_gateway.items()
    assert daemon["metadata"]["annotations"]["reload"] == "true"


def test_a_metadata_server_binds_within_a_public_network_that_the_user_names():
    def is_bound(cluster):
        arguments = container(mds.deployment(cluster, "fs", MetadataServer(active_count=1), "fs-a"))["args"]
        return "--public-addr=$(ROOK_POD_IP)" in arguments

    assert is_bound(running())
    assert not is_bound(edited(running(), cephConfig={"global": {"public_network": "10.1.0.0/16"}}))
    assert not is_bound(replace(running(), override="[global]\npublic network = 10.1.0.0/16\n"))


@pytest.mark.parametrize(("ranks", "standby", "expected"), [(1, False, []), (1, True, [1]), (2, True, [3])])
def test_a_drain_takes_one_metadata_server_at_a_time(ranks, standby, expected):
    plan = mds.plan(edited(running(), **BUDGETS), "fs", MetadataServer(active_count=ranks, active_standby=standby), {})
    assert [body["spec"]["minAvailable"] for body in written(plan, "PodDisruptionBudget")] == expected


def test_budgets_select_their_pods_and_go_with_the_switch_or_the_resource():
    cluster, spec = edited(running(), **BUDGETS), store(gateway={"instances": 3})
    servers = MetadataServer(active_count=1, active_standby=True)
    plans = {"rgw-s3": rgw.plan(cluster, "s3", spec, {}), "mds-fs": mds.plan(cluster, "fs", servers, {})}
    for plan in plans.values():
        (budget,), pod = written(plan, "PodDisruptionBudget"), written(plan, "Deployment")[0]["spec"]["template"]
        assert budget["spec"]["selector"]["matchLabels"].items() <= labels_of(pod).items()
        cluster = with_objects(cluster, [budget])
    assert not written(rgw.plan(cluster, "s3", spec, {}), "PodDisruptionBudget")

    gateways, daemons = (f"delete PodDisruptionBudget ns/rook-ceph-{name}" for name in plans)
    off = edited(cluster, disruptionManagement={"managePodBudgets": False})
    assert gateways in targets(rgw.plan(off, "s3", spec, {}).actions)
    assert gateways in targets(rgw.plan(cluster, "s3", store(), {}).actions)
    assert daemons in targets(mds.plan(off, "fs", servers, {}).actions)
    doomed = service(ObjectStore, STORE, cluster, "s3", extras={"pods": 0})
    assert targets(ObjectStore().removal(doomed).actions) == [gateways]
    assert targets(Filesystem().removal(service(Filesystem, FILES, cluster, "fs")).actions) == [daemons]


def test_a_certificate_that_openshift_signs_is_waited_for_after_the_service():
    spec = store(gateway={"port": 0, "securePort": 443, "service": {"annotations": {SERVING_CERTIFICATE: "signed"}}})
    key = {"kind": "Secret", "metadata": {"name": "rook-ceph-rgw-s3-a-keyring", "namespace": "ns"}}
    cluster = with_objects(running(), [key])
    assert targets(rgw.plan(cluster, "s3", spec, {"signed": {}}).actions) == ["create Service ns/rook-ceph-rgw-s3"]
    cluster = with_objects(cluster, [rgw.service(cluster, "s3", spec)])
    waiting = rgw.plan(cluster, "s3", spec, {"signed": {}})
    assert not waiting.actions
    assert "the Secret signed" in waiting.waiting_for
    (start,) = rgw.plan(cluster, "s3", spec, {"signed": {"tls.crt": "a", "tls.key": "b"}}).actions
    assert {"name": "certificate", "secret": {"secretName": "signed"}} in start.wanted["spec"]["template"]["spec"][
        "volumes"
    ]
    assert any("ssl_port=443 " in each for each in container(start.wanted)["args"])


def test_a_secure_port_with_no_certificate_is_not_opened():
    ports = rgw.service(running(), "s3", store(gateway={"securePort": 443}))["spec"]["ports"]
    assert [port["port"] for port in ports] == [80]


def test_hosting_protocols_and_mounts_reach_the_gateway():
    spec = store(
        hosting={"dnsNames": ["b.example"], "advertiseEndpoint": {"dnsName": "a.example", "port": 443, "useTls": True}},
        protocols={"s3": {"enabled": False}, "swift": {"accountInUrl": False}},
        gateway={"additionalVolumeMounts": [{"subPath": "ldap", "volumeSource": {"secret": {"secretName": "l"}}}]},
    )
    gateway = container(rgw.deployment(running(), "s3", spec, {}))
    flags = dict(each.partition("=")[::2] for each in gateway["args"])
    assert flags["--rgw_dns_name"] == "a.example,b.example,rook-ceph-rgw-s3.ns.svc"
    assert "s3" not in flags["--rgw_enable_apis"].split(",")
    assert flags["--rgw_swift_account_in_url"] == "false"
    assert gateway["volumeMounts"][-1]["mountPath"] == "/var/rgw/ldap"
    assert not any(
        each.startswith("--rgw_") for each in container(rgw.deployment(running(), "s3", store(), {}))["args"]
    )


def test_a_claim_is_told_the_advertised_endpoint_and_gets_the_lower_quota():
    cluster = with_store(hosting={"advertiseEndpoint": {"dnsName": "a.example", "port": 443, "useTls": True}})
    given = {
        "storageClassName": "c",
        "bucketName": "abc",
        "additionalConfig": {"maxObjects": "2k", "bucketMaxObjects": "5"},
    }
    plan = BucketClaim().plan(service(BucketClaim, given, cluster, extras={"store": "s3", "bucket": "abc"}))
    assert written(plan, "ConfigMap")[0]["data"].items() >= {"BUCKET_HOST": "a.example", "BUCKET_PORT": "443"}.items()
    (creation,) = [each for each in commands(plan) if "bucket" in each]
    assert (creation["address"].rpartition(":")[2], creation["tls"]) == ("80", False)
    assert any("--max-objects=5" in each.get("tool", ()) for each in commands(plan))


def test_a_storage_class_may_name_its_cluster_by_its_provisioner_alone():
    storage_class = {"provisioner": "disks.ceph.rook.io/bucket", "parameters": {"objectStoreName": "s3"}}
    claim = service(BucketClaim, {"storageClassName": "c", "bucketName": "abc"})
    assert BucketClaim().read(claim, SimpleNamespace(given=lambda *_address: storage_class))["namespace"] == "disks"


def test_a_user_of_another_namespace_needs_the_stores_consent():
    given = {"store": "s3", "clusterNamespace": "ns"}

    def user(allowed, **fields):
        return service(ObjectUser, given, with_store(allowUsersInNamespaces=allowed), namespace="app", **fields)

    asking = user([])
    assert ObjectUser().cluster_namespace(Resource(asking.ref, asking.spec, given), asking.record, None) == "ns"
    with pytest.raises(Refusal, match="takes no users from app"):
        ObjectUser().plan(user(["other"]))
    for allowed in (["app"], ["*"]):
        (secret,) = written(ObjectUser().plan(user(allowed)), "Secret")
        assert secret["metadata"]["namespace"] == "app"
        assert decoded(secret)["Endpoint"] == "http://rook-ceph-rgw-s3.ns.svc:80"
    with pytest.raises(Refusal, match="cannot move"):
        ObjectUser().plan(service(ObjectUser, {**given, "clusterNamespace": "elsewhere"}, with_store()))


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (ObjectUser, {"store": "s3", "opMask": []}, "opMask is not supported"),
        (BlockPool, {"name": ".mgr", "erasureCoded": {"dataChunks": 2, "codingChunks": 1}}, "must be replicated"),
        (Filesystem, {**FILES, "dataPools": [COPIES, {"name": "data0", **COPIES}]}, "get the same name"),
        (Client, {"name": "csi-rbd-node", "caps": {"mon": "allow r"}}, "cluster's own users"),
    ],
)
def test_refused_before_anything_is_done(kind, given, message):
    with pytest.raises(Refusal, match=message):
        kind().plan(service(kind, given))


@pytest.mark.parametrize(("name", "skips"), [("csi-other-site", False), ("csi-rbd-node", True)])
def test_a_client_may_have_any_name_that_the_cluster_does_not_use(name, skips):
    cluster = edited(running(), csi={"skipUserCreation": skips})
    plan = Client().plan(service(Client, {"caps": {"mon": "allow r"}}, cluster, name))
    assert f"create client.{name}" in targets(plan.later)


def test_a_pool_by_its_old_name_with_a_repeated_size():
    given = {"name": "device_health_metrics", "parameters": {"size": "3", "compression_mode": ""}, **COPIES}
    sent = [each["arguments"] for each in commands(BlockPool().plan(service(BlockPool, given)))]
    assert {each["pool"] for each in sent if "pool" in each} == {".mgr"}
    assert not [each for each in sent if each["prefix"] == "osd pool set"]


def test_a_set_with_a_dot_in_its_name_finds_its_claims():
    volume = {"spec": {"volumeMode": "Block", "resources": {"requests": {"storage": "9Gi"}}}}
    sets = [{"name": "ssd.a", "count": 1, "volumeClaimTemplates": [{"metadata": {"name": "disk"}, **volume}]}]
    cluster = edited(running(), storage={"storageClassDeviceSets": sets})
    assert targets(device_sets.missing_claims(cluster, {})) == ["create PersistentVolumeClaim ns/ssd-a-data-0"]
    pod = device_sets.attach(cluster, "ssd-a-data-0", {"spec": {"volumes": []}})
    assert labels_of(pod)[device_sets.SET_LABEL] == "ssd.a"


def configured(cluster):
    return ConfigStep().plan(ConfigState(**cluster.as_fields()))


def balancing(mode, image="new", oldest_client="luminous", enabled=True):
    module = {"name": "balancer", "enabled": enabled, "settings": {"balancerMode": mode}}
    cluster = edited(running(), cephVersion={"image": image}, mgr={"modules": [module]})
    return reporting(cluster, osd_map={"require_min_compat_client": oldest_client})


def test_the_manager_serves_the_daemons_counters_unless_told_otherwise():
    option = "mgr/prometheus/exclude_perf_counters"

    def value(**changes):
        return configured(edited(running(), **changes)).actions[0].values.get(f"mgr {option}")

    assert value() == "false"
    assert value(cephConfig={"mgr": {option: "true"}}) == "true"
    assert value(cephConfig={"global": {option: "true"}}) is None
    assert value(monitoring={"metricsDisabled": True}) is None


def test_a_read_mode_needs_ceph_19_and_shuts_out_no_client_unasked():
    with pytest.raises(Refusal, match="needs Ceph 19"):
        configured(balancing("read", "old", "reef"))
    with pytest.raises(Refusal, match="set-require-min-compat-client reef"):
        configured(balancing("upmap-read"))
    for cluster in (balancing("upmap-read", oldest_client="squid"), balancing("upmap", "old")):
        assert "mgr mgr/balancer/mode" in configured(cluster).actions[0].values
    first, _options = configured(reporting(balancing("upmap-read"), osds={})).actions
    assert first.commands[0]["arguments"]["version"] == "reef"


def test_modules_that_ceph_or_another_field_switches_are_left_alone():
    cluster = edited(running(), mgr={"modules": [{"name": "pg_autoscaler"}, {"name": "dashboard", "enabled": True}]})
    managers = replace(cluster.report.managers, always_on=frozenset({"pg_autoscaler"}))
    assert mgr_modules.switches(cluster, managers) == []
    options = configured(balancing("read", enabled=False)).actions[0].values
    assert options["mgr mgr/balancer/active"] == "false"
    assert "mgr mgr/balancer/mode" not in options
