"""A plan as a whole, and its file. docs/plans.md describes the format."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
import time
from collections import Counter
from dataclasses import dataclass

from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.review.cluster_identity import ClusterIdentity
from ..._engine.review.effects import Effect
from ..._engine.review.resource_plan import ResourcePlan
from .forecast import Forecast

FORMAT = 1
# What Jinja would take for the start of an expression, a statement or a comment. JSON has these only within texts.
_START_OF_A_TEMPLATE = re.compile(r"\{(?=[{%#])")


@dataclass(frozen=True)
class InputDigest:
    """Stands for the manifests and the variables that shape objects.

    The manifests may hold a weak password, which a plain digest would let any reader of the plan guess. So it is slow,
    and keyed with what only users of the cluster can read.
    """

    salt: str
    digest: str

    @classmethod
    def of(cls, given: Json, key: str, salt: str = "") -> InputDigest:
        salt = salt or secrets.token_hex(16)
        content = json.dumps(given, sort_keys=True, default=str).encode()
        digest = hashlib.scrypt(content, salt=f"{salt}{key}".encode(), n=2**14, r=8, p=1, dklen=32)
        return cls(salt, digest.hex())


@dataclass(frozen=True)
class PlanDocument:
    made_at: str
    cluster: ClusterIdentity
    input: InputDigest
    resources: list[ResourcePlan]
    warnings: list[str]
    # A plan with errors is incomplete, and cannot be applied.
    errors: list[str]

    @classmethod
    def of(cls, forecast: Forecast, given: Json, context: Context) -> PlanDocument:
        cluster = ClusterIdentity.of(context)
        # By the cluster's clock, and before the first look, so that no later edit can seem older than the plan.
        begun_at = context.client.now() - (time.monotonic() - forecast.started) - 1
        return cls(
            made_at=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(begun_at)),
            cluster=cluster,
            input=InputDigest.of(given, cluster.uid),
            resources=[each for each in forecast.resources.values() if each.entries or each.is_worth_showing],
            warnings=list(dict.fromkeys(context.without_hidden(context.warnings, is_message=True))),
            errors=forecast.errors,
        )

    @property
    def has_changes(self) -> bool:
        return any(resource.has_work for resource in self.resources)

    @property
    def totals(self) -> dict[str, int]:
        counts = Counter(entry.effect for resource in self.resources for entry in resource.shown)
        return {effect.word: counts[effect] for effect in Effect if effect is not Effect.BOOKKEEPING}

    @classmethod
    def read(cls, stored: Json) -> PlanDocument:
        return cls(
            made_at=stored["made_at"],
            cluster=ClusterIdentity.read(stored["cluster"]),
            input=InputDigest(stored["input"]["salt"], stored["input"]["digest"]),
            resources=[ResourcePlan.read(each) for each in stored["resources"]],
            warnings=list(stored["warnings"]),
            errors=list(stored["errors"]),
        )

    def as_json(self) -> Json:
        return {
            "format": FORMAT,
            "made_at": self.made_at,
            "cluster": self.cluster.as_json(),
            "input": vars(self.input),
            "has_changes": self.has_changes,
            "totals": self.totals,
            "resources": [resource.as_json() for resource in self.resources],
            "warnings": self.warnings,
            "errors": self.errors,
        }

    def as_text_of_a_file(self) -> str:
        """Writes the JSON so that Ansible finds no template in it, since it may be passed on as a variable."""
        return _START_OF_A_TEMPLATE.sub(r"\\u007b", json.dumps(self.as_json(), indent=1)) + "\n"
