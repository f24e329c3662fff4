"""The settings that hold for a pod: those of its own section of the spec, and behind them those at the top."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json, merged
from ..._core.spec import Section
from ..names import RESERVED_LABELS
from ..spec.pods import PodSettings


def as_json(section: Section | None) -> Json | None:
    return section.as_json() if section else None


@dataclass(frozen=True)
class EffectiveSettings:
    own: PodSettings
    top: PodSettings

    # Of these, the pod's own setting replaces the one at the top.

    @property
    def service_account(self) -> str:
        return self.own.service_account or self.top.service_account

    @property
    def image_pull_policy(self) -> str:
        return self.own.image_pull_policy or self.top.image_pull_policy

    @property
    def affinity(self) -> Json | None:
        return as_json(self.own.affinity or self.top.affinity)

    @property
    def security_context(self) -> Json | None:
        return as_json(self.own.security_context or self.top.security_context)

    @property
    def container_security_context(self) -> Json | None:
        return as_json(self.own.container_security_context or self.top.container_security_context)

    @property
    def liveness_probe(self) -> Json | None:
        return as_json(self.own.liveness_probe or self.top.liveness_probe)

    # These are merged key by key.

    @property
    def annotations(self) -> dict[str, str]:
        return self.top.annotations | self.own.annotations

    @property
    def labels(self) -> dict[str, str]:
        """Returns the user's labels, without those by which the Services find their pods."""
        labels = self.top.labels | self.own.labels
        return {key: value for key, value in labels.items() if key not in RESERVED_LABELS}

    @property
    def resources(self) -> Json:
        return merged(self.top.resources.as_json(), self.own.resources.as_json())

    # These add up.

    @property
    def tolerations(self) -> list[Json]:
        return [toleration.as_json() for toleration in self.own.tolerations + self.top.tolerations]

    @property
    def image_pull_secrets(self) -> list[Json]:
        return [secret.as_json() for secret in self.own.image_pull_secrets + self.top.image_pull_secrets]
