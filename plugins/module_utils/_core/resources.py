"""Sorting documents into the resources that we reconcile and ordinary objects."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from .errors import InvalidInput, did_you_mean
from .footprints import Footprint, Need, collisions, needs_of
from .hooks import without_other_hooks
from .objects import Json, Ref, dig, encoded, labels_of, merged, present, without_nulls
from .sources import Document
from .spec import Finding, Section
from .validation import reopen, validate

S = TypeVar("S", bound=Section)

DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_OBJECT_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]+((-+|\.)[a-z0-9]+)*")
SERVER_METADATA = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
)
USER_METADATA = ("name", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "generateName")
TOOL_ANNOTATIONS = ("kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision")
MAX_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Component:
    """What the playbooks that serve every kind need from one of them."""

    declaration: type[Section]
    render: Callable[..., tuple[list[Json], list[str]]]
    status: Callable[..., Json]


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


@dataclass(frozen=True)
class Kind:
    name: str
    api_version: str
    component: Callable[[], Component]
    names: NameRule
    # What a resource makes, as far as its spec tells.
    needs: Callable[[Resource[Any]], Iterable[Need]]
    any_group: bool = False
    # Kinds of the same group that are another operator's work, and so ordinary objects to us.
    neighbours: tuple[str, ...] = ()
    # Kinds of the same group that we lack, each with the reason.
    lacking: Mapping[str, str] = field(default_factory=dict)
    # From the ordinary objects and the resources to the objects that would do their work a second time, by index.
    rivals: Callable[[list[Json], list[Ref]], Iterable[Finding]] | None = None

    @property
    def group(self) -> str:
        return self.api_version.partition("/")[0]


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
class Manifests:
    """Everything that a run was given, checked. Ordinary objects keep a missing namespace missing."""

    resources: list[Json]
    objects: list[Json]
    default_namespace: str
    warnings: list[str]
    # The specs are the ones stored in the cluster, not the ones that were given.
    are_accepted: bool = False

    def refs(self, kind: str | None = None) -> list[Ref]:
        return [Ref.of(body) for body in self.resources if kind in (None, body["kind"])]

    def typed(self, kind: str, declaration: type[S]) -> list[Resource[S]]:
        bodies = [body for body in self.resources if body["kind"] == kind]
        read = as_stored if self.are_accepted else typed
        return [replace(read(Ref.of(body), body["spec"], declaration), labels=labels_of(body)) for body in bodies]

    def placed_objects(self) -> list[Json]:
        """With the default namespace filled in, which for a cluster's own kinds only the API could rule out."""
        default = {"metadata": {"namespace": self.default_namespace}}
        return [
            body if body["kind"] in ("Namespace", "StorageClass") else merged(default, body) for body in self.objects
        ]


def typed(ref: Ref, given_spec: Json, declaration: type[S]) -> Resource[S]:
    spec, findings = validate(declaration, given_spec)
    if spec is None:
        document = Document({}, str(ref))
        raise InvalidInput("\n".join(document.problem(("spec", *each.path), each.text) for each in findings))
    return Resource(ref, spec, given_spec)


def as_stored(ref: Ref, stored_spec: Json, declaration: type[S]) -> Resource[S]:
    spec = reopen(declaration, stored_spec)
    return Resource(ref, spec, stored_spec) if spec else typed(ref, stored_spec, declaration)


def sort_documents(
    documents: Sequence[Document], kinds: Sequence[Kind], default_namespace: Callable[[], str], check_specs: bool
) -> Manifests:
    """Raises with every problem at once, so that one run shows them all."""
    documents, warnings = without_other_hooks(documents)
    _raise_if_any([problem for document in documents for problem in _envelope_problems(document)])
    bodies = [_as_the_user_wrote_it(document.body) for document in documents]
    namespace = "" if all("namespace" in body["metadata"] for body in bodies) else default_namespace()
    result = Manifests([], [], namespace, warnings)
    problems: list[str] = []
    first_seen: dict[tuple[str, Ref], Document] = {}
    ordinary: list[Document] = []
    valid: list[tuple[Document, Kind, Resource[Any]]] = []
    for document, body in zip(documents, bodies, strict=True):
        group = body["apiVersion"].rpartition("/")[0]
        kind = next((k for k in kinds if k.name == body["kind"] and (k.any_group or k.group == group)), None)
        ref = Ref(body["kind"], body["metadata"].get("namespace", namespace), body["metadata"]["name"])
        first = first_seen.setdefault((kind.group if kind else group, ref), document)
        if first is not document:
            problems.append(f"{document.where()}: {ref} is given twice, first at {first.where()}")
            continue
        if not kind:
            problems += _near_miss_problems(document, group, kinds)
            result.objects.append(body)
            ordinary.append(document)
            continue
        problems += _resource_problems(document, kind, check_specs)
        spec = body.get("spec", {})
        if check_specs:
            parsed, findings = validate(kind.component().declaration, spec)
            for finding in findings:
                text = document.problem(("spec", *finding.path), finding.text)
                (problems if finding.fatal else result.warnings).append(text)
            valid += [(document, kind, Resource(ref, parsed, spec))] if parsed else []
        metadata = {"name": ref.name, "namespace": ref.namespace, **present({"labels": labels_of(body)})}
        result.resources.append({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec})
    if check_specs and len(documents) > 1:
        objects = result.placed_objects()
        for finding in _rivals(objects, result.refs(), kinds):
            text = f"{ordinary[int(finding.path[0])].where()}: {finding.text}"
            (problems if finding.fatal else result.warnings).append(text)
        footprints = [Footprint(document, each.ref, True, [*kind.needs(each)]) for document, kind, each in valid]
        for document, body in zip(ordinary, objects, strict=True):
            footprints.append(Footprint(document, Ref.of(body), False, [*needs_of(body)]))
        problems += collisions(footprints)
    _raise_if_any(problems)
    return result


