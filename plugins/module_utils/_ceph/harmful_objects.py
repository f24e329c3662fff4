"""The ordinary objects that must not be applied beside a CephCluster."""

from __future__ import annotations

from .._core.objects import Json, Ref
from .._core.spec import Finding
from .lifecycle import rook_operator
from .spec import lockout


def findings(objects: list[Json], resources: list[Ref]) -> list[Finding]:
    """Rook's own operator, and a rook-config-override that would shut everyone out."""
    return [*rook_operator.findings(objects, resources), *lockout.override_findings(objects, resources)]
