"""What each kubelet really runs with."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from .._core.errors import DaytwoError, InvalidInput, did_you_mean
from .._core.objects import Json, condition, dig
from .._engine.context import Context, Operation
from .._kube import connection
from .._kube.api_types import NODE
from .._kube.client import ApiError, Client

# The settings that are reported, each with the value that holds where a kubelet leaves it out as empty.
_DEFAULTS: Json = {
    "cpuManagerPolicy": "none",
    "cpuManagerPolicyOptions": {},
    "cpuManagerReconcilePeriod": "",
    "reservedSystemCPUs": "",
    "memoryManagerPolicy": "None",
    "topologyManagerPolicy": "none",
    "topologyManagerScope": "container",
}
_POLICIES = "CPU {cpuManagerPolicy}, memory {memoryManagerPolicy}, topology {topologyManagerPolicy}"
_AT_ONCE = 8


def running_settings(client: Client, nodes: Sequence[Json]) -> dict[str, Json]:
    """Asks the kubelets of these nodes. It returns each one's settings, or an `error`, by the node's name."""
    names = [node["metadata"]["name"] for node in nodes]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        answers = pool.map(lambda node: _ask_kubelet(client, node), nodes)
        return dict(zip(names, answers, strict=True))


def _ask_kubelet(client: Client, node: Json) -> Json:
    if condition(node, "Ready").get("status") != "True":
        return {"error": "the node is not ready"}
    try:
        running = client.json("GET", f"{NODE.path('', node['metadata']['name'])}/proxy/configz")["kubeletconfig"]
    except ApiError as error:
        if error.status in (401, 403):
            raise DaytwoError(f"reading a kubelet's configuration needs get on nodes/proxy: {error}") from None
        return {"error": str(error)}
    return {"error": "", **{name: running.get(name, default) for name, default in _DEFAULTS.items()}}


def _devices(node: Json) -> Json:
    """Returns what the node's device plugins advertise."""
    return {
        name: {"capacity": amount, "allocatable": dig(node, "status", "allocatable", name, default="0")}
        for name, amount in dig(node, "status", "capacity", default={}).items()
        if _is_extended_resource(name)
    }


def _is_extended_resource(name: str) -> bool:
    """Whether the name has a domain other than Kubernetes' own."""
    domain, slash, _rest = name.partition("/")
    return bool(slash) and domain != "kubernetes.io" and not domain.endswith(".kubernetes.io")


class Report(Operation):
    options = {**connection.OPTIONS, "nodes": {"type": "list", "elements": "str", "default": []}}

    def run(self, context: Context) -> Json:
        nodes = {node["metadata"]["name"]: node for node in context.client.items(NODE)}
        for name in context.params["nodes"]:
            if name not in nodes:
                raise InvalidInput(f"nodes: there is no node {name}{did_you_mean(name, nodes)}")
        chosen = [nodes[name] for name in context.params["nodes"] or nodes]
        report = [
            {"name": name, **settings, "devices": _devices(nodes[name])}
            for name, settings in running_settings(context.client, chosen).items()
        ]
        for entry in report:
            context.say(_described(entry))
        return {"changed": False, "nodes": report}


def _described(entry: Json) -> str:
    line = f"{entry['name']}: {entry['error'] or _POLICIES.format_map(entry)}"
    for name, count in entry["devices"].items():
        line += f", {name} {count['allocatable']}/{count['capacity']}"
    return line
