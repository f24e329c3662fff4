"""A MongoDBOpsManager's state, put together by hand, with no cluster."""

import json
from dataclasses import replace

from plugins.module_utils._core.images import Images
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._core.resources import typed
from plugins.module_utils._engine.record_keys import as_json
from plugins.module_utils._engine.safety.holds import held
from plugins.module_utils._kube import drift
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._opsmanager.appdb.changes import final_replica_set
from plugins.module_utils._opsmanager.clusters.cluster import KubernetesCluster
from plugins.module_utils._opsmanager.final_objects import final_objects
from plugins.module_utils._opsmanager.model.inputs import Inputs
from plugins.module_utils._opsmanager.model.state import OpsManagerState
from plugins.module_utils._opsmanager.spec.cluster_names import listed_clusters
from plugins.module_utils._opsmanager.spec.ops_manager import OpsManagerSpec
from plugins.module_utils._opsmanager.steps import (
    appdb,
)
from plugins.module_utils._opsmanager.workloads import applying

REF = Ref("MongoDBOpsManager", "ns", "om")
RECORD = "daytwo-mongodbopsmanager-om"
BASE = {"version": "7.0.23", "adminCredentials": "admin", "applicationDatabase": {"version": "7.0.34-ent"}}
CERTIFICATE = "-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n"
KEY = "-----BEGIN EC PRIVATE KEY-----\nkey\n-----END EC PRIVATE KEY-----\n"


def secret(name, **values):
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "namespace": "ns"},
        "data": encoded(values),
    }


def config_map(name, **values):
    return {**secret(name), "kind": "ConfigMap", "data": values}


ADMIN = secret("admin", Username="admin", Password="Passw0rd!", FirstName="A", LastName="B")
_KEYS = (
    secret("om-gen-key", **{"gen.key": "k" * 24}),
    secret("om-db-keyfile", keyfile="a2V5ZmlsZQ=="),
    secret("om-db-agent-password", password="agent-password"),
    secret("om-db-om-password", password="om-password"),
    secret("ns-om-admin-key", publicKey="public", privateKey="private"),
)
KEYS = tuple(owned_by(body, REF, "keys") for body in _KEYS)


def spec(database=None, **fields):
    return merged(BASE, {**fields, "applicationDatabase": database or {}})


def layout(**members):
    entries = [{"clusterName": name, "members": count} for name, count in members.items()]
    return {"topology": "MultiCluster", "clusterSpecList": entries}


def fresh(given, inputs=(), keys=KEYS, away=()):
    clusters = {
        name: KubernetesCluster(name=name, owner=REF, unreachable="no answer" * (name in away))
        for name in ("", *sorted(listed_clusters(given)))
    }
    return OpsManagerState(
        ref=REF,
        clusters=clusters,
        spec=typed(REF, given, OpsManagerSpec).spec,
        given_spec=given,
        images=Images(),
        inputs=Inputs("ns", {Ref.of(body): body for body in (ADMIN, *inputs)}),
        keys={body["metadata"]["name"]: body for body in keys},
    )


def as_stored(body):
    """Ours in every field, and seen by its controller."""
    fields = {f"f:{key}": {} for key in body}
    managed = [{"manager": "daytwo", "operation": "Apply", "fieldsV1": fields}]
    counts = ("replicas", "updatedReplicas", "availableReplicas")
    status = {"observedGeneration": 1, **dict.fromkeys(counts, body.get("spec", {}).get("replicas"))}
    return merged(drift.stamped(body), {"metadata": {"managedFields": managed, "generation": 1}, "status": status})


def at_goal(pod, number):
    """The pod, whose agent has reached this version of the configuration."""
    return merged(pod, {"metadata": {"annotations": {"agent.mongodb.com/version": str(number)}}})


