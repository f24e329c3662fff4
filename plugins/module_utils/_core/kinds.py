"""A resource that we reconcile, and what its kind declares."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .lazy import Lazy
from .objects import Json, Ref
from .spec import Section

S = TypeVar("S", bound=Section)


@dataclass(frozen=True)
class Resource(Generic[S]):
    ref: Ref
    spec: S
    given_spec: Json
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def namespace(self) -> str:
        return self.ref.namespace


@dataclass(frozen=True)
class NameRule:
    """Where a resource's name ends up decides which of Kubernetes' names it can have."""

    longest: int
    why: str
    dots: bool = False
    letter_first: bool = False

    def allows(self, name: str) -> bool:
        is_too_long = len(name) > self.longest
        return not (is_too_long or ("." in name and not self.dots) or (self.letter_first and name[0].isdigit()))

    def __str__(self) -> str:
        characters = "letters, digits, '-' and '.'" if self.dots else "letters, digits and '-'"
        start = ", starting with a letter" if self.letter_first else ""
        return f"must be up to {self.longest} lower-case {characters}{start}: {self.why}"


NAMES_A_SERVICE = NameRule(63, "it names a Service", letter_first=True)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """What the playbooks that serve every kind need to know of one."""

    name: str
    api_version: str
    names: NameRule
    # The Section that declares its spec.
    spec: Lazy
    # From a resource to the names that it takes, as far as its spec tells.
    needs: Lazy
    # From a resource and its images to its objects and warnings, for the playbook `render`.
    render: Lazy
    # From a reference, a look at the cluster and a context to its entry in the playbook `status`.
    status: Lazy
    # From the same to an Examination, for the playbook `doctor` and for a wait that fails.
    examine: Lazy
    # Whether a manifest may have any apiVersion.
    any_group: bool = False
    # Kinds of the same group that are another operator's work, and so ordinary objects to us.
    neighbours: tuple[str, ...] = ()
    # Kinds of the same group that we lack, each with the reason.
    lacking: Mapping[str, str] = field(default_factory=dict)
    # From the ordinary objects and the resources to the objects that would do their work a second time, by index.
    competing_objects: Lazy | None = None

    @property
    def group(self) -> str:
        return self.api_version.partition("/")[0]

    @property
    def declaration(self) -> type[Section]:
        declaration: type[Section] = self.spec.load()
        return declaration
