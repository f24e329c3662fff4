"""Reading the claims on which monitors keep their stores."""

from __future__ import annotations

from ..._core.objects import Json, Ref
from ..._kube.api_types import CLAIM
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import part_of

PART = "mon"


def read(cluster_ref: Ref, live: Live) -> dict[str, Json]:
    """The claims by name."""
    return {ref.name: claim for ref, claim in live.owned(cluster_ref, CLAIM).items() if part_of(claim) == PART}


def read_if_allowed(cluster_ref: Ref, live: Live) -> dict[str, Json]:
    """For a cluster that is not known to have any, whose user may lack the right to list claims."""
    return unless_forbidden(lambda: read(cluster_ref, live)) or {}
