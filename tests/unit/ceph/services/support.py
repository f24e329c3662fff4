"""Made-up pools, file systems and stores, and Ceph's answers about them."""

import json
from dataclasses import replace

from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.record.service import ServiceRecord
from plugins.module_utils._ceph.services.filesystem import mds_objects
from plugins.module_utils._ceph.services.service import Service
from plugins.module_utils._ceph.spec.services.filesystem import MetadataServer
from plugins.module_utils._ceph.spec.services.object_store import ObjectStoreSpec
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._core.resources import typed
from tests.unit.ceph.world import (
    reporting,
    running,
    targets,
)

COPIES = {"replicated": {"size": 3}}
STORE = {"metadataPool": COPIES, "dataPool": COPIES, "gateway": {"port": 80}}
FILES = {"metadataPool": COPIES, "dataPools": [COPIES], "metadataServer": {"activeCount": 1, "activeStandby": True}}
STORE_REF = Ref("CephObjectStore", "ns", "s3")
BUDGETS = {"disruptionManagement": {"managePodBudgets": True}}
STORES_POOLS = [f"s3.rgw.{each}" for each in ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")]
STORES_POOLS += ["s3.rgw.buckets.data"]
CLAIM = {"storageClassName": "c", "bucketName": "own"}
BINDING = {"namespace": "ns", "store": "s3", "bucket": "own", "retain": False}
SERVER = mds_objects.deployment(running(), "fs", MetadataServer(active_count=1), "fs-a")
TIMED_OUT = Reply(-110, "", "timed out")


def store(**changes):
    return typed(STORE_REF, merged(STORE, changes), ObjectStoreSpec).spec


def service(kind, given, cluster=None, name="a", namespace="ns", record=None, **fields):
    ref = Ref(kind.name, namespace, name)
    spec, cluster = typed(ref, given, kind.declaration).spec, cluster or running()
    return Service(
        ref=ref, spec=spec, given_spec=given, cluster=cluster, record=ServiceRecord(ref, record or {}), **fields
    )


def with_store(**changes):
    record = ServiceRecord(STORE_REF, {"spec": merged(STORE, changes), "has_realm": True})
    return replace(running(), dependants={STORE_REF: record})


def written(plan, kind):
    bodies = [getattr(action, "wanted", {}) for action in (*plan.actions, *plan.later)]
    return [body for body in bodies if body.get("kind") == kind]


def commands(plan):
    return [command for action in (*plan.actions, *plan.later) for command in getattr(action, "commands", ())]


def container(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]


def said(value):
    return Reply(0, json.dumps(value), "")


def with_pools(*names, cluster=None, **fields):
    usual = {"type": 1, "size": 3, "min_size": 2, "crush_rule": 0, "options": {}, "application_metadata": {"rbd": {}}}
    pools = [{**usual, "pool": number, "pool_name": name, **fields} for number, name in enumerate(names, 1)]
    cluster = cluster or running()
    rules = [{**rule, "rule_name": "usual"} for rule in cluster.report.crush["rules"]]
    return reporting(cluster, osd_map={"pools": pools}, crush={**cluster.report.crush, "rules": rules})


def with_records(cluster, **records):
    refs = {name: Ref(kind, "ns", name) for name, (kind, _values) in records.items()}
    return replace(cluster, dependants={refs[name]: ServiceRecord(refs[name], records[name][1]) for name in records})


def with_filesystem(cluster, data_pools=(2,), state="up:active"):
    mds_map = {"fs_name": "fs", "metadata_pool": 1, "data_pools": list(data_pools), "max_mds": 1, "up": {}}
    mds_map["info"] = {"1": {"name": "fs-a", "state": state}}
    return reporting(cluster, mds_map={"filesystems": [{"mdsmap": mds_map}]})


def answered(kind, subject, ceph, removing=True):
    """Ceph answers just what the kind asks, from `ceph`. Pools are empty unless it says otherwise."""
    for questions in (kind.questions, kind.further_questions):
        answers = {
            key: ceph.get(key, said([]) if key.startswith("objects") else TIMED_OUT)
            for key in questions(subject, removing)
        }
        subject = replace(subject, answers={**subject.answers, **answers})
    return subject


def removal(kind, given, cluster, name, record, ceph=None, **fields):
    subject = service(kind, given, cluster, name, record={"spec": given, **record}, **fields)
    plan = kind().removal(answered(kind(), subject, ceph or {}))
    return targets([*plan.actions, *plan.later])


def claiming(*pools):
    return {"pools": {name: {} for name in pools}}
