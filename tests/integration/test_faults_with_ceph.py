"""A crash after every write of a create, an update and a delete, in one chain of runs for each."""

import copy
import json

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph, toolbox
from tests.integration.crashes import crash_chain, end_state
from tests.integration.plan_check import play
from tests.integration.support import example, ok
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
THREE = {"replicated": {"size": 3}}
POOL_FIELDS = ("size", "min_size", "quota_max_bytes", "application_metadata", "options")


def annotated_cluster():
    cluster = support.small_cluster()
    cluster["spec"]["annotations"] = {"all": {"edited": "yes"}}
    return cluster


def test_a_cluster():
    cluster, confirmed = support.small_cluster(), {"confirm_delete": f"CephCluster/{NAMESPACE}/rook-ceph"}
    crash_chain("CephCluster, create", "apply", cluster)
    support.assert_healthy(monitors=3, osds=3)
    content = support.write_object()
    cluster = annotated_cluster()
    crash_chain("CephCluster, update", "apply", cluster)
    assert "noout" not in ceph("osd", "dump")["flags"]
    after_crashes = end_state(NAMESPACE, exact=False)
    crash_chain("CephCluster, delete", "delete", cluster, **confirmed)
    ok(play("apply", manifests=cluster))
    assert (end_state(NAMESPACE, exact=False), support.read_object()) == (after_crashes, content)


def services():
    """One of each kind, and the same after an edit to each."""
    store, claim = (example(f"ceph-services/{name}.yaml") for name in ("store", "bucket"))
    filesystem = {"metadataPool": THREE, "dataPools": [THREE], "metadataServer": {"activeCount": 1}}
    specs = {
        "CephBlockPool": (THREE, {"quotas": {"maxSize": "1Gi"}, "parameters": {"compression_mode": "passive"}}),
        "CephFilesystem": (filesystem, {"metadataServer": {"activeCount": 1, "activeStandby": True}}),
        "CephFilesystemSubVolumeGroup": ({"filesystemName": "one"}, {"quota": "1Gi"}),
        "CephObjectStoreUser": ({"store": "my-store"}, {"quotas": {"maxBuckets": 7}}),
        "CephClient": ({"caps": {"mon": "allow r"}}, {"caps": {"mon": "profile rbd"}}),
    }
    head = {"apiVersion": store["apiVersion"], "metadata": {"name": "one", "namespace": NAMESPACE}}
    first = [{**head, "kind": kind, "spec": spec} for kind, (spec, _edit) in specs.items()] + [store, claim]
    edits = [edit for _spec, edit in specs.values()] + [{"gateway": {"port": 8080}}, {"additionalConfig": {}}]
    edited = [{**body, "spec": body["spec"] | edit} for body, edit in zip(first, edits, strict=True)]
    return ([example("ceph-services/bucket-class.yaml"), *copy.deepcopy(each)] for each in (first, edited))


def gateway_users():
    def ask(*words):
        return json.loads(toolbox("radosgw-admin", *words, *(f"--rgw-{each}=my-store" for each in ("realm", "zone"))))

    users = [ask("user", "info", f"--uid={name}") for name in ask("user", "list")]
    limits = sorted((each["max_buckets"], each["user_quota"]["max_size"], len(each["keys"])) for each in users)
    return limits, len(ask("bucket", "list"))


def state():
    pools = {each["pool_name"]: [each[key] for key in POOL_FIELDS] for each in ceph("osd", "dump")["pools"]}
    filesystems = [each["name"] for each in ceph("fs", "ls")]
    return {
        "objects": [end_state(namespace, exact=False) for namespace in (NAMESPACE, "app")],
        "pools": pools,
        "rules": sorted(ceph("osd", "crush", "rule", "ls")),
        "users": {each["entity"]: each["caps"] for each in ceph("auth", "ls")["auth_dump"]},
        "options": sorted((each["section"], each["name"]) for each in ceph("config", "dump")),
        "filesystems": {
            name: [
                ceph("fs", "get", name)["mdsmap"]["flags_state"],
                sorted(each["name"] for each in ceph("fs", "subvolumegroup", "ls", name)),
                ceph("fs", "subvolumegroup", "info", name, "one")["bytes_quota"],
            ]
            for name in filesystems
        },
        "gateway": any(name.startswith("my-store.") for name in pools) and gateway_users(),
    }


def remove_the_keys_since(before):
    """The daemons' keys outlive a deletion, and the next life is to start where this one did."""
    after = state()
    for name in after["objects"][0].keys() - before["objects"][0].keys():
        assert name.startswith("Secret/")
        kubectl("-n", NAMESPACE, "delete", name)
    for entity in after["users"].keys() - before["users"].keys():
        toolbox("ceph", "auth", "rm", entity)


def test_the_services_end_as_after_undisturbed_runs():
    first, edited = services()
    doomed = ["/".join((each["kind"], *map(each["metadata"].get, ("namespace", "name")))) for each in first[1:]]
    life = {
        "create": ("apply", first, {}),
        "update": ("apply", edited, {}),
        "delete": ("delete", edited, {"confirm_delete": doomed}),
    }
    ok(play("apply", manifests=annotated_cluster()))
    undisturbed, at_first = {}, state()
    for name, (playbook, manifests, variables) in life.items():
        ok(play(playbook, manifests=manifests, **variables))
        undisturbed[name] = state()
    assert undisturbed["create"] != undisturbed["update"] != undisturbed["delete"]
    remove_the_keys_since(at_first)
    for name, (playbook, manifests, variables) in life.items():
        crash_chain(f"Ceph's services, {name}", playbook, manifests, **variables)
        assert state() == undisturbed[name]
