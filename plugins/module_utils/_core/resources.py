"""Sorting documents into the resources that we reconcile and ordinary objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from .documents import Document
from .errors import InvalidInput
from .footprints import Footprint, collisions, needs_of
from .kinds import Kind, Resource
from .objects import Json, Ref, group_of, labels_of, merged
from .sorting import by_kind, envelope, hooks
from .spec import Finding, Section
from .validation import reopen, validate

S = TypeVar("S", bound=Section)

MAX_PROBLEMS_SHOWN = 20
_IN_NO_NAMESPACE = ("Namespace", "CustomResourceDefinition", "StorageClass", "VolumeSnapshotClass", "CSIDriver")


@dataclass(frozen=True)
class Manifests:
    """Everything that a run was given, checked. Ordinary objects keep a missing namespace missing."""

    resources: list[Json]
    objects: list[Json]
    default_namespace: str
    warnings: list[str]
    # The specs are the ones stored in the cluster, not the ones that were given.
    are_accepted: bool = False
    # The specs have passed their checks, so no step need ask those again.
    are_checked: bool = False

    def refs(self, kind: str | None = None) -> list[Ref]:
        return [Ref.of(body) for body in self.resources if kind in (None, body["kind"])]

    def typed(self, kind: str, declaration: type[S]) -> list[Resource[S]]:
        """The resources of one kind, with their specs read into that kind's declaration."""
        read = as_stored if self.are_accepted or self.are_checked else typed
        resources = []
        for body in self.resources:
            if body["kind"] == kind:
                resource = read(Ref.of(body), body["spec"], declaration)
                resources.append(replace(resource, labels=labels_of(body)))
        return resources

    def placed_objects(self) -> list[Json]:
        """The ordinary objects, with the default namespace filled in.

        Further kinds may belong to no namespace, but only the API server could tell.
        """
        default = {"metadata": {"namespace": self.default_namespace}}
        return [body if body["kind"] in _IN_NO_NAMESPACE else merged(default, body) for body in self.objects]


def typed(ref: Ref, given_spec: Json, declaration: type[S]) -> Resource[S]:
    """Reads a spec into its declaration, or raises with all that is wrong with it."""
    spec, findings = validate(declaration, given_spec)
    if spec is None:
        document = Document({}, str(ref))
        raise InvalidInput("\n".join(_spec_problem(document, finding) for finding in findings))
    return Resource(ref, spec, given_spec)


def as_stored(ref: Ref, stored_spec: Json, declaration: type[S]) -> Resource[S]:
    """Reads a spec that was accepted earlier, even if it would be refused today."""
    if spec := reopen(declaration, stored_spec):
        return Resource(ref, spec, stored_spec)
    return typed(ref, stored_spec, declaration)


def sort_documents(
    documents: Sequence[Document], kinds: Sequence[Kind], default_namespace: Callable[[], str], check_specs: bool
) -> Manifests:
    """Checks the documents and sorts them. It raises with every problem at once, so that one run shows them all."""
    warnings = []
    to_apply = []
    for document in documents:
        if warning := hooks.why_left_out(document):
            warnings.append(warning)
        else:
            to_apply.append(document)
    _raise_if_any([problem for document in to_apply for problem in envelope.envelope_problems(document)])

    bodies = [envelope.as_the_user_wrote_it(document.body) for document in to_apply]
    lacks_a_namespace = any("namespace" not in body["metadata"] for body in bodies)
    namespace = default_namespace() if lacks_a_namespace else ""
    manifests = Manifests(
        resources=[], objects=[], default_namespace=namespace, warnings=warnings, are_checked=check_specs
    )
    sorter = _Sorter(manifests, kinds, check_specs)
    for document, body in zip(to_apply, bodies, strict=True):
        sorter.add(document, body)
    if check_specs and len(to_apply) > 1:
        sorter.check_against_each_other()
    _raise_if_any(sorter.problems)
    return manifests


