"""What `status` says of a Jaeger."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, Ref, dig
from ..._core.resources import typed
from ..._engine.context import Context
from ..._kube.api_types import CONFIG_MAP, DAEMON_SET, DEPLOYMENT, POD, SECRET
from ..._kube.diagnosis import find_troubles
from ..._kube.live import Live
from ..._kube.workloads import is_rolled_out, pod_is_ready, rollout_counts, selects
from .. import names
from ..model.existing import owned_objects
from ..model.servers import servers_among
from ..record.jaeger import JaegerRecord
from ..record.server_notes import is_lost_or_outdated, newest_revision
from ..roles import Role
from ..spec.jaeger import JaegerSpec
from .storage_health import FAILS, UNCHECKED, Health, ask_query_server

# Each Deployment or DaemonSet by the name of its component. It is None if it is missing.
_Workloads = Mapping[str, Json | None]  # pylint: disable=unsupported-binary-operation


def status(ref: Ref, live: Live, context: Context) -> Json:
    existing = owned_objects(ref, live, [DEPLOYMENT, DAEMON_SET, SECRET])
    record = JaegerRecord.among(existing, ref)
    servers = servers_among(existing, ref)
    if servers and is_lost_or_outdated(record, servers.values()):
        return _status_without_a_record(record, servers)
    if not record.is_accepted:
        return {"ready": False, "phase": "Absent", "summary": "not applied", "version": "", "components": {}}

    spec = reduced_spec(ref, record.spec)
    workloads = {role.name: servers.get(role) for role in spec.roles}
    if spec.agent.is_daemon_set:
        workloads["agent"] = existing.get(Ref("DaemonSet", ref.namespace, names.agent_daemon_set(ref)))
    trouble = _first_trouble(workloads, live)
    health = storage_health(ref, spec, servers, live)

    summary = f"{record.version}, {spec.effective_strategy} on {spec.storage.kind}: {_pod_counts(workloads)}"
    if trouble:
        summary += f"; {trouble}"
    if health.reason:
        verdict = "does not answer" if health.state == FAILS else "was not checked"
        summary += f"; the storage {verdict}: {context.safe_text(health.reason)}"

    phase = _phase(workloads, trouble, health)
    return {
        "ready": phase == "Running",
        "phase": phase,
        "summary": summary,
        "version": record.version,
        "strategy": spec.effective_strategy,
        "storage": spec.storage.kind,
        "storageHealth": health.state,
        "components": _components(workloads),
    }


def _status_without_a_record(record: JaegerRecord, servers: Mapping[Role, Json]) -> Json:
    workloads = {role.name: deployment for role, deployment in servers.items()}
    return {
        "ready": False,
        "phase": "Unknown",
        "summary": f"{_pod_counts(workloads)}; its record is lost or out of date, and apply rebuilds it",
        "version": newest_revision(record, servers.values()).version,
        "components": _components(workloads),
    }


def reduced_spec(ref: Ref, accepted: Json) -> JaegerSpec:
    """Reads only what says which workloads there are, so that a spec that would be refused today still has a status."""
    storage_type = dig(accepted, "storage", "type") or ""
    reduced = {
        "strategy": dig(accepted, "strategy", default=""),
        "storage": {"type": "grpc" if storage_type == "grpc-plugin" else storage_type},
        "agent": {"strategy": dig(accepted, "agent", "strategy", default="")},
    }
    return typed(ref, reduced, JaegerSpec).spec


def _phase(workloads: _Workloads, trouble: str, health: Health) -> str:
    if health.state == FAILS:
        return "Failed"
    if all(is_rolled_out(workload) for workload in workloads.values()):
        return "Running"
    return "Failed" if trouble else "Progressing"


def _first_trouble(workloads: _Workloads, live: Live) -> str:
    """Says what keeps a workload from becoming ready, and is empty if nothing is known to."""
    unready = [workload for workload in workloads.values() if workload and not is_rolled_out(workload)]
    trouble = next(find_troubles(live, unready), None)
    return f"{trouble.subject} {trouble.text}" if trouble else ""


def _components(workloads: _Workloads) -> Json:
    components = {}
    for name, workload in workloads.items():
        if workload:
            counts = rollout_counts(workload)
            components[name] = {"replicas": counts.wanted, "readyReplicas": counts.available}
    return components


def _pod_counts(workloads: _Workloads) -> str:
    """Returns a text such as "collector 1/2, query missing"."""
    texts = []
    for name, workload in workloads.items():
        if workload:
            counts = rollout_counts(workload)
            texts.append(f"{name} {counts.available}/{counts.wanted}")
        else:
            texts.append(f"{name} missing")
    return ", ".join(texts)


def storage_health(ref: Ref, spec: JaegerSpec, servers: Mapping[Role, Json], live: Live) -> Health:
    """Whether the storage answers. It is asked once for each look, since a storage that hangs takes seconds."""
    return live.once(("storage of", ref), lambda: _ask_the_storage(ref, spec, servers, live))


def _ask_the_storage(ref: Ref, spec: JaegerSpec, servers: Mapping[Role, Json], live: Live) -> Health:
    if spec.storage.is_within_the_server:
        return Health(UNCHECKED)
    query_servers = [deployment for role, deployment in servers.items() if role.queries]
    for pod in live.owned(ref, POD).values():
        if any(selects(deployment, pod) for deployment in query_servers) and pod_is_ready(pod):
            return ask_query_server(pod, live.owned(ref, CONFIG_MAP), live.client.connection)
    return Health(UNCHECKED, "there is no query server that is ready to ask it")
