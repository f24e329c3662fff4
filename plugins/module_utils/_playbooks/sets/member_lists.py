"""Where a set's members are noted: in one ConfigMap for each namespace in which it has any.

So whoever has rights in a namespace can see every set that has a member there.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, group_of, labels_of, merged
from ..._engine.actions import rights_on
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.api_types import CONFIG_MAP
from ..._kube.client import Client
from ..._kube.live import unless_forbidden
from ..._kube.rights import Right

FORMAT = 1
SET_LABEL = "daytwo.io/set"
# For the members that belong to no namespace.
_HOME_OF_THE_REST = "kube-system"


@dataclass(frozen=True, order=True)
class Member:
    """An object is the same member in every version of its API."""

    ref: Ref
    group: str
    api_version: str = field(compare=False)

    @classmethod
    def of(cls, body: Json) -> Member:
        return cls(Ref.of(body), group_of(body["apiVersion"]), body["apiVersion"])

    @property
    def home(self) -> str:
        """The namespace in which it is noted."""
        return self.ref.namespace or _HOME_OF_THE_REST

    def as_body(self) -> Json:
        metadata = {"name": self.ref.name}
        if self.ref.namespace:
            metadata["namespace"] = self.ref.namespace
        return {"apiVersion": self.api_version, "kind": self.ref.kind, "metadata": metadata}


@dataclass(frozen=True)
class MemberList:
    """The members of one set in one namespace."""

    set_name: str
    namespace: str
    members: frozenset[Member] = frozenset()
    live: Json | None = None

    @classmethod
    def read(cls, live: Json) -> MemberList:
        try:
            stored_format = json.loads(live["data"]["format"])
            if stored_format != FORMAT:
                raise Refusal(
                    f"{Ref.of(live)} has format {stored_format}, from a newer release; upgrade this collection"
                )
            members = frozenset(Member.of(body) for body in json.loads(live["data"]["members"]))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Refusal(f"{Ref.of(live)} is damaged; delete it, and apply its set without prune") from None
        namespace = Ref.of(live).namespace
        # Whoever may write in one namespace must not be able to have something pruned in another.
        at_home = frozenset(member for member in members if member.home == namespace)
        return cls(labels_of(live)[SET_LABEL], namespace, at_home, live)

    def changed_to(self, members: Iterable[Member]) -> list[Action]:
        """Returns the write that leaves it with these members, or nothing if it has them."""
        wanted = frozenset(members)
        if wanted == self.members:
            return []
        target = f"the members of the set {self.set_name} in {self.namespace}"
        return [_StoreMembers("store", target, "", self, wanted)]


def stored_lists(namespaces: Iterable[str], client: Client) -> list[Json]:
    """Finds the lists of all sets: of the whole cluster, or if that is forbidden, of these namespaces.

    Read only those that matter, so that another team's damaged list stops no run.
    """
    bodies = unless_forbidden(lambda: client.items(CONFIG_MAP, labelSelector=SET_LABEL))
    if bodies is None:
        bodies = []
        for namespace in sorted(set(namespaces)):
            bodies += _in_one_namespace(namespace, client)
    return [body for body in bodies if _is_a_list(body)]


def _in_one_namespace(namespace: str, client: Client) -> list[Json]:
    return unless_forbidden(lambda: client.items(CONFIG_MAP, namespace, labelSelector=SET_LABEL)) or []


def _name_for(set_name: str) -> str:
    return f"daytwo-set-{set_name}"


def _is_a_list(body: Json) -> bool:
    return bool(body["metadata"]["name"] == _name_for(labels_of(body).get(SET_LABEL, "")))


@dataclass(frozen=True)
class _StoreMembers(Action):
    """It fails if another run has written the list since it was read."""

    as_read: MemberList
    members: frozenset[Member]

    def _config_map(self) -> Json:
        set_name = self.as_read.set_name
        data = {"format": str(FORMAT), "members": json.dumps([each.as_body() for each in sorted(self.members)])}
        return CONFIG_MAP.build(self.as_read.namespace, _name_for(set_name), {SET_LABEL: set_name}, data=data)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self._config_map(), "list create patch delete", client)

    def perform(self, context: Context) -> None:
        live = self.as_read.live
        wanted = self._config_map()
        if not live:
            if not context.client.create(wanted):
                raise Refusal(f"{Ref.of(wanted)} exists already. If another run has just made it, run this one again")
        elif self.members:
            as_seen = {"metadata": {"resourceVersion": live["metadata"]["resourceVersion"]}}
            context.client.patch(live, merged({"data": wanted["data"]}, as_seen))
        else:
            context.client.delete(live, precondition="resourceVersion")
