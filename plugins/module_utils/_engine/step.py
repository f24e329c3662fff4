"""A step: observe, decide, act."""

from __future__ import annotations

from abc import abstractmethod
from typing import Generic, TypeVar

from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._core.spec import Section
from .._kube.live import Live
from .context import ADOPT_OPTION, IMAGE_OPTIONS, MANIFEST_OPTIONS, STATE_OPTION, WAIT_OPTIONS, Context, Operation
from .loop import Loop
from .plan import Plan, module_result

S = TypeVar("S", bound=Section)
Seen = TypeVar("Seen")


class Step(Operation, Generic[S, Seen]):
    options = {**MANIFEST_OPTIONS, **IMAGE_OPTIONS, **ADOPT_OPTION, **WAIT_OPTIONS}
    is_step = True
    kind: str
    declaration: type[S]
    # Set where later steps go on with the same resource.
    keeps_lease = False
    poll_seconds = 0.3
    # Its resources come by the hundred: they are written side by side, and many in a namespace share one Lease.
    runs_fleets = False
    # Whether it waits for a Secret that another controller is about to make.
    awaits_secrets = True
    is_removal = False

    @abstractmethod
    def observe(self, resource: Resource[S], live: Live, context: Context) -> Seen:
        """Reads, and only reads."""

    @abstractmethod
    def decide(self, resource: Resource[S], seen: Seen) -> Plan:
        """A pure function. It raises a Refusal for what must not be done."""

    def concerns(self, resource: Resource[S]) -> bool:
        """False where the spec alone shows that there is nothing to do, which saves a look."""
        return True

    def lease(self, ref: Ref) -> Ref:
        return Ref("Lease", ref.namespace, f"daytwo-{ref.kind.lower()}-{ref.name}")

    def lease_by_looking(self, resource: Resource[S], live: Live) -> Ref | None:
        """In place of `lease`, for a resource whose name does not tell what it changes."""
        return None

    def resources(self, context: Context) -> list[Resource[S]]:
        return context.manifests.typed(self.kind, self.declaration)

    def run(self, context: Context) -> Json:
        resources = self.resources(context)
        if not resources and not context.memory.spans_tasks:
            context.warnings.append(f"there is no {self.kind} in the manifests")
        return module_result(Loop(self, context).run(resources), context)


class Removal(Step[Section, Seen]):
    """Goes by name alone."""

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
    is_step = True

    def __init__(self, present: Operation, absent: Operation) -> None:
        self._by_state = {"present": present, "absent": absent}
        self.options = {**absent.options, **present.options, **STATE_OPTION}

    def needs_valid_specs(self, params: Json) -> bool:
        return self._by_state[params["state"]].needs_valid_specs(params)

    def run(self, context: Context) -> Json:
        return self._by_state[context.params["state"]].run(context)
