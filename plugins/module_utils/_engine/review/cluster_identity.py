"""How a saved plan names its cluster."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.objects import Json, uid_of
from ..._kube.api_types import NAMESPACE
from ..._kube.live import unless_forbidden
from ..context import Context


@dataclass(frozen=True)
class ClusterIdentity:
    server: str
    context: str
    # The digest of the uid of kube-system, which lasts as long as the cluster. Empty if that may not be read.
    id: str
    # The uid itself. It is never stored, since it keys the digest of a plan's input.
    uid: str = field(default="", repr=False)

    @classmethod
    def of(cls, context: Context) -> ClusterIdentity:
        namespace = unless_forbidden(lambda: context.client.get(NAMESPACE, "", "kube-system"))
        uid = uid_of(namespace or {})
        cluster_id = hashlib.sha256(uid.encode()).hexdigest()[:16] if uid else ""
        address = context.connection.address()
        return cls(address.server, address.context, cluster_id, uid)

    @classmethod
    def read(cls, stored: Json) -> ClusterIdentity:
        return cls(stored["server"], stored["context"], stored["id"])

    def as_json(self) -> Json:
        return {"server": self.server, "context": self.context, "id": self.id}

    def require_to_be(self, actual: ClusterIdentity) -> None:
        """Refuses another cluster. Its address counts only where the id is unknown, since tunnels share one."""
        if self.id and not actual.id:
            raise Refusal(
                "this user may not get the namespace kube-system, by which the plan names its cluster. "
                "Give the user that right, or make the plan as this user"
            )
        is_the_same = self.id == actual.id if self.id else self.server == actual.server
        if not is_the_same:
            raise Refusal(f"the plan was made for another cluster: {self}. This run is for {actual}")

    def __str__(self) -> str:
        details = [f"context {self.context}" if self.context else "", f"id {self.id}" if self.id else ""]
        if not any(details):
            return self.server
        return f"{self.server} ({', '.join(filter(None, details))})"
