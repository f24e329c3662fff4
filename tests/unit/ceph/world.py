"""Observations of a Ceph cluster, made up for the pure planners."""

import json
from dataclasses import replace

from plugins.module_utils._ceph.mgr import objects as mgr_objects
from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.model.keys import Identity
from plugins.module_utils._ceph.model.report import ManagerMap, Osd, Report
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.mon.rules import MonitorState
from plugins.module_utils._ceph.mon.step import MonitorStep
from plugins.module_utils._ceph.osd import deployments, placement
from plugins.module_utils._ceph.osd.device_sets import ClusterWithClaims
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._ceph.record.cluster import ClusterRecord
from plugins.module_utils._ceph.record.monitor import Monitor
from plugins.module_utils._ceph.releases import Version
from plugins.module_utils._ceph.restarts.osd_batches import Clearance, candidates
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._core.resources import typed
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._kube import drift
from plugins.module_utils._kube.scheduling import Node

REF = Ref("CephCluster", "ns", "c")
OLD, NEW = Version(18, 2, 7), Version(19, 2, 3)
SPEC = {"cephVersion": {"image": "old"}, "network": {"provider": "host"}}
IMAGES = {"old": {"version": OLD, "pinned": "old"}, "new": {"version": NEW, "pinned": "new"}}
NODES = {f"n{i}": Node(f"n{i}", f"10.0.0.{i}") for i in range(6)}


