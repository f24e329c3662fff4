"""Deleting an instance. What holds its traces stays, unless the user confirms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from .._core.errors import Refusal
from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._core.spec import Section
from .._engine.actions import Delete
from .._engine.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.context import Context
from .._engine.destruction import Destroy
from .._engine.plan import Action, Plan
from .._engine.record import record_ref
from .._engine.step import Removal
from .._kube.api_types import POD, ApiType
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import part_of
from .._kube.workloads import is_terminating
from . import holdings, names
from .adoption import DATA_KINDS
from .sidecars import foresee


@dataclass(frozen=True)
class Remains:
    existing: Mapping[Ref, Json]
    pods: int
    consent: Consent
    # The kinds of storage that this user may not list, and the objects outside the namespace that they may not read.
    unlisted: tuple[ApiType, ...] = ()
    unread: tuple[Ref, ...] = ()


class Teardown(Removal[Remains]):
    kind = names.KIND
    runs_fleets = True
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Remains:
        ref = resource.ref
        outside = holdings.outside_the_namespace(ref, live)
        existing = holdings.ours_among([*outside.values()], ref)
        existing |= holdings.owned(ref, live, holdings.usual_apis(live))
        stores = {api: unless_forbidden(partial(holdings.owned, ref, live, [api])) for api in holdings.data_apis(live)}
        for found in stores.values():
            existing |= found or {}
        if context.check_mode:
            foresee(ref, None, context)
        return Remains(
            existing=existing,
            # Strimzi's pods copy the labels of our Kafka object.
            pods=sum(part_of(pod) != names.STORAGE for pod in live.owned(ref, POD).values()),
            consent=Consent.among(context.params, DELETE, ref.handle),
            unlisted=tuple(api for api, found in stores.items() if found is None),
            unread=tuple(holdings.outside_ref(api, ref) for api, body in outside.items() if body is None),
        )

    def decide(self, resource: Resource[Section], seen: Remains) -> Plan:
        if seen.unlisted and seen.consent.is_given:
            raise Refusal(
                f"not deleted: {_lacking_right(seen)}, so its storage cannot be found. "
                f"Grant that right, or leave {DELETE} out to delete only the servers"
            )
        kept = [] if seen.consent.is_given else [ref for ref, body in seen.existing.items() if _holds_data(body)]
        leaving = sorted((ref for ref in seen.existing if ref not in kept), key=record_ref(resource.ref).__eq__)
        bodies = [seen.existing[ref] for ref in leaving]
        actions = [_deletion(body, seen.consent) for body in bodies if not is_terminating(body)]
        left = len(leaving) + seen.pods
        remedy = f"To delete them too, {seen.consent.how_to_give}"
        return Plan(
            actions=actions,
            waiting_for=f"{left} pods and objects to go" if left and not actions else "",
            warnings=list(_blind_spots(seen)),
            notes=[f"kept, because traces depend on them: {', '.join(map(str, kept))}. {remedy}"] if kept else [],
        )


def _holds_data(body: Json) -> bool:
    """A provisioned storage, or the keys that open it."""
    return body["kind"] in DATA_KINDS or (body["kind"] == "Secret" and part_of(body) == names.STORAGE)


def _deletion(body: Json, consent: Consent) -> Action:
    return Destroy.of_object(body, consent) if _holds_data(body) else Delete.of(body)


def _lacking_right(seen: Remains) -> str:
    return f"this user may not list {', '.join(sorted({api.plural for api in seen.unlisted}))}"


def _blind_spots(seen: Remains) -> Iterator[str]:
    if seen.unlisted:
        yield f"{_lacking_right(seen)}; a storage that was provisioned for it stays"
    for ref in seen.unread:
        yield f"this user may not read {ref}; if it exists, it stays"
