"""A step: observe, decide, act."""

from __future__ import annotations

from abc import abstractmethod
from typing import Generic, TypeVar

from .._core.kinds import Resource
from .._core.objects import Json, Ref
from .._core.spec import Section
from .._kube.live import Live
from .context import Context, Operation
from .loop import Loop
from .options import ADOPT_OPTION, IMAGE_OPTIONS, MANIFEST_OPTIONS, STATE_OPTION, WAIT_OPTIONS
from .plan import Plan, module_result

S = TypeVar("S", bound=Section)
Observation = TypeVar("Observation")


class Step(Operation, Generic[S, Observation]):
    """One part of reconciling a kind. A subclass observes and decides, and the loop acts on its plans."""

    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS, **ADOPT_OPTION, **WAIT_OPTIONS}
    is_step = True
    kind: str
    # The class of the kind's spec.
    declaration: type[S]
    # Whether the Lease stays with the run, for later steps that go on with the same resource.
    keeps_lease = False
    # The shortest sleep between two looks while it waits.
    poll_seconds = 0.3
    # Its resources come by the hundred: they are written side by side, and many in a namespace share one Lease.
    shares_leases = False
    # Whether it waits for a Secret that another controller is about to make.
    awaits_secrets = True
    # Whether it deletes its resources, so that their namespaces need not be made.
    is_removal = False
    # What it restarts, for the progress of a roll: "OSDs 4 of 12".
    restarts = "restarts"

    @abstractmethod
    def observe(self, resource: Resource[S], live: Live, context: Context) -> Observation:
        """Reads all that `decide` needs. It writes nothing."""

    @abstractmethod
    def decide(self, resource: Resource[S], observation: Observation) -> Plan:
        """Makes the plan, as a pure function. It raises a Refusal for what must not be done."""

    def concerns(self, resource: Resource[S]) -> bool:
        """Whether there can be work. Where the spec alone shows that there is none, that saves a look."""
        return True

    def look(self, refs: list[Ref], context: Context) -> Live:
        """Begins the look on which a plan is made and vetted."""
        return context.look(refs)

    def lease(self, ref: Ref) -> Ref:
        """Names the Lease that a run must hold to write for this resource."""
        return Ref("Lease", ref.namespace, f"daytwo-{ref.kind.lower()}-{ref.name}")

    def lease_by_looking(self, resource: Resource[S], live: Live) -> Ref | None:
        """Names the Lease in place of `lease`, for a resource whose name does not tell what it changes."""
        return None

    def resources(self, context: Context) -> list[Resource[S]]:
        return context.manifests.typed(self.kind, self.declaration)

    def run(self, context: Context) -> Json:
        resources = self.resources(context)
        if not resources and not context.memory.spans_tasks:
            context.warnings.append(f"there is no {self.kind} in the manifests")
        outcomes = Loop(self, context).run(resources)
        return module_result(outcomes, context)


class Removal(Step[Section, Observation]):
    """A step that deletes resources. It goes by their names alone, so their specs need not be valid."""

    options = {**MANIFEST_OPTIONS, **WAIT_OPTIONS}
    awaits_secrets = False
    is_removal = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def resources(self, context: Context) -> list[Resource[Section]]:
        return [
            Resource(Ref.of(body), Section(), body["spec"])
            for body in context.manifests.resources
            if body["kind"] == self.kind
        ]


class ByState(Operation):
    """Runs one of two operations, as the option `state` says."""

    is_step = True

    def __init__(self, present: Operation, absent: Operation) -> None:
        self._by_state = {"present": present, "absent": absent}
        self.options = {**absent.options, **present.options, **STATE_OPTION}

    def needs_valid_specs(self, params: Json) -> bool:
        return self._by_state[params["state"]].needs_valid_specs(params)

    def run(self, context: Context) -> Json:
        return self._by_state[context.params["state"]].run(context)