class _ValidResource(NamedTuple):
    document: Document
    kind: Kind
    resource: Resource[Any]


class _Sorter:
    """Fills a `Manifests` one document at a time, and collects the problems."""

    def __init__(self, manifests: Manifests, kinds: Sequence[Kind], check_specs: bool) -> None:
        self.problems: list[str] = []
        self._manifests = manifests
        self._kinds = kinds
        self._check_specs = check_specs
        self._first_by_group_and_ref: dict[tuple[str, Ref], Document] = {}
        # In the order of `manifests.objects`.
        self._ordinary: list[Document] = []
        self._valid: list[_ValidResource] = []

    def add(self, document: Document, body: Json) -> None:
        group = group_of(body["apiVersion"])
        kind = by_kind.find_kind(body["kind"], group, self._kinds)
        namespace = body["metadata"].get("namespace", self._manifests.default_namespace)
        ref = Ref(body["kind"], namespace, body["metadata"]["name"])
        first = self._first_by_group_and_ref.setdefault((kind.group if kind else group, ref), document)
        if first is not document:
            self.problems.append(f"{document.where()}: {ref} is given twice, first at {first.where()}")
        elif kind:
            self._add_resource(document, body, kind, ref)
        else:
            self._add_ordinary_object(document, body)

    def _add_ordinary_object(self, document: Document, body: Json) -> None:
        if problem := by_kind.near_miss_problem(document, self._kinds):
            self.problems.append(problem)
        self._manifests.objects.append(body)
        self._ordinary.append(document)

    def _add_resource(self, document: Document, body: Json, kind: Kind, ref: Ref) -> None:
        self.problems += by_kind.resource_problems(document, kind, self._check_specs)
        given_spec = body.get("spec", {})
        if self._check_specs:
            spec, findings = validate(kind.declaration, given_spec)
            for finding in findings:
                self._report(_spec_problem(document, finding), finding.fatal)
            if spec:
                self._valid.append(_ValidResource(document, kind, Resource(ref, spec, given_spec)))
        metadata: Json = {"name": ref.name, "namespace": ref.namespace}
        if labels := labels_of(body):
            metadata["labels"] = labels
        self._manifests.resources.append(
            {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": given_spec}
        )

    def check_against_each_other(self) -> None:
        """Finds objects that would do a resource's work a second time, and manifests that need the same thing."""
        objects = self._manifests.placed_objects()
        for finding in _competing_objects(objects, self._manifests.refs(), self._kinds):
            document = self._ordinary[int(finding.path[0])]
            self._report(f"{document.where()}: {finding.text}", finding.fatal)

        footprints = []
        for document, kind, resource in self._valid:
            footprints.append(Footprint(document, resource.ref, is_resource=True, needs=list(kind.needs(resource))))
        for document, body in zip(self._ordinary, objects, strict=True):
            footprints.append(Footprint(document, Ref.of(body), is_resource=False, needs=list(needs_of(body))))
        self.problems += collisions(footprints)

    def _report(self, text: str, is_fatal: bool) -> None:
        if is_fatal:
            self.problems.append(text)
        else:
            self._manifests.warnings.append(text)


def _competing_objects(objects: list[Json], refs: list[Ref], kinds: Sequence[Kind]) -> Iterator[Finding]:
    """Asks each kind which ordinary objects would do its work too. A finding's path is the object's index."""
    for kind in kinds:
        if kind.competing_objects and objects:
            kinds_of_its_group = {other.name for other in kinds if other.group == kind.group}
            resources = [ref for ref in refs if ref.kind in kinds_of_its_group]
            if resources:
                yield from kind.competing_objects(objects, resources)


def _spec_problem(document: Document, finding: Finding) -> str:
    return document.problem(("spec", *finding.path), finding.text)


def _raise_if_any(problems: list[str]) -> None:
    if not problems:
        return
    lines = problems[:MAX_PROBLEMS_SHOWN]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MAX_PROBLEMS_SHOWN} more")
    raise InvalidInput("\n".join(lines))
