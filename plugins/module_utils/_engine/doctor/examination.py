"""What a kind hands to the doctor, from the column `examine` in the table of kinds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._core.objects import Json, Ref
from .findings import Finding
from .parts import Parts


@dataclass(frozen=True, kw_only=True)
class Examination:
    # As the playbook `status` shows it. Empty if that could not be found out.
    status: Json = field(default_factory=dict)
    # The causes that all kinds share are looked for in these: nodes, images, claims and pods.
    parts: Sequence[Parts] = ()
    # The causes that only the kind knows.
    findings: Sequence[Finding] = ()
    # The Leases that guard it, if they are not the usual ones.
    leases: Sequence[Ref] = ()
    # The resource in which it lives. That is examined too, and its troubles explain this one's.
    lives_in: Ref | None = None
    # Whether those that live in it can be asked for their status, without waiting long for no answer.
    is_serving: bool = True
    # For the support bundle, by the name of a file. They must hold nothing from a Secret or a record.
    reports: Mapping[str, Any] = field(default_factory=dict)
