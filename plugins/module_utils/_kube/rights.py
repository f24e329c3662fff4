"""Asking the API server whether a write would be allowed, before the first one is made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .._core.errors import Refusal
from .._core.objects import group_of
from .api_types import ApiType
from .client import Client

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"


class Right(NamedTuple):
    verb: str
    group: str
    resource: str
    namespace: str = ""
    name: str = ""

    def __str__(self) -> str:
        resource = f"{self.resource}.{self.group}" if self.group else self.resource
        place = f"in the namespace {self.namespace}" if self.namespace else "in the cluster"
        return f"{self.verb} {resource} {place}"


def rights(verbs: str, api: ApiType, namespace: str, name: str = "", subresource: str = "") -> list[Right]:
    """One right for each of the verbs, which are given as in "create patch"."""
    resource = f"{api.plural}/{subresource}" if subresource else api.plural
    if not api.namespaced:
        namespace = ""
    return [Right(verb, group_of(api.api_version), resource, namespace, name) for verb in verbs.split()]


def to_apply(namespace: str, *apis: ApiType) -> list[Right]:
    """The rights that it takes to apply objects of these kinds that do not exist yet."""
    return [right for api in apis for right in rights("create patch", api, namespace)]


class Rights:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._answers: dict[Right, bool] = {}

    def require(self, needed: Iterable[Right]) -> None:
        missing = sorted({str(right) for right in needed if not self.holds(right)})
        if missing:
            raise Refusal(f"this user lacks the permission to {', and to '.join(missing)}")

    def holds(self, right: Right) -> bool:
        """Whether the user has this right. The widest question goes first, since its answer serves the most."""
        everything = Right("*", "*", "*")
        in_any_namespace = right._replace(namespace="", name="")
        under_any_name = right._replace(name="")
        return any(self._ask(question) for question in (everything, in_any_namespace, under_any_name, right))

    def _ask(self, right: Right) -> bool:
        if right not in self._answers:
            resource, _slash, subresource = right.resource.partition("/")
            question = {"resourceAttributes": {**right._asdict(), "resource": resource, "subresource": subresource}}
            review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": question}
            self._answers[right] = self._client.json("POST", _REVIEWS, review)["status"]["allowed"]
        return self._answers[right]
