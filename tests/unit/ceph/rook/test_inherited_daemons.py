"""What our steps do with daemons and claims that have come from Rook."""

import json
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.osd import device_sets, rooks_claims
from plugins.module_utils._ceph.osd.placement import OsdPlacement
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._ceph.restarts.changes import sort_changes
from plugins.module_utils._ceph.services.object_store import rgw, rgw_names, rgw_objects
from plugins.module_utils._ceph.spec.services.object_store import ObjectStoreSpec
from plugins.module_utils._core.objects import Ref, labels_of, merged
from plugins.module_utils._core.resources import typed
from tests.unit.ceph.world import NODES, REF, edited, osd_deployment, remembering, running, seat, targets
from tests.unit.support import rook_objects as rook

ROLLED_OUT = {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}


def with_rooks(cluster, *bodies):
    placed = [merged(body, {"metadata": {"namespace": "ns", "generation": 1}, "status": ROLLED_OUT}) for body in bodies]
    return replace(cluster, existing={**cluster.existing, **{Ref.of(body): body for body in placed}})


def changes_to_osd(cluster, **variables):
    cluster = with_rooks(cluster, rook.osd(0, "uuid-0", "old", "fsid", "n0", **variables))
    return sort_changes(cluster, "osd", {"0": osd_deployment(cluster, seat(0))}, lambda _osd: True)


def test_apply_moves_a_daemon_through_the_gates_and_a_heal_leaves_it():
    changes = changes_to_osd(running())
    assert (changes.at_once, targets(changes.restarts.values())) == ([], ["restart osd-0"])
    assert not changes_to_osd(replace(running(), healing=True)).has_changes
    assert not changes_to_osd(running(), ROOK_METADATA_DEVICE="/dev/nvme0n1").has_changes


def test_a_maintenance_stops_rooks_pod_as_it_is():
    (stop,) = changes_to_osd(remembering(replace(running(), healing=True), maintenance="n0")).at_once
    assert (stop.verb, stop.wanted["spec"]["replicas"]) == ("stop", 0)
    assert stop.wanted["spec"]["template"] == stop.live["spec"]["template"]


def test_an_osd_is_read_from_rooks_variables():
    on_disk = rook.osd(3, "its-uuid", "old", "fsid", "n1")
    assert OsdPlacement.of(on_disk) == OsdPlacement(
        3, "its-uuid", "n1", "root=default host=n1", "hdd", device="/dev/sdb"
    )

    variables = {
        "ROOK_TOPOLOGY_AFFINITY": "topology.kubernetes.io/zone=z1",
        "ROOK_BLOCK_PATH": "/dev/mapper/c-block-dmcrypt",
    }
    portable = rook.osd(3, "its-uuid", "old", "fsid", "", claim="c", **variables)
    rook.pod_of(portable)["initContainers"].append({"name": "blkdevmapper-metadata-encryption"})
    osd = OsdPlacement.of(portable)
    assert (osd.topology, osd.encrypted, osd.metadata_roles) == ({"topology.kubernetes.io/zone": "z1"}, True, ("db",))


def with_claims(bodies, count, templates=("data",)):
    volumes = [{"metadata": {"name": name}, "spec": rook.block_claim()} for name in templates]
    cluster = edited(
        running(), storage={"storageClassDeviceSets": [{"name": "s", "count": count, "volumeClaimTemplates": volumes}]}
    )
    annotations = rooks_claims.our_annotations(body for body in bodies if rooks_claims.ID_LABEL in labels_of(body))
    by_name = {body["metadata"]["name"]: body for body in bodies}
    by_name = {
        name: merged(body, {"metadata": {"annotations": annotations.get(name, {})}}) for name, body in by_name.items()
    }
    return device_sets.ClusterWithClaims(**cluster.as_fields(), claims=by_name)


@pytest.mark.parametrize("template", ["data", "metadata", "my disk"])
def test_rooks_claims_count_whatever_their_indexes_and_names(template):
    bodies = [rook.claim("s", template.replace(" ", "-"), index, "24567") for index in (0, 4, 11)]
    assert device_sets.missing_claims(with_claims(bodies, 3, [template])) == []
    assert targets(device_sets.missing_claims(with_claims(bodies, 4, [template]))) == [
        "create PersistentVolumeClaim ns/s-data-3"
    ]


