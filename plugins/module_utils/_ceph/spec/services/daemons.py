"""What the specs of metadata servers and gateways share."""

from __future__ import annotations

from collections.abc import Iterator

from ...._core.spec import Finding, Section, option
from ...._kube.pod_specs import Placement, Resources, label_findings


class Daemons(Section):
    placement: Placement | None = option("As in Rook, the cluster's `placement.all` does not apply.", default=None)
    resources: Resources = option(default=Resources)
    priority_class_name: str = ""
    labels: dict[str, str] = option(default=dict)
    annotations: dict[str, str] = option(default=dict)

    def findings(self) -> Iterator[Finding]:
        yield from label_findings(self.labels, ("labels",))
        yield from label_findings(self.annotations, ("annotations",), free_text=True)
