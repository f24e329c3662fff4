"""One look at the cluster. Each kind is listed once, however many resources and steps ask."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar, cast

from .._core.objects import Json, Ref, labels_of, merged, without_nulls
from .api_types import SECRET, ApiType
from .client import ApiError, Client
from .ownership import KIND_LABEL, name_label, owner_of

T = TypeVar("T")


class Live:
    def __init__(
        self, client: Client, namespaces: Iterable[str], given: Sequence[Json] = (), foreseen: Sequence[Json] = ()
    ) -> None:
        """`given` and `foreseen` are for check mode: the users' objects, and the patches to our records so far."""
        self.client = client
        # Nothing that it answers was read before this.
        self.started = time.monotonic()
        self._many_namespaces = len(set(namespaces)) > 1
        self._given = {Ref.of(body): body for body in given}
        self._foreseen = foreseen
        self._answers: dict[Hashable, Any] = {}
        # Gives what `given` answers in its place, or raises to have it waited for.
        self.when_a_secret_is_missing: Callable[[Ref], Json | None] | None = None

    def once(self, question: Hashable, read: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = read()
        return cast(T, self._answers[question])

    def items(self, api: ApiType, namespace: str = "", selector: str = "", metadata_only: bool = False) -> list[Json]:
        def read(scope: str) -> list[Json]:
            selectors = {"labelSelector": selector} if selector else {}
            found = self.client.items(api, scope, metadata_only=metadata_only, **selectors)
            is_patched = api == SECRET and self._foreseen and not metadata_only
            return _patched(found, self._foreseen, scope, selector) if is_patched else found

        def everywhere() -> dict[str, list[Json]] | None:
            found = unless_forbidden(lambda: read(""))
            return None if found is None else _grouped(found, lambda body: Ref.of(body).namespace)

        if namespace and self._many_namespaces:
            by_namespace = self.once(("everywhere", api, selector, metadata_only), everywhere)
            if by_namespace is not None:
                return by_namespace[namespace]
        return self.once(("items", api, namespace, selector, metadata_only), lambda: read(namespace))

    def of_kind(self, api: ApiType, namespace: str, owner_kind: str) -> list[Json]:
        return self.items(api, namespace, f"{KIND_LABEL}={owner_kind}")

    def owned(self, owner: Ref, *apis: ApiType) -> dict[Ref, Json]:
        def by_owner(api: ApiType) -> dict[str, list[Json]]:
            bodies = self.of_kind(api, owner.namespace, owner.kind)
            key = ("owned", api, owner.namespace, owner.kind)
            return self.once(key, lambda: _grouped(bodies, lambda body: owner_of(body)[1] or ""))

        return {Ref.of(body): body for api in apis for body in by_owner(api)[name_label(owner.name)]}

    def serves(self, api: ApiType) -> bool:
        """For kinds that a cluster may lack, or gain while a step waits."""
        version = api.api_version
        return api.kind in self.once(("served", version), lambda: self.client.served(version, fresh=True))

    def owned_if_served(self, owner: Ref, *apis: ApiType) -> dict[Ref, Json]:
        return self.owned(owner, *filter(self.serves, apis))

    def get(self, api: ApiType, namespace: str, name: str) -> Json | None:
        return self.once(("get", api, namespace, name), lambda: self.client.get(api, namespace, name))

    def given(self, api: ApiType, namespace: str, name: str, *, awaited: bool = True) -> Json | None:
        """A user's object as the manifests have it, which in check mode is not in the cluster yet."""
        found = self.about_to_be_applied(api, namespace, name) or self.get(api, namespace, name)
        if found is None and api == SECRET and awaited and self.when_a_secret_is_missing:
            return self.when_a_secret_is_missing(Ref(api.kind, namespace, name))
        return found

    def about_to_be_applied(self, api: ApiType, namespace: str, name: str) -> Json | None:
        """In check mode, the ordinary object that a real run would have applied by now."""
        return self._given.get(Ref(api.kind, namespace, name))

    def anyones(self, api: ApiType, namespace: str, name: str) -> Json | None:
        """Like `get`, for names that are probably free: one listing answers for all of them."""

        def names() -> set[str]:
            return {body["metadata"]["name"] for body in self.items(api, namespace, metadata_only=True)}

        taken = self.once(("names", api, namespace), lambda: unless_forbidden(names))
        return self.get(api, namespace, name) if taken is None or name in taken else None


def unless_forbidden(read: Callable[[], T]) -> T | None:
    """For reads that a user with rights in one namespace can do without."""
    try:
        return read()
    except ApiError as error:
        if error.status != 403:
            raise
        return None


def _patched(listed: list[Json], patches: Sequence[Json], namespace: str, selector: str) -> list[Json]:
    by_ref = {Ref.of(body): body for body in listed}
    for patch in patches:
        ref, labels = Ref.of(patch), {f"{key}={value}" for key, value in labels_of(patch).items()}
        if namespace in ("", ref.namespace) and set(filter(None, selector.split(","))) <= labels:
            by_ref[ref] = without_nulls(merged(by_ref.get(ref, {}), patch))
    return list(by_ref.values())


def _grouped(bodies: Iterable[Json], key: Callable[[Json], str]) -> dict[str, list[Json]]:
    groups = defaultdict(list)
    for body in bodies:
        groups[key(body)].append(body)
    return groups