def _rivals(objects: list[Json], refs: list[Ref], kinds: Sequence[Kind]) -> Iterator[Finding]:
    for kind in kinds:
        if kind.rivals and objects:
            of_its_group = {each.name for each in kinds if each.group == kind.group}
            if resources := [ref for ref in refs if ref.kind in of_its_group]:
                yield from kind.rivals(objects, resources)


def _raise_if_any(problems: list[str]) -> None:
    if problems:
        hidden = len(problems) - MAX_PROBLEMS_SHOWN
        raise InvalidInput("\n".join(problems[:MAX_PROBLEMS_SHOWN] + ([f"and {hidden} more"] if hidden > 0 else [])))


def _envelope_problems(document: Document) -> Iterator[str]:
    body = document.body
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    if "items" in body and not metadata.get("name"):
        yield document.problem(("kind",), "must be List for an object that has items and no name")
        return
    required: list[tuple[str, ...]] = [("apiVersion",), ("kind",), ("metadata", "name")]
    for path in required:
        value = dig(body, *path)
        if not value or not isinstance(value, str):
            text = "must be text (put it in quotes)" if value else "is required"
            if path[-1] == "name" and metadata.get("generateName"):
                text += ": with generateName alone, every run would make another object"
            yield document.problem(path, text)
    for key in metadata.keys() - {*USER_METADATA, *SERVER_METADATA}:
        yield document.problem(("metadata", key), f"unknown field{did_you_mean(key, USER_METADATA)}")
    namespace = metadata.get("namespace")
    if namespace not in (None, "") and not (isinstance(namespace, str) and DNS_LABEL.fullmatch(namespace)):
        yield document.problem(("metadata", "namespace"), "must be text: up to 63 lower-case letters, digits and '-'")
    text_maps: dict[tuple[str, ...], Any] = {("metadata", key): metadata.get(key) for key in ("labels", "annotations")}
    if _holds_text(body):
        text_maps |= {(key,): body.get(key) for key in ("data", "stringData")}
    for path, values in text_maps.items():
        if not isinstance(values, dict | None):
            yield document.problem(path, "must be a mapping")
            continue
        for key, value in (values or {}).items():
            if not isinstance(value, str | None):
                yield document.problem((*path, key), "must be text (put it in quotes)")
            elif value and path == ("data",) and body["kind"] == "Secret" and not _is_base64(value):
                yield document.problem((*path, key), "is not base64; plain text goes under stringData")


def _holds_text(body: Json) -> bool:
    """A Secret's data is decoded for redaction even if its apiVersion is misspelt."""
    return body.get("kind") == "Secret" or (body.get("apiVersion"), body.get("kind")) == ("v1", "ConfigMap")


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode(re.sub("[\r\n]", "", text), validate=True)
    except (binascii.Error, ValueError):
        return False
    return True


def _resource_problems(document: Document, kind: Kind, check_specs: bool) -> Iterator[str]:
    body = document.body
    known = ("apiVersion", "kind", "metadata", "spec", "status")
    for key in body.keys() - set(known):
        yield document.problem((key,), f"unknown field{did_you_mean(key, known)}")
    if not kind.any_group and body["apiVersion"] != kind.api_version:
        yield document.problem(("apiVersion",), f"must be {kind.api_version}")
    name = body["metadata"]["name"]
    # What was begun under a name that cannot work must still be found and deleted.
    if not _OBJECT_NAME.fullmatch(name) or (check_specs and not kind.names.allows(name)):
        yield document.problem(("metadata", "name"), str(kind.names))


def _near_miss_problems(document: Document, group: str, kinds: Sequence[Kind]) -> Iterator[str]:
    """Applied as an ordinary object, a kind that was meant for us would do nothing."""
    name = document.body["kind"]
    if any(kind.group == group and name in kind.neighbours for kind in kinds):
        return
    if why := next((kind.lacking[name] for kind in kinds if kind.group == group and name in kind.lacking), ""):
        yield document.problem(("kind",), f"{name} is not supported: {why}")
        return
    hint = did_you_mean(name, (kind.name for kind in kinds), cutoff=0.9)
    if in_group := [kind.name for kind in kinds if kind.group == group]:
        yield document.problem(("kind",), f"{name} is not supported{hint or '; this group has ' + ', '.join(in_group)}")
    elif meant := next((kind for kind in kinds if kind.name == name), None):
        yield document.problem(("apiVersion",), f"must be {meant.api_version}")
    elif hint:
        yield document.problem(("kind",), f"unknown kind{hint}")


def _as_the_user_wrote_it(given: Json) -> Json:
    """Without what `kubectl get -o yaml` adds, and with a Secret's text folded into `data`."""
    body = {key: value for key, value in given.items() if key != "status"}
    if _holds_text(body):
        for key in body.keys() & {"data", "stringData"}:
            body[key] = {name: value or "" for name, value in (body[key] or {}).items()}
    body = without_nulls(body)
    metadata = {key: value for key, value in body["metadata"].items() if key not in SERVER_METADATA}
    if "annotations" in metadata:
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k not in TOOL_ANNOTATIONS}
    if body["kind"] == "Secret" and "stringData" in body:
        # A key dropped from stringData would stay in the Secret; one dropped from data goes.
        text = body.pop("stringData")
        body = merged(body, {"data": encoded(text)})
    return {**body, "metadata": present(metadata)}