def pods_of(stateful_set, number):
    template = stateful_set["spec"]["template"]
    running = {"state": {"running": {}}, "ready": True, "started": True, "containerID": "id", "restartCount": 0}
    status = {
        "conditions": [{"type": "Ready", "status": "True"}],
        "containerStatuses": [{"name": each["name"], **running} for each in template["spec"]["containers"]],
    }
    for ordinal in range(stateful_set["spec"]["replicas"]):
        own = {
            "name": f"{stateful_set['metadata']['name']}-{ordinal}",
            "namespace": "ns",
            "creationTimestamp": "2026-01-01T00:00:00Z",
        }
        yield at_goal({"kind": "Pod", "metadata": merged(template["metadata"], own), "status": status}, number)


def holding(state, name="", *, objects=(), pods=(), claims=(), **record):
    """The state, with more in one of its clusters."""
    cluster = state.clusters[name]
    if record:
        values = {
            key: json.dumps(value) for key, value in {**cluster.record.values, **record}.items() if value is not None
        }
        objects = [*objects, held(secret(RECORD, **values))]
    changed = replace(
        cluster,
        existing={**cluster.existing, **{Ref.of(body): body for body in objects}},
        pods={**cluster.pods, **{pod["metadata"]["name"]: pod for pod in pods}},
        claims={**cluster.claims, **{claim["metadata"]["name"]: claim for claim in claims}},
    )
    return replace(state, clusters={**state.clusters, name: changed})


def running(given, inputs=(), **record):
    """As it is when everything has been carried out."""
    state = fresh(given, inputs)
    replica_set = final_replica_set(state)
    recorded = {
        "spec": given,
        "indexes": as_json(state.indexes),
        "appdb": as_json(replica_set),
        "version": given["version"],
        "revision": 1,
    }
    for workload, objects in final_objects(state):
        applied = applying.as_applied(objects, workload)
        pods = [pod for body in applied if body["kind"] == "StatefulSet" for pod in pods_of(body, replica_set.number)]
        state = holding(state, workload.cluster_name, objects=map(as_stored, applied), pods=pods)
    state = holding(state, **recorded | record)
    for action in appdb.AppDbStep().plan(state.extended(appdb.AppDbState)).actions:
        for name, body in written(action):
            state = holding(state, name, objects=[as_stored(body)])
    return state


def written(action, cluster=""):
    """The objects that an action applies, each with the name of its cluster."""
    if hasattr(action, "actions"):
        return [pair for inner in action.actions for pair in written(inner, cluster)]
    if hasattr(action, "action"):
        return written(action.action, action.cluster_name)
    return [(cluster, action.wanted)] if hasattr(action, "wanted") else []


def stored_by(plan, state):
    """The state once the plan's first actions have written their objects, records and notes."""

    def after(state, action, name):
        for inner in getattr(action, "actions", ()):
            state = after(state, inner, name)
        if hasattr(action, "action"):
            return after(state, action.action, action.cluster_name)
        if hasattr(action, "changes"):
            return holding(state, name, **action.changes)
        if hasattr(action, "annotations"):
            return holding(
                state, name, claims=[merged(action.claim, {"metadata": {"annotations": action.annotations}})]
            )
        is_written = hasattr(action, "wanted") and action.verb != "try"
        return holding(state, name, objects=[as_stored(action.wanted)]) if is_written else state

    for action in plan.actions:
        state = after(state, action, "")
    return state


def asking(state, given, inputs=(), away=()):
    """The same clusters, and another manifest."""
    wanted = fresh(given, inputs, away=away)
    kept = {name: cluster for name, cluster in state.clusters.items() if name not in away}
    return replace(wanted, clusters={**wanted.clusters, **kept})


def steps(plan):
    return [str(action) for action in (*plan.actions, *plan.later)]


def appdb_plan(state, **seen):
    return appdb.AppDbStep().plan(state.extended(appdb.AppDbState, **seen))


def claim(name, created="2026-01-01T00:00:00Z"):
    return {
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name, "namespace": "ns", "creationTimestamp": created},
    }


def objects_of(state):
    return {Ref.of(body)[::2]: body for _workload, objects in final_objects(state) for body in objects}
