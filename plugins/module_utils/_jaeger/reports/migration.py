"""What a move to v2 would mean for each instance, told before anything is refused or changed."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from ..._core.errors import DaytwoError, Unreachable
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, dig, labels_of
from ..._core.secrets.redaction import masked_text
from ..._core.yaml.writer import as_yaml
from ..._engine.context import Context, Operation
from ..._engine.options import IMAGE_OPTIONS, MANIFEST_OPTIONS
from ..._kube.api_types import CRON_JOB, DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET
from ..._kube.live import Live
from .. import names
from ..checks import option_names, v2_equivalents
from ..model.observation import Request, read_state
from ..objects import agent
from ..sidecars.asking import INJECTED
from ..sidecars.cluster_view import ClusterView
from ..spec.jaeger import JaegerSpec

_AGENT_ADVICE = (
    "these agents need port 14250, which v2 keeps for their spans. They get no sampling strategies through it, "
    "and no agent follows 1.62, so move their applications to OTLP"
)


class MigrationInfo(Operation):
    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS}

    def run(self, context: Context) -> Json:
        resources = context.manifests.typed(names.KIND, JaegerSpec)
        live = context.look([resource.ref for resource in resources])
        reports = [_report(resource, live, context) for resource in resources]
        for resource, report in zip(resources, reports, strict=True):
            for paragraph in _paragraphs(report):
                context.say(f"{resource.ref}: {paragraph}")
        return {"changed": False, "resources": reports}


def _report(resource: Resource[JaegerSpec], live: Live, context: Context) -> Json:
    report = {**resource.ref._asdict(), "configurations": {}, "dropped": [], "blocking": [], "error": ""}

    view = ClusterView(context, live)
    report["agents"] = _agents_reporting_to(resource.ref, view)
    forbidden = ", ".join(view.forbidden_listings())
    if forbidden:
        context.warnings.append(f"{resource.ref}: it may have more agents, since this user may not list {forbidden}")

    try:
        report |= _translation(resource, live, context)
    except Unreachable:
        raise
    except DaytwoError as error:
        report["error"] = context.safe_text(error)
    return report


def _translation(resource: Resource[JaegerSpec], live: Live, context: Context) -> Json:
    """Returns each server's v2 configuration, and the options that have no place in it."""
    desired = read_state(resource, live, context, Request(move="migrate")).desired
    option_names.refuse_unknown_options(desired.instance)
    return {
        "configurations": {server.name: masked_text(as_yaml(server.translation.config)) for server in desired.servers},
        "dropped": v2_equivalents.dropped_options(desired),
        "blocking": v2_equivalents.essential_options(desired),
    }


def _paragraphs(report: Json) -> Iterator[str]:
    for server, text in report["configurations"].items():
        yield f"the v2 configuration of {server}:\n{textwrap.indent(text.rstrip(), '    ')}"
    if report["dropped"]:
        yield f"options with no v2 equivalent, which are dropped: {', '.join(report['dropped'])}"
    if report["blocking"]:
        yield f"options with no v2 equivalent, which must be removed first: {', '.join(report['blocking'])}"
    if report["agents"]:
        listed = "".join(f"\n    {entry['workload']} ({entry['origin']})" for entry in report["agents"])
        yield f"{_AGENT_ADVICE}:{listed}"


def _agents_reporting_to(instance: Ref, view: ClusterView) -> list[Json]:
    """Returns each workload or bare pod with an agent that sends its spans to this instance."""
    bare_pods = [pod for pod in view.items(POD) if not dig(pod, "metadata", "ownerReferences")]
    workloads = []
    for api in (DEPLOYMENT, DAEMON_SET, STATEFUL_SET, CRON_JOB):
        workloads += view.items(api)

    agents = []
    for body in workloads + bare_pods:
        ref = Ref.of(body)
        if any(agent.reports_to(instance, ref.namespace, container) for container in _containers_of(body)):
            agents.append({"workload": str(ref), "origin": _origin_of_agent(body)})
    return agents


def _containers_of(body: Json) -> list[Json]:
    # A CronJob holds a Job's spec, a workload or Job holds a pod's, and a pod has its own.
    spec = dig(body, "spec", "jobTemplate", "spec", default=body["spec"])
    pod = dig(spec, "template", "spec", default=spec)
    return [*pod.get("initContainers", ()), *pod["containers"]]


def _origin_of_agent(body: Json) -> str:
    labels = labels_of(body)
    if labels.get(names.PART_OF_LABEL) == "jaeger":
        return "the instance's own"
    if INJECTED in labels:
        return "injected"
    return "written by hand"