def live(body, available=1):
    fields = {f"f:{key}": {} for key in body}
    metadata = {
        "generation": 1,
        "uid": "1",
        "managedFields": [{"manager": "daytwo", "operation": "Apply", "fieldsV1": fields}],
    }
    status = {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": available}
    return merged(drift.stamped(body), {"metadata": metadata, "status": status})


def with_objects(cluster, bodies, available=1):
    return replace(cluster, existing={**cluster.existing, **{Ref.of(body): live(body, available) for body in bodies}})


def edited(cluster, **changes):
    given = merged(cluster.given_spec, changes)
    record = ClusterRecord(
        REF,
        {**cluster.record.values, "spec": given, "pulling": {"image": given["cephVersion"]["image"], "secrets": []}},
    )
    return replace(cluster, spec=typed(REF, given, CephClusterSpec).spec, given_spec=given, record=record)


def unborn(nodes=NODES, **changes):
    return edited(
        Cluster(ref=REF, record=ClusterRecord(REF, {"images": IMAGES}), spec=None, given_spec=SPEC, nodes=nodes),
        **changes,
    )


def seat(osd_id, osds_per_host=2):
    host = f"n{osd_id // osds_per_host}"
    return placement.OsdPlacement(osd_id, f"uuid-{osd_id}", host, f"root=default host={host}", "hdd")


def osd_deployment(cluster, osd):
    fields = {name: value for name, value in cluster.as_fields().items() if name in Cluster.__dataclass_fields__}
    return deployments.deployment(ClusterWithClaims(**fields), osd)


def running(host_count=3, osds_per_host=2):
    """Three monitors, one manager, and OSDs."""
    osd_ids = range(host_count * osds_per_host)
    monitors = [Monitor(name, f"n{i}", f"n{i}", True, False, f"10.0.0.{i}") for i, name in enumerate("abc")]
    items = [{"id": osd_id, "weight": 1} for osd_id in osd_ids]
    hosts = [
        {
            "id": -2 - i,
            "name": f"n{i}",
            "type_name": "host",
            "items": items[i * osds_per_host : (i + 1) * osds_per_host],
        }
        for i in range(host_count)
    ]
    report = Report(
        monitors=tuple("abc"),
        quorum=tuple("abc"),
        quorum_seconds=3600,
        managers=ManagerMap("a", True, {"a": 1}, enabled=frozenset({"prometheus"}), known={"prometheus": ""}),
        osds={i: Osd(i, f"uuid-{i}", device_class="hdd") for i in osd_ids},
        versions={"mon": {OLD: 3}, "mgr": {OLD: 1}, "osd": {OLD: len(osd_ids)}},
        osd_map={
            "require_osd_release": "reef",
            "flags": "noout",
            "pools": [{"pool": 1, "pool_name": "p", "size": 3, "min_size": 2, "crush_rule": 0}],
        },
        crush={
            "types": [{"name": "osd", "type_id": 0}, {"name": "host", "type_id": 1}, {"name": "root", "type_id": 11}],
            "buckets": [
                *hosts,
                {"id": -1, "name": "default", "type_name": "root", "items": [{"id": each["id"]} for each in hosts]},
            ],
            "rules": [
                {
                    "rule_id": 0,
                    "steps": [{"op": "take", "item_name": "default"}, {"op": "chooseleaf_firstn", "type": "host"}],
                }
            ],
        },
    )
    cluster = unborn()
    record = ClusterRecord(
        REF,
        {
            **cluster.record.values,
            "monitors": list(map(as_json, monitors)),
            "monitors_named": 3,
            "has_had_quorum": True,
        },
    )
    record = ClusterRecord(REF, {**record.values, "hosts": sorted(f"n{i}" for i in range(max(host_count, 3)))})
    cluster = replace(cluster, record=record, identity=Identity("fsid", "AQAA", "client.admin", "a"), report=report)
    return with_objects(
        cluster,
        [
            *mon_objects.address_lists(cluster, monitors, 3),
            *(mon_objects.deployment(cluster, monitor) for monitor in monitors),
            *mgr_objects.supporting_objects(cluster),
            mgr_objects.deployment(cluster, "a"),
            {"kind": "Secret", "metadata": {"name": "rook-ceph-mgr-a-keyring", "namespace": "ns"}},
            *(deployments.deployment(cluster, seat(osd_id, osds_per_host)) for osd_id in osd_ids),
        ],
    )


def reporting(cluster, **changes):
    return replace(cluster, report=replace(cluster.report, **changes))


def decide(step, state_class, cluster, **extra):
    versions = {body["metadata"]["labels"]["ceph-version"] for body in cluster.daemons("mon").values()}
    cluster = remembering(cluster, versions=sorted(versions)) if versions else cluster
    return step.decide(Resource(REF, cluster.spec, cluster.given_spec), state_class(**cluster.as_fields(), **extra))


def upgraded(stages=("mon", "mgr", "osd")):
    """The spec has the new image, and these stages run it."""
    cluster = edited(running(), cephVersion={"image": "new"})
    daemons = {
        "mon": [mon_objects.deployment(cluster, each) for each in cluster.monitors],
        "mgr": [mgr_objects.deployment(cluster, "a")],
        "osd": [deployments.deployment(cluster, seat(osd_id)) for osd_id in range(6)],
    }
    cluster = with_objects(cluster, [body for stage in stages for body in daemons[stage]])
    return reporting(cluster, versions={stage: {NEW if stage in stages else OLD: 1} for stage in daemons})


def with_osd(cluster, osd_id, **state):
    return reporting(cluster, osds={**cluster.report.osds, osd_id: replace(cluster.report.osds[osd_id], **state)})


def weighing(cluster, osd_id, weight):
    """With this weight in CRUSH. A removal sets it to 0."""
    buckets = [
        {**bucket, "items": [{**item, "weight": weight} if item["id"] == osd_id else item for item in bucket["items"]]}
        for bucket in cluster.report.crush["buckets"]
    ]
    return reporting(cluster, crush={**cluster.report.crush, "buckets": buckets})


def remembering(cluster, **values):
    return replace(cluster, record=ClusterRecord(REF, {**cluster.record.values, **values}))


def monitors(cluster, settle=False, **extra):
    """With `settle`, the plan after the ConfigMaps and Secrets that list the monitors are up to date."""
    if settle:
        cluster = with_objects(cluster, mon_objects.address_lists(cluster, cluster.monitors, len(cluster.monitors)))
    return decide(MonitorStep(), MonitorState, cluster, **extra)


def osds(cluster, objections=None, fresh=None, confirmed=(), safe=(), **groups):
    answers = {batch: (objections or {}).get(batch, "") for batch in candidates(cluster, range(6))}
    removal = {
        "confirmed": frozenset(confirmed),
        "safe_to_destroy": {f"uuid-{each}": Reply(0, "", "") for each in safe},
    }
    return decide(OsdStep(), OsdState, cluster, clearance=Clearance(groups, answers), fresh=fresh or {}, **removal)


def targets(actions):
    return [
        f"{action.verb} {action.target.removeprefix('Deployment ns/rook-ceph-')}"
        for action in actions
        if action.verb != "store"
    ]


def with_monitors(cluster, places, named, in_quorum=None):
    """These monitors run and are listed, in the place of the usual three."""
    cluster = remembering(cluster, monitors=list(map(as_json, places)), monitors_named=named)
    others = {ref: body for ref, body in cluster.existing.items() if not ref.name.startswith("rook-ceph-mon-")}
    objects = [
        *mon_objects.address_lists(cluster, places, named),
        *(mon_objects.deployment(cluster, each) for each in places),
        *(mon_objects.monitor_service(cluster, each) for each in places if not each.on_host),
    ]
    in_map = tuple(each.name for each in places)
    cluster = with_objects(replace(cluster, existing=others), objects)
    return reporting(cluster, monitors=in_map, quorum=in_map if in_quorum is None else tuple(in_quorum))


def on_host(name, number, **fields):
    return Monitor(name, f"n{number}", f"n{number}", True, False, f"10.0.0.{number}", **fields)


def after(cluster, actions):
    """With what these actions store in the record."""
    values = dict(cluster.record.values)
    for action in actions:
        values |= getattr(action, "changes", {})
    return replace(
        cluster, record=ClusterRecord(REF, {key: value for key, value in values.items() if value is not None})
    )


def sessions(clients):
    """The monitors' answers, with these counts of clients at the first. With None, the last does not answer."""
    connected = [{"entity_name": entity} for entity, count in (clients or {}).items() for _each in range(count)]
    replies = [Reply(0, json.dumps(connected), ""), Reply(0, "[]", ""), Reply(-110 if clients is None else 0, "[]", "")]
    return {f"sessions of mon.{name}": reply for name, reply in zip("abc", replies, strict=True)}


def healing(cluster, **node_changes):
    nodes = {name: replace(node, **node_changes.get(name) or {}) for name, node in NODES.items()}
    return replace(
        cluster, healing=True, nodes={name: nodes[name] for name in nodes if node_changes.get(name, {}) is not None}
    )
