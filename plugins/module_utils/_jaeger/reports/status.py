"""What `status` says of a Jaeger."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json, Ref, dig
from .._core.resources import typed
from .._engine.context import Context
from .._engine.record import Record
from .._kube.api_types import CONFIG_MAP, DAEMON_SET, DEPLOYMENT, POD, SECRET
from .._kube.diagnosis import find_troubles
from .._kube.live import Live
from .._kube.workloads import is_rolled_out, pod_is_ready, rollout_counts, selects
from . import holdings, server_notes, storage_check
from .roles import Role
from .spec import JaegerSpec
from .storage_check import FAILS, UNCHECKED, Health


def status(ref: Ref, live: Live, context: Context) -> Json:
    existing = holdings.owned(ref, live, [DEPLOYMENT, DAEMON_SET, SECRET])
    record, servers = Record.among(existing, ref), server_notes.servers_among(existing, ref)
    if servers and (not record.is_accepted or server_notes.is_outdated(record, servers.values())):
        return _without_a_record(record, servers)
    if not record.is_accepted:
        return {"ready": False, "phase": "Absent", "summary": "not applied", "version": "", "components": {}}
    spec = _as_it_runs(ref, record.get("spec"))
    workloads = {role.name: servers.get(role) for role in spec.roles}
    if spec.agent.is_daemon_set:
        workloads["agent"] = existing.get(Ref("DaemonSet", ref.namespace, f"{ref.name}-agent-daemonset"))
    summary = f"{record.get('version')}, {spec.effective_strategy} on {spec.storage.kind}: {_pods(workloads)}"
    unready = [body for body in workloads.values() if body and not is_rolled_out(body)]
    if trouble := next(find_troubles(live, unready), None):
        summary += f"; {trouble.subject} {trouble.text}"
    health = _storage_health(ref, spec, servers, live)
    if health.reason:
        verdict = "does not answer" if health.state == FAILS else "was not checked"
        summary += f"; the storage {verdict}: {context.safe_text(health.reason)}"
    ready = all(map(is_rolled_out, workloads.values())) and health.state != FAILS
    return {
        "ready": ready,
        "phase": "Running" if ready else "Failed" if trouble or health.state == FAILS else "Progressing",
        "summary": summary,
        "version": record.get("version"),
        "strategy": spec.effective_strategy,
        "storage": spec.storage.kind,
        "storageHealth": health.state,
        "components": _components(workloads),
    }


def _as_it_runs(ref: Ref, accepted: Json) -> JaegerSpec:
    """Only what says which workloads there are, so that a spec that would be refused today still has a status."""
    storage = dig(accepted, "storage", "type") or ""
    shape = {
        "strategy": dig(accepted, "strategy", default=""),
        "storage": {"type": "grpc" if storage == "grpc-plugin" else storage},
        "agent": {"strategy": dig(accepted, "agent", "strategy", default="")},
    }
    return typed(ref, shape, JaegerSpec).spec


def _without_a_record(record: Record, servers: Mapping[Role, Json]) -> Json:
    workloads = {role.name: body for role, body in servers.items()}
    return {
        "ready": False,
        "phase": "Unknown",
        "summary": f"{_pods(workloads)}; its record is lost or out of date, and apply rebuilds it",
        "version": server_notes.newest_revision(record, servers.values()).version,
        "components": _components(workloads),
    }


def _components(workloads: Mapping[str, Json | None]) -> Json:
    counts = {name: rollout_counts(body) for name, body in workloads.items() if body}
    return {name: {"replicas": each.wanted, "readyReplicas": each.available} for name, each in counts.items()}


def _pods(workloads: Mapping[str, Json | None]) -> str:
    counts = {name: f"{each['readyReplicas']}/{each['replicas']}" for name, each in _components(workloads).items()}
    return ", ".join(f"{name} {counts.get(name, 'missing')}" for name in workloads)


def _storage_health(ref: Ref, spec: JaegerSpec, servers: Mapping[Role, Json], live: Live) -> Health:
    if spec.storage.is_within_the_server:
        return Health(UNCHECKED)
    readers = [body for role, body in servers.items() if role.queries]
    pods = [pod for pod in live.owned(ref, POD).values() if any(selects(reader, pod) for reader in readers)]
    if not (pod := next(filter(pod_is_ready, pods), None)):
        return Health(UNCHECKED, "there is no query server that is ready to ask it")
    return storage_check.ask(pod, live.owned(ref, CONFIG_MAP), live.client.connection)
