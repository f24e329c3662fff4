"""What a move to v2 would mean for each instance, told before anything is refused or changed."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from .._core.errors import DaytwoError, Unreachable
from .._core.objects import Json, Ref, dig, labels_of
from .._core.redaction import masked_text
from .._core.resources import Resource
from .._core.yaml_writer import as_yaml
from .._engine.context import IMAGE_OPTIONS, MANIFEST_OPTIONS, Context, Operation
from .._kube.api_types import CRON_JOB, DAEMON_SET, DEPLOYMENT, POD, STATEFUL_SET
from .._kube.live import Live
from . import agent, flags, names, observation
from .blueprint import Blueprint
from .injection import INJECTED
from .observation import Request
from .spec import JaegerSpec
from .survey import Survey

_AGENT_ADVICE = (
    "these agents need port 14250, which v2 keeps for their spans. They get no sampling strategies through it, "
    "and no agent follows 1.62, so move their applications to OTLP"
)


class MigrationInfo(Operation):
    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS}

    def run(self, context: Context) -> Json:
        resources = context.manifests.typed(names.KIND, JaegerSpec)
        live = context.look([each.ref for each in resources])
        reports = [_report(resource, live, context) for resource in resources]
        for resource, report in zip(resources, reports, strict=True):
            for paragraph in _paragraphs(report):
                context.say(f"{resource.ref}: {paragraph}")
        return {"changed": False, "resources": reports}


def _report(resource: Resource[JaegerSpec], live: Live, context: Context) -> Json:
    report = {**resource.ref._asdict(), "configurations": {}, "dropped": [], "blocking": [], "error": ""}
    survey = Survey(context, live)
    report["agents"] = list(_agents(resource.ref, survey))
    if unseen := ", ".join(survey.blind_spots()):
        context.warnings.append(f"{resource.ref}: it may have more agents, since this user may not list {unseen}")
    try:
        blueprint: Blueprint = observation.look(resource, live, context, Request("migrate")).blueprint
        flags.refuse_unknown(blueprint.instance)
        return report | {
            "configurations": {each.name: masked_text(as_yaml(each.translation.config)) for each in blueprint.servers},
            "dropped": blueprint.without_equivalent(essential=False),
            "blocking": blueprint.without_equivalent(essential=True),
        }
    except Unreachable:
        raise
    except DaytwoError as error:
        return report | {"error": context.safe_text(error)}


def _paragraphs(report: Json) -> Iterator[str]:
    for server, text in report["configurations"].items():
        yield f"the v2 configuration of {server}:\n{textwrap.indent(text.rstrip(), '    ')}"
    if report["dropped"]:
        yield f"options with no v2 equivalent, which are dropped: {', '.join(report['dropped'])}"
    if report["blocking"]:
        yield f"options with no v2 equivalent, which must be removed first: {', '.join(report['blocking'])}"
    if report["agents"]:
        listed = "".join(f"\n    {each['workload']} ({each['origin']})" for each in report["agents"])
        yield f"{_AGENT_ADVICE}:{listed}"


def _agents(instance: Ref, survey: Survey) -> Iterator[Json]:
    bare_pods = [pod for pod in survey.items(POD) if not dig(pod, "metadata", "ownerReferences")]
    workloads = [body for api in (DEPLOYMENT, DAEMON_SET, STATEFUL_SET, CRON_JOB) for body in survey.items(api)]
    for body in [*workloads, *bare_pods]:
        spec = dig(body, "spec", "jobTemplate", "spec", default=body["spec"])
        pod, ref = dig(spec, "template", "spec", default=spec), Ref.of(body)
        containers = [*pod.get("initContainers", ()), *pod["containers"]]
        if any(agent.reports_to(instance, ref.namespace, container) for container in containers):
            labels = labels_of(body)
            is_own = labels.get(names.PART_OF_LABEL) == "jaeger"
            origin = "the instance's own" if is_own else "injected" if INJECTED in labels else "written by hand"
            yield {"workload": str(ref), "origin": origin}
