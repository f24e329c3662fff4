"""Pods that do not start or do not become ready."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...._core.objects import Json, Ref
from ...._kube.workloads import is_terminating, pod_is_ready, rollout_counts
from ..commands import Commands
from ..findings import Depth, Finding, Quotation, Remedy, Severity
from ..parts import FailedPull, Obstacle, Parts, refs_of
from ..words import listed


def findings(all_parts: Sequence[Parts], commands: Commands) -> Iterator[Finding]:
    yield from _images_that_cannot_be_pulled(all_parts, commands)
    for parts in all_parts:
        yield from _stuck_pods(parts, commands)
        yield from _unready_workloads(parts, commands)


def _images_that_cannot_be_pulled(all_parts: Sequence[Parts], commands: Commands) -> Iterator[Finding]:
    by_image: dict[str, list[tuple[Parts, FailedPull]]] = defaultdict(list)
    for parts in all_parts:
        for pull in parts.failed_pulls:
            by_image[pull.image].append((parts, pull))
    for image, pulls in by_image.items():
        titles = dict.fromkeys(parts.title_of(pull.pod) for parts, pull in pulls)
        affected = [parts.affected_by([pull.pod]) for parts, pull in pulls]
        advice = "Correct the image in the manifest or in image_overrides, or give image_pull_secrets. Then apply:"
        yield Finding(
            code="image-pull",
            severity=Severity.ERROR,
            depth=Depth.IMAGE,
            resources=list(dict.fromkeys(parts.owner for parts, _pull in pulls)),
            cause=f"the image {image} cannot be pulled, so {listed(titles)} cannot start",
            evidence=[pulls[0][1].reason],
            remedies=[commands.apply(advice)],
            # It has no `about`, so that one pod's two images are two findings.
            explains=refs_of(pull.pod for _parts, pull in pulls).union(*affected),
        )


def _stuck_pods(parts: Parts, commands: Commands) -> Iterator[Finding]:
    """The pods of one workload that are stuck in the same way are one finding."""
    alike: dict[tuple[frozenset[Ref], str], list[Obstacle]] = defaultdict(list)
    for obstacle in parts.obstacles:
        way = obstacle.text.partition(":")[0]
        alike[parts.affected_by([obstacle.subject]), way].append(obstacle)
    for (affected, _way), obstacles in alike.items():
        first = obstacles[0]
        others = f" (and {len(obstacles) - 1} more alike)" if len(obstacles) > 1 else ""
        last_lines = Quotation(Ref.of(first.subject), f"The last lines of its log:\n{first.last_lines}")
        yield Finding(
            code="stuck-pod",
            severity=Severity.ERROR,
            depth=Depth.POD,
            resources=[parts.owner],
            cause=f"{Ref.of(first.subject)}{others} {first.text}",
            from_a_log=last_lines if first.last_lines else None,
            remedies=[
                _describe(first.subject, parts, commands),
                commands.apply("If the manifest is at fault, correct it and apply it:"),
            ],
            about=refs_of(obstacle.subject for obstacle in obstacles),
            explains=affected,
        )


def _unready_workloads(parts: Parts, commands: Commands) -> Iterator[Finding]:
    """What is left when Kubernetes gives no reason, as for a readiness probe that fails."""
    for workload in parts.workloads:
        counts = rollout_counts(workload)
        if counts.available >= counts.wanted:
            continue
        unready = [pod for pod in parts.pods_of(workload) if not pod_is_ready(pod) and not is_terminating(pod)]
        yield Finding(
            code="unready-workload",
            severity=Severity.WARNING if counts.available else Severity.ERROR,
            depth=Depth.SYMPTOM,
            resources=[parts.owner],
            cause=f"{Ref.of(workload)} has {counts.available} of {counts.wanted} pods ready, for no known cause",
            remedies=[_describe(unready[0] if unready else workload, parts, commands)],
            about=refs_of(unready or [workload]),
            explains=frozenset([parts.owner, Ref.of(workload)]),
        )


def _describe(body: Json, parts: Parts, commands: Commands) -> Remedy:
    ref = Ref.of(body)
    command = commands.in_cluster(parts.cluster).kubectl(ref.namespace, "describe", ref.kind.lower(), ref.name)
    return Remedy("See its state and its events:", command)
