"""What the operations that hand an object to another operator have in common."""

from __future__ import annotations

from datetime import datetime
from typing import TypeVar

from .._core.errors import InvalidInput, Refusal
from .._core.kinds import Resource
from .._core.objects import DNS_LABEL, Json, Ref
from .._core.spec import Section
from .._engine.actions import Apply
from .._engine.context import Context
from .._engine.converge import apply_if_needed
from .._engine.options import ADOPT_OPTION, WAIT_OPTIONS
from .._engine.plan import Action
from .._engine.step import Step
from .._kube import connection, drift
from .._kube.api_types import ApiType
from .._kube.client import ApiError
from .._kube.live import Live
from .._kube.ownership import has_same_owner, owned_by

Observation = TypeVar("Observation")
# These operators do not say which generation a status is about, so one from before our write may linger this long.
SETTLING_SECONDS = 20


class PlatformStep(Step[Section, Observation]):
    options = {**connection.OPTIONS, **ADOPT_OPTION, **WAIT_OPTIONS}
    declaration = Section
    poll_seconds = 1.0

    def lease(self, ref: Ref) -> Ref:
        """An object with no namespace has its Lease in kube-system."""
        return super().lease(ref._replace(namespace=ref.namespace or "kube-system"))


def single_resource(kind: str, namespace: str, name: str, params: Json) -> list[Resource[Section]]:
    """Makes the one resource of an operation that has arguments in place of a manifest. They are its spec."""
    for text in (namespace, *name.split(".")):
        if text and not DNS_LABEL.fullmatch(text):
            raise InvalidInput(f"'{text}' must be up to 63 lower-case letters, digits and '-'")
    return [Resource(Ref(kind, namespace, name), Section(), params)]


def require_api(api: ApiType, live: Live, provider: str) -> None:
    if not live.serves(api):
        raise Refusal(f"the cluster does not serve {api.kind}; it needs {provider}")


def is_since_our_write(live: Json, timestamp: str | None) -> bool:
    if not timestamp:
        return False
    return datetime.fromisoformat(timestamp).timestamp() >= drift.applied_at(live)


class Submit(Apply):
    """An apply that the operator's schema and webhooks see first in a dry run, in check mode too."""

    def vet(self, context: Context, live: Live) -> None:
        # An adoption is vetted as if the object were new, which refuses it unless it may be adopted.
        existing = None if self.verb == "adopt" else self.live
        Apply(self.verb, self.target, "", self.wanted, existing).vet(context, live)
        try:
            context.client.apply(drift.stamped(self.wanted), dryRun="All")
        except ApiError as error:
            if error.status != 404:  # its namespace is yet to come
                raise Refusal(f"the cluster would not take {self.target}: {error}") from None


def submission(body: Json, live: Json | None, owner: Ref, reason: str = "") -> list[Action]:
    """Returns the write that makes the object ours and as wanted, or nothing if it is so already."""
    wanted = owned_by(body, owner, "")
    if live and not has_same_owner(live, wanted):
        return [Submit("adopt", str(Ref.of(wanted)), reason, wanted, live)]
    change = apply_if_needed(wanted, live)
    if not change:
        return []
    return [Submit(change.verb, change.target, reason or change.reason, wanted, live)]
