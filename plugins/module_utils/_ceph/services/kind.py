"""What a kind that lives in a Ceph cluster implements. `client.py` is a small example."""

from __future__ import annotations

from abc import abstractmethod
from typing import Generic, TypeVar

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._core.spec import Section
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..record.service import ServiceRecord
from .service import Service

S = TypeVar("S", bound=Section)


class ServiceKind(Generic[S]):
    """One kind's own logic. It needs `name`, `declaration`, `plan` and `removal`; all else is optional.

    `step.py` calls the methods in the order in which they stand here, performs the plan, and starts again until
    the plan is empty. It also takes the cluster's Lease, and waits until the cluster has an active manager.
    """

    # The `kind` of its manifests.
    name: str
    # The class of its spec.
    declaration: type[S]
    # Whether it can be in another namespace than its cluster. If so, override `cluster_namespace`.
    can_be_elsewhere = False
    # The switches in its spec that ask for the data to be kept when it is deleted.
    preserving_fields: tuple[str, ...] = ()
    # The label that holds the resource's name on its daemons' Deployments, if it has daemons.
    daemon_label = ""

    # Observing. Nothing here may change anything.

    def cluster_namespace(self, resource: Resource[S], record: ServiceRecord, live: Live) -> str:
        """The namespace of the CephCluster that the resource belongs to."""
        return resource.namespace

    def read(self, service: Service[S], live: Live) -> Json:
        """Reads whatever else the kind needs from Kubernetes. The result becomes `service.extras`."""
        return {}

    def read_before_deletion(self, service: Service[S], live: Live) -> Json:
        """Reads what only a deletion needs. The result is added to `service.extras`."""
        return {}

    def questions(self, service: Service[S], removing: bool) -> dict[str, Json]:
        """The commands to ask Ceph, each under a name. They are sent together, and fill `service.answers`."""
        return {}

    def further_questions(self, service: Service[S], removing: bool) -> dict[str, Json]:
        """The commands that depend on the first answers."""
        return {}

    # Deciding. These are pure functions, which raise a Refusal for what must not be done.

    @abstractmethod
    def plan(self, service: Service[S]) -> Plan:
        """What brings Ceph and Kubernetes to the spec. `service.accept()` goes before its first change."""

    @abstractmethod
    def removal(self, service: Service[S]) -> Plan:
        """What deletes the resource, going by its accepted spec. The plan is empty when only the record is left."""

    def keeps_record(self, service: Service[S]) -> bool:
        """Whether the record stays after a deletion, as it must while Ceph keeps the data."""
        return False

    # In place of all the above, when the operator's webhook is asked about a new spec.

    def refuse_what_can_never_be(self, service: Service[S]) -> None:
        """Asks those of `plan`'s refusals that need only the spec and the record. Nothing else has been observed."""

    # In place of all the above, when a resource that has no record is deleted.

    def warning_without_record(self, ref: Ref, live: Live, context: Context) -> str:
        """What to tell the user if Ceph has something of that name, which the deletion leaves alone."""
        return ""
