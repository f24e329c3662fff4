"""Parts of a pod's spec that users write inside their resources, declared so that misspellings are caught."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from .._core.errors import did_you_mean
from .._core.objects import Json, present
from .._core.spec import Finding, Section, option, refused
from .quantities import quantity

_RESOURCE_NAMES = ("cpu", "memory", "ephemeral-storage")
_LABEL_VALUE = re.compile(r"([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?", re.ASCII)
# A name, with or without a domain before it, as in app.kubernetes.io/name.
_LABEL_KEY = re.compile(r"([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?", re.ASCII)


def label_findings(labels: dict[str, str], path: tuple[str, ...], free_text: bool = False) -> Iterator[Finding]:
    """Yields what is wrong with labels, or with annotations, whose values are `free_text`."""
    for key, value in labels.items():
        if not _LABEL_KEY.fullmatch(key):
            yield Finding((*path, key), "is not a valid key")
        elif not free_text and not _LABEL_VALUE.fullmatch(value):
            yield Finding((*path, key), "must be up to 63 letters, digits, '-', '_' and '.'")


class KubernetesSection(Section):
    """A section that means what it means in Kubernetes, so the table of fields does not spell it out."""


class Resources(KubernetesSection):
    requests: dict[str, str | int | float] = option(default=dict)
    limits: dict[str, str | int | float] = option(default=dict)
    claims: Any = refused("dynamic resource claims are not passed on")

    def findings(self) -> Iterator[Finding]:
        yield from _amount_findings("requests", self.requests)
        yield from _amount_findings("limits", self.limits)
        for name in self.requests.keys() & self.limits.keys():
            request = quantity(self.requests[name])
            limit = quantity(self.limits[name])
            if request is not None and limit is not None and request > limit:
                yield Finding(("requests", name), "must not be above the limit")

    def as_json(self) -> Json:
        return present({"requests": _amounts_as_text(self.requests), "limits": _amounts_as_text(self.limits)})


def _amount_findings(field: str, amounts: Json) -> Iterator[Finding]:
    for name, amount in amounts.items():
        is_extended_resource = "/" in name
        if not (name in _RESOURCE_NAMES or is_extended_resource or name.startswith("hugepages-")):
            yield Finding((field, name), f"unknown resource{did_you_mean(name, _RESOURCE_NAMES, 0.4)}")
        elif amount != "" and quantity(amount) is None:
            yield Finding((field, name), "must be a quantity such as 500m or 2Gi")


def _amounts_as_text(amounts: Json) -> Json:
    return {name: str(amount) for name, amount in amounts.items() if amount != ""}


class Requirement(KubernetesSection):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    values: tuple[str, ...] = ()


class NodeSelectorTerm(KubernetesSection):
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeSelector(KubernetesSection):
    node_selector_terms: tuple[NodeSelectorTerm, ...]


class NodePreference(KubernetesSection):
    weight: int = option(ge=1, le=100)
    preference: NodeSelectorTerm


class NodeAffinity(KubernetesSection):
    required: NodeSelector | None = option(default=None, alias="requiredDuringSchedulingIgnoredDuringExecution")
    preferred: tuple[NodePreference, ...] = option(default=(), alias="preferredDuringSchedulingIgnoredDuringExecution")


class LabelSelector(KubernetesSection):
    match_labels: dict[str, str] = option(default=dict)
    match_expressions: tuple[Requirement, ...] = ()


class PodAffinityTerm(KubernetesSection):
    topology_key: str
    label_selector: LabelSelector | None = None
    namespace_selector: LabelSelector | None = None
    namespaces: tuple[str, ...] = ()
    match_label_keys: tuple[str, ...] = ()
    mismatch_label_keys: tuple[str, ...] = ()


class PodPreference(KubernetesSection):
    weight: int = option(ge=1, le=100)
    pod_affinity_term: PodAffinityTerm


class PodAffinity(KubernetesSection):
    required: tuple[PodAffinityTerm, ...] = option(default=(), alias="requiredDuringSchedulingIgnoredDuringExecution")
    preferred: tuple[PodPreference, ...] = option(default=(), alias="preferredDuringSchedulingIgnoredDuringExecution")


class Toleration(KubernetesSection):
    key: str | None = None
    operator: Literal["Exists", "Equal"] | None = None
    value: str | None = None
    effect: Literal["", "NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None
    toleration_seconds: int | None = None


class SpreadConstraint(KubernetesSection):
    max_skew: int = option(ge=1)
    topology_key: str
    when_unsatisfiable: Literal["DoNotSchedule", "ScheduleAnyway"]
    label_selector: LabelSelector | None = None
    min_domains: int | None = None
    match_label_keys: tuple[str, ...] = ()
    node_affinity_policy: Literal["Honor", "Ignore"] | None = None
    node_taints_policy: Literal["Honor", "Ignore"] | None = None


class Placement(KubernetesSection):
    node_affinity: NodeAffinity | None = None
    pod_affinity: PodAffinity | None = None
    pod_anti_affinity: PodAffinity | None = None
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[SpreadConstraint, ...] = ()


class Probe(KubernetesSection):
    exec: Json | None = None
    http_get: Json | None = None
    tcp_socket: Json | None = None
    grpc: Json | None = None
    initial_delay_seconds: int | None = None
    timeout_seconds: int | None = None
    period_seconds: int | None = None
    success_threshold: int | None = None
    failure_threshold: int | None = None
    termination_grace_period_seconds: int | None = None


class Affinity(KubernetesSection):
    node_affinity: NodeAffinity | None = None
    pod_affinity: PodAffinity | None = None
    pod_anti_affinity: PodAffinity | None = None


class LocalReference(KubernetesSection):
    name: str


class VolumeMount(KubernetesSection):
    name: str
    mount_path: str
    read_only: bool | None = None
    recursive_read_only: str | None = None
    sub_path: str | None = None
    sub_path_expr: str | None = None
    mount_propagation: str | None = None


class _CommonSecurityContext(KubernetesSection):
    run_as_user: int | None = None
    run_as_group: int | None = None
    run_as_non_root: bool | None = None
    se_linux_options: Json | None = None
    seccomp_profile: Json | None = None
    app_armor_profile: Json | None = None
    windows_options: Json | None = None


class PodSecurityContext(_CommonSecurityContext):
    fs_group: int | None = None
    fs_group_change_policy: str | None = None
    se_linux_change_policy: str | None = None
    supplemental_groups: tuple[int, ...] = ()
    supplemental_groups_policy: str | None = None
    sysctls: tuple[Json, ...] = ()


class SecurityContext(_CommonSecurityContext):
    allow_privilege_escalation: bool | None = None
    capabilities: Json | None = None
    privileged: bool | None = None
    proc_mount: str | None = None
    read_only_root_filesystem: bool | None = None


class Lifecycle(KubernetesSection):
    post_start: Json | None = None
    pre_stop: Json | None = None


class RollingUpdate(KubernetesSection):
    max_surge: int | str | None = None
    max_unavailable: int | str | None = None


class DeploymentStrategy(KubernetesSection):
    type: Literal["Recreate", "RollingUpdate"] = "RollingUpdate"
    rolling_update: RollingUpdate | None = None
