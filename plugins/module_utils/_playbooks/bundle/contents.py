"""What goes into the support bundle. No Secret does, and so no record either."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from ..._core.errors import DaytwoError
from ..._core.objects import Json, Ref, dig
from ..._core.secrets.redaction import HIDDEN
from ..._core.yaml.writer import as_yaml
from ..._engine.doctor.diagnosis import RETRY_SECONDS, Diagnosis
from ..._engine.doctor.hiding import Hider
from ..._engine.doctor.parts import Parts, claims_of, containers_of
from ..._kube import api_types as api
from ..._kube.diagnosis import read_log

# Beside the workloads and the pods.
_OTHER_OBJECTS = (
    api.SERVICE,
    api.CONFIG_MAP,
    api.JOB,
    api.CRON_JOB,
    api.DISRUPTION_BUDGET,
    api.INGRESS,
    api.AUTOSCALER,
)
_LOG_LINES = 200
# More is read than is kept, since the name of a secret may stand some lines above its value.
_LOG_LINES_READ = 300
_LOGS_AT_ONCE = 8

File = tuple[str, str]


def files(diagnosis: Diagnosis, findings: Sequence[Json], report: str, hider: Hider) -> Iterator[File]:
    """Yields each file's name and text. The findings and the report have had their secrets hidden already."""
    yield "findings.txt", f"{report}\n"
    yield "findings.json", json.dumps(findings, indent=2, ensure_ascii=False)
    statuses = {ref.handle: examination.status for ref, examination in diagnosis.examinations.items()}
    yield "statuses.yaml", as_yaml(hider.structure(statuses))
    for ref, examination in diagnosis.examinations.items():
        for name, content in examination.reports.items():
            yield f"{ref.handle}/reports/{name}.yaml", as_yaml(hider.structure({"report": content}))

    left_out: list[str] = []
    for cluster, nodes in {parts.cluster: parts.nodes for parts in diagnosis.parts if parts.nodes}.items():
        conditions = {name: _state_of(node) for name, node in nodes.items()}
        yield f"nodes{_suffix(cluster)}.yaml", as_yaml(hider.structure(conditions))
    for parts in diagnosis.parts:
        folder = parts.owner.handle + _suffix(parts.cluster)
        objects = _objects(parts, left_out)
        for body in objects:
            yield f"{folder}/objects/{_file_name(body)}.yaml", as_yaml(hider.structure(_without_bulk(body)))
        if events := _events(parts, objects, left_out):
            yield f"{folder}/events-of-{parts.labelled.kind}.yaml", as_yaml(hider.structure({"events": events}))
        for name, text in _logs(parts, hider, left_out):
            yield f"{folder}/logs/{name}", text
    yield "left-out.txt", hider.log("\n".join(left_out), len(left_out)) if left_out else "Nothing was left out.\n"


def _suffix(cluster: str) -> str:
    return f"@{quote(cluster, safe='')}" if cluster else ""


def _file_name(body: Json) -> str:
    return f"{body['kind']}.{body['metadata']['name']}"


def _state_of(node: Json) -> Json:
    return {
        "conditions": dig(node, "status", "conditions"),
        "nodeInfo": dig(node, "status", "nodeInfo"),
        "taints": dig(node, "spec", "taints"),
        "unschedulable": dig(node, "spec", "unschedulable", default=False),
    }


def _objects(parts: Parts, left_out: list[str]) -> list[Json]:
    """Pods that have ended are among them, since a Job that failed says why only there."""
    bodies = {Ref.of(body): body for body in (*parts.workloads, *parts.pods)}
    for kind in (api.POD, api.DEPLOYMENT, *_OTHER_OBJECTS):
        try:
            bodies |= parts.live.owned(parts.labelled, kind)
        except DaytwoError as error:
            left_out.append(f"The {kind.plural} of {parts.owner}: {error}")
    mounted = {claim for pod in parts.pods for claim in claims_of(pod)}
    try:
        claims = parts.live.items(api.CLAIM, parts.owner.namespace) if mounted else []
    except DaytwoError as error:
        claims = []
        left_out.append(f"The claims of {parts.owner}: {error}")
    return [*bodies.values(), *(claim for claim in claims if Ref.of(claim) in mounted)]


def _without_bulk(body: Json) -> Json:
    """Leaves out `managedFields`, and the source of our own programs."""
    metadata = {key: value for key, value in body["metadata"].items() if key != "managedFields"}
    if body["kind"] != api.CONFIG_MAP.kind:
        return {**body, "metadata": metadata}
    data = {key: HIDDEN if key.endswith(".py") else text for key, text in body.get("data", {}).items()}
    return {**body, "metadata": metadata, "data": data}


def _events(parts: Parts, objects: Sequence[Json], left_out: list[str]) -> list[Json]:
    """Those of these objects, and of what is named after them, such as pods that are gone."""
    names = tuple(body["metadata"]["name"] for body in objects)
    try:
        events = parts.live.items(api.EVENT, parts.owner.namespace) if names else []
    except DaytwoError as error:
        left_out.append(f"The events of {parts.owner}: {error}")
        return []
    entries = [
        {
            "time": event.get("lastTimestamp") or event.get("eventTime") or "",
            "object": f"{event['involvedObject'].get('kind')}/{event['involvedObject']['name']}",
            **{key: event.get(key) for key in ("type", "reason", "count", "message")},
        }
        for event in events
        if dig(event, "involvedObject", "name", default="").startswith(names)
    ]
    return sorted(entries, key=lambda entry: entry["time"])


def _logs(parts: Parts, hider: Hider, left_out: list[str]) -> Iterator[File]:
    wanted = []
    for pod in parts.pods:
        ref = Ref.of(pod)
        if parts.is_on_a_dead_node(pod):
            left_out.append(f"The logs of {ref}: its node is down")
        elif ref in hider.with_unknown_secrets:
            left_out.append(f"The logs of {ref}: it reads a Secret that this user may not, so they cannot be made safe")
        else:
            wanted += [(ref, name, is_previous) for name, is_previous in _runs_of_containers(pod)]

    def read(pod: Ref, container: str, is_previous: bool) -> str | DaytwoError:
        client = parts.live.client
        try:
            with client.retrying_for(RETRY_SECONDS):
                return read_log(client, pod, container, tailLines=_LOG_LINES_READ, previous=str(is_previous).lower())
        except DaytwoError as error:
            return error

    with ThreadPoolExecutor(_LOGS_AT_ONCE) as pool:
        logs = pool.map(lambda each: read(*each), wanted)
        for (pod_ref, container, is_previous), log in zip(wanted, logs, strict=True):
            name = f"{pod_ref.name}.{container}{'.previous' if is_previous else ''}.log"
            if isinstance(log, str):
                yield name, hider.log(log, _LOG_LINES) + "\n"
            else:
                left_out.append(f"{name} of {parts.owner}: {log}")


def _runs_of_containers(pod: Json) -> Iterator[tuple[str, bool]]:
    """Each container that has a log, and whether it is the log from before its last restart."""
    for container in containers_of(pod):
        has_ended_before = dig(container, "lastState", "terminated") is not None
        is_waiting = dig(container, "state", "waiting") is not None
        if has_ended_before or not is_waiting:
            yield container["name"], False
        if has_ended_before and not is_waiting:
            yield container["name"], True
