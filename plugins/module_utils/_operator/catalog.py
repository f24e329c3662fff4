"""The kinds that the operator serves: those of the table of kinds, and one of its own."""

from __future__ import annotations

from dataclasses import dataclass

from .._engine.kind_rows import OPERATORS_FINALIZER, Row, UnderTheOperator
from .._kinds import KINDS
from .._kube.api_types import ApiType

NAME = "daytwo-operator"
FINALIZER = OPERATORS_FINALIZER


@dataclass(frozen=True, kw_only=True)
class Served(UnderTheOperator):
    api: ApiType
    component: str
    # None for the operator's own kind, which has no spec.
    kind: Row | None = None

    @classmethod
    def of(cls, row: Row) -> Served:
        plural = row.operator.plural or f"{row.name.lower()}s"
        api = ApiType(row.api_version, row.name, plural)
        return cls(api=api, component=row.component_name, kind=row, **vars(row.operator))

    @property
    def name(self) -> str:
        return self.api.kind

    @property
    def group(self) -> str:
        return self.api.api_version.partition("/")[0]

    @property
    def version(self) -> str:
        return self.api.api_version.partition("/")[2]

    @property
    def is_in_ceph(self) -> bool:
        """Whether it is a pool, a file system, a store, a user or a bucket, of which Kubernetes has only the record."""
        return self.component == "ceph" and not self.is_ceph_cluster

    @property
    def crd_name(self) -> str:
        return f"{self.api.plural}.{self.group}"


# Its one resource makes the operator look for Deployments that ask for Jaeger's sidecar.
SWEEP = Served(api=ApiType("daytwo.io/v1", "SidecarSweep", "sidecarsweeps"), component="jaeger")


def _served_kinds() -> list[Served]:
    kinds = []
    for row in KINDS:
        kinds.append(Served.of(row))
        if row.name == "Jaeger":
            kinds.append(SWEEP)
    return kinds


SERVED = {served.name: served for served in _served_kinds()}
COMPONENTS = tuple(dict.fromkeys(served.component for served in SERVED.values()))
# OLM's package for each component. Its Deployment, ServiceAccount and Lease have the same name.
PACKAGES = {component: f"{NAME}-{component}" for component in COMPONENTS}