def test_an_osd_finds_its_claims_for_metadata():
    bodies = [
        rook.claim("s", name, 7, ending)
        for name, ending in (("wal", "wwwww"), ("data", "ddddd"), ("metadata", "mmmmm"))
    ]
    cluster = with_claims(bodies, 1, ["data", "metadata", "wal"])
    found = device_sets.claims_of_osd(cluster.claims, "s-data-7ddddd")
    assert {role: body["metadata"]["name"] for role, body in found.items()} == {
        "block": "s-data-7ddddd",
        "db": "s-metadata-7mmmmm",
        "wal": "s-wal-7wwwww",
    }
    assert [name for name in cluster.claims if device_sets.is_for_data(cluster.claims, name)] == ["s-data-7ddddd"]


def test_a_claim_of_ours_gets_an_index_that_rook_has_not_used_and_keeps_its_name_on_return():
    ours = rook.plain("PersistentVolumeClaim", "s-data-1", labels={device_sets.SET_LABEL: "s"})
    bodies = [rook.claim("s", "data", 0, "bbbbb"), ours, rook.claim("s", "data", 1, "ccccc")]
    labels = rooks_claims.rooks_labels(with_claims(bodies, 3))
    assert labels == {"s-data-1": {rooks_claims.ID_LABEL: "s-data-2", rooks_claims.INDEX_LABEL: "2"}}

    bodies[1] = merged(ours, {"metadata": {"labels": labels["s-data-1"]}})
    assert device_sets.missing_claims(with_claims(bodies, 3)) == []


def store(**gateway):
    pools = {"metadataPool": rook.pool(3), "dataPool": rook.pool(3)}
    return typed(REF, {"gateway": {"port": 80, "hostNetwork": False, **gateway}, **pools}, ObjectStoreSpec).spec


def test_a_gateway_keeps_its_user_and_its_service_until_our_pods_serve():
    gateway = rook.gateway("my-store", "old")
    keyring = rook.keyring_secret("rook-ceph-rgw-my-store-a", "\n[client.rgw.my.store.a]\nkey = AQ\n")
    cluster = with_rooks(running(), gateway, rook.gateway_service(gateway), keyring)
    restart, service = rgw.plan(cluster, "my-store", store(), {}).all_actions
    assert (restart.verb, service.target) == ("restart", "Service ns/rook-ceph-rgw-my-store")
    assert "--id=rgw.my.store.a" in rook.pod_of(restart.wanted)["containers"][0]["args"]
    assert gateway["spec"]["selector"]["matchLabels"].items() <= labels_of(restart.wanted["spec"]["template"]).items()
    assert rgw.plan(replace(cluster, healing=True), "my-store", store(), {}).is_done


def test_a_gateway_from_rook_keeps_its_secure_port_and_clients_keep_https():
    spec = store(securePort=443, sslCertificateRef="tls")
    from_rook = with_rooks(running(), rook.gateway("s3", "old", "port=8080 ssl_port=443"))
    ports = [
        rook.pod_of(rgw_objects.deployment(cluster, "s3", spec, {"tls": {"cert": "pem"}}))["containers"][0]["ports"][1]
        for cluster in (running(), from_rook)
    ]
    assert [port["containerPort"] for port in ports] == [8443, 443]
    assert rgw_names.client_endpoint("ns", "s3", spec, prefers_https=True).url == "https://rook-ceph-rgw-s3.ns.svc:443"


def test_a_deployment_keeps_the_selector_that_it_has():
    earlier = {"app": "rook-ceph-rgw", "rook_cluster": "ns", "ceph_daemon_id": "s3-a"}
    live = rgw_objects.deployment(running(), "s3", store(), {})
    live["spec"]["selector"] = {"matchLabels": earlier}
    cluster = with_rooks(running(), live)
    wanted = rgw_objects.deployment(cluster, "s3", store(), {})
    assert (
        wanted["spec"]["selector"]["matchLabels"]
        == rgw_objects.service(cluster, "s3", store())["spec"]["selector"]
        == earlier
    )
    assert earlier.items() <= labels_of(wanted["spec"]["template"]).items()


def test_the_mapping_has_the_nodes_address_for_a_monitor_on_the_pod_network():
    monitor = Monitor("a", "n1", "n1", on_host=False, msgr2_only=False, address="10.96.0.7")
    assert json.loads(mon_objects.mapping(NODES, [monitor]))["node"]["a"]["Address"] == NODES["n1"].address
