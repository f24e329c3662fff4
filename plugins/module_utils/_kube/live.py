"""One look at the cluster. Each kind is listed once, however many resources and steps ask."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar, cast

from .._core.objects import Json, Ref, group_of, labels_of, merged, without_nulls
from .api_types import KNOWN, SECRET, ApiType
from .client import ApiError, Client
from .ownership import KIND_LABEL, name_label, owner_labels, owner_of

T = TypeVar("T")


class Live:
    def __init__(
        self,
        client: Client,
        namespaces: Iterable[str],
        given: Sequence[Json] = (),
        foreseen: Sequence[Json] = (),
        sole_resource: Ref | None = None,
    ) -> None:
        """In check mode, `given` has the user's objects, and `foreseen` the patches to our records so far.

        If the look is for a `sole_resource`, its objects are listed without those of its neighbours.
        """
        self.sole_resource = sole_resource
        self.client = client
        # Nothing that it answers was read before this.
        self.started = time.monotonic()
        self._many_namespaces = len(set(namespaces)) > 1
        self._given = {Ref.of(body): body for body in given}
        self._foreseen = foreseen
        self._answers: dict[Hashable, Any] = {}
        # Is called when `given` finds no Secret. It returns a stand-in, or raises to have the Secret waited for.
        self.when_a_secret_is_missing: Callable[[Ref], Json | None] | None = None

    def once(self, question: Hashable, read: Callable[[], T]) -> T:
        """Calls `read` the first time that a question is asked, and gives the same answer after that."""
        if question not in self._answers:
            self._answers[question] = read()
        return cast(T, self._answers[question])

    def items(self, api: ApiType, namespace: str = "", selector: str = "", metadata_only: bool = False) -> list[Json]:
        """Lists objects. If the run has several namespaces, one listing of the cluster answers for all of them."""

        def list_in(scope: str) -> list[Json]:
            selectors = {"labelSelector": selector} if selector else {}
            bodies = self.client.items(api, scope, metadata_only=metadata_only, **selectors)
            if api == SECRET and self._foreseen and not metadata_only:
                return _patched(bodies, self._foreseen, scope, selector)
            return bodies

        def list_everywhere() -> dict[str, list[Json]] | None:
            bodies = unless_forbidden(lambda: list_in(""))
            return None if bodies is None else _grouped(bodies, lambda body: Ref.of(body).namespace)

        if namespace and self._many_namespaces:
            by_namespace = self.once(("everywhere", api, selector, metadata_only), list_everywhere)
            if by_namespace is not None:
                return by_namespace[namespace]
        return self.once(("items", api, namespace, selector, metadata_only), lambda: list_in(namespace))

    def items_with_given(self, api: ApiType, namespace: str = "") -> list[Json]:
        """Lists users' objects, with those that check mode has not applied. A kind that is not served has no others."""
        is_served = (api.api_version, api.kind) in KNOWN or self.serves(api)
        bodies = list(self.items(api, namespace)) if is_served else []
        for ref, body in self._given.items():
            is_of_kind = ref.kind == api.kind and group_of(body["apiVersion"]) == group_of(api.api_version)
            if is_of_kind and namespace in ("", ref.namespace):
                bodies.append(body)
        return list({Ref.of(body): body for body in bodies}.values())

    def of_kind(self, api: ApiType, namespace: str, owner_kind: str) -> list[Json]:
        """The objects that belong to any resource of one kind."""
        return self.items(api, namespace, f"{KIND_LABEL}={owner_kind}")

    def owned(self, owner: Ref, *apis: ApiType) -> dict[Ref, Json]:
        """The objects of these kinds that belong to one resource."""
        owned = {}
        for api in apis:
            for body in self._objects_of(owner, api):
                owned[Ref.of(body)] = body
        return owned

    def _objects_of(self, owner: Ref, api: ApiType) -> list[Json]:
        if owner == self.sole_resource:
            selector = ",".join(f"{label}={value}" for label, value in owner_labels(owner).items())
            return self.items(api, owner.namespace, selector)
        return self._by_owner(api, owner.namespace, owner.kind)[name_label(owner.name)]

    def _by_owner(self, api: ApiType, namespace: str, owner_kind: str) -> dict[str, list[Json]]:
        bodies = self.of_kind(api, namespace, owner_kind)
        question = ("owned", api, namespace, owner_kind)
        return self.once(question, lambda: _grouped(bodies, lambda body: owner_of(body).name or ""))

    def serves(self, api: ApiType) -> bool:
        """Whether the cluster has this kind. Each look asks anew, since a cluster may gain one while a step waits."""
        version = api.api_version
        return api.kind in self.once(("served", version), lambda: self.client.served(version, fresh=True))

    def owned_if_served(self, owner: Ref, *apis: ApiType) -> dict[Ref, Json]:
        served = [api for api in apis if self.serves(api)]
        return self.owned(owner, *served)

    def get(self, api: ApiType, namespace: str, name: str) -> Json | None:
        return self.once(("get", api, namespace, name), lambda: self.client.get(api, namespace, name))

    def given(self, api: ApiType, namespace: str, name: str, *, awaited: bool = True) -> Json | None:
        """Gets a user's object. In check mode it comes from the manifests, since it is not in the cluster yet."""
        body = self.about_to_be_applied(api, namespace, name) or self.get(api, namespace, name)
        if body is None and api == SECRET and awaited and self.when_a_secret_is_missing:
            return self.when_a_secret_is_missing(Ref(api.kind, namespace, name))
        return body

    def about_to_be_applied(self, api: ApiType, namespace: str, name: str) -> Json | None:
        """In check mode, the ordinary object that a real run would have applied by now."""
        return self._given.get(Ref(api.kind, namespace, name))

    def get_if_name_is_taken(self, api: ApiType, namespace: str, name: str) -> Json | None:
        """Gets an object whose name is probably free, whoever owns it. One listing answers for all such names."""

        def list_names() -> set[str]:
            return {body["metadata"]["name"] for body in self.items(api, namespace, metadata_only=True)}

        taken = self.once(("names", api, namespace), lambda: unless_forbidden(list_names))
        if taken is not None and name not in taken:
            return None
        return self.get(api, namespace, name)


def unless_forbidden(read: Callable[[], T]) -> T | None:
    """Reads, or gives None if that is forbidden. It is for what a user with rights in one namespace can do without."""
    try:
        return read()
    except ApiError as error:
        if error.status != 403:
            raise
        return None


def _patched(listed: list[Json], patches: Sequence[Json], namespace: str, selector: str) -> list[Json]:
    """A listing as it would be after those of the patches that fit its namespace and selector."""
    required_labels = {label for label in selector.split(",") if label}
    by_ref = {Ref.of(body): body for body in listed}
    for patch in patches:
        ref = Ref.of(patch)
        labels = {f"{key}={value}" for key, value in labels_of(patch).items()}
        if namespace in ("", ref.namespace) and required_labels <= labels:
            by_ref[ref] = without_nulls(merged(by_ref.get(ref, {}), patch))
    return list(by_ref.values())


def _grouped(bodies: Iterable[Json], key: Callable[[Json], str]) -> dict[str, list[Json]]:
    """Groups objects by a key. A key that none of them has gives an empty list."""
    groups = defaultdict(list)
    for body in bodies:
        groups[key(body)].append(body)
    return groups
