"""Deleting an instance. What holds its traces stays, unless the user confirms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._core.spec import Section
from ..._engine.actions import Delete
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._engine.record import record_ref
from ..._engine.safety.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from ..._engine.safety.destruction import Destroy
from ..._engine.step import Removal
from ..._kube.api_types import POD, ApiType
from ..._kube.live import Live, unless_forbidden
from ..._kube.ownership import part_of
from ..._kube.workloads import is_terminating
from .. import names
from ..model.adoption import DATA_KINDS
from ..model.existing import (
    cluster_wide_objects,
    cluster_wide_ref,
    owned_among,
    owned_objects,
    storage_apis,
    usual_apis,
)
from ..sidecars.cluster_view import foresee_sidecar


@dataclass(frozen=True)
class Remains:
    """What is left of an instance."""

    existing: Mapping[Ref, Json]
    pod_count: int
    consent: Consent
    # The kinds of storage that this user may not list.
    unlisted_apis: tuple[ApiType, ...] = ()
    # The objects outside the namespace that this user may not read.
    unread_objects: tuple[Ref, ...] = ()


class Teardown(Removal[Remains]):
    kind = names.KIND
    shares_leases = True
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Remains:
        ref = resource.ref
        cluster_wide = cluster_wide_objects(ref, live)
        existing = owned_among(cluster_wide.values(), ref)
        existing |= owned_objects(ref, live, usual_apis(live))

        unlisted_apis = []
        for api in storage_apis(live):
            storage_objects = unless_forbidden(partial(owned_objects, ref, live, [api]))
            if storage_objects is None:
                unlisted_apis.append(api)
            else:
                existing |= storage_objects

        if context.check_mode:
            foresee_sidecar(ref, None, context)
        # Strimzi's pods copy the labels of our Kafka object.
        our_pods = [pod for pod in live.owned(ref, POD).values() if part_of(pod) != names.STORAGE_PART]
        return Remains(
            existing=existing,
            pod_count=len(our_pods),
            consent=Consent.among(context.params, DELETE, ref.handle),
            unlisted_apis=tuple(unlisted_apis),
            unread_objects=tuple(cluster_wide_ref(api, ref) for api, body in cluster_wide.items() if body is None),
        )

    def decide(self, resource: Resource[Section], remains: Remains) -> Plan:
        _refuse_if_the_storage_cannot_be_found(remains)
        kept = _kept_for_their_traces(remains)
        leaving = _in_order_of_deletion(resource.ref, remains, kept)
        actions = [_delete(body, remains.consent) for body in leaving if not is_terminating(body)]

        waiting_for = ""
        still_there = len(leaving) + remains.pod_count
        if still_there and not actions:
            waiting_for = f"{still_there} pods and objects to go"

        notes = []
        if kept:
            listed = ", ".join(str(ref) for ref in kept)
            remedy = f"To delete them too, {remains.consent.how_to_give}"
            notes.append(f"kept, because traces depend on them: {listed}. {remedy}")
        return Plan(actions=actions, waiting_for=waiting_for, warnings=list(_unseen_objects(remains)), notes=notes)


def _refuse_if_the_storage_cannot_be_found(remains: Remains) -> None:
    if remains.unlisted_apis and remains.consent.is_given:
        raise Refusal(
            f"not deleted: {_lacking_right(remains)}, so its storage cannot be found. "
            f"Grant that right, or leave {DELETE} out to delete only the servers"
        )


def _kept_for_their_traces(remains: Remains) -> list[Ref]:
    if remains.consent.is_given:
        return []
    return [ref for ref, body in remains.existing.items() if _holds_data(body)]


def _holds_data(body: Json) -> bool:
    """Whether the object is a provisioned storage, or has the keys that open one."""
    if body["kind"] == "Secret":
        return part_of(body) == names.STORAGE_PART
    return body["kind"] in DATA_KINDS


def _in_order_of_deletion(owner: Ref, remains: Remains, kept: list[Ref]) -> list[Json]:
    """Returns the objects that are not kept, with the record as the last."""
    leaving = {ref: body for ref, body in remains.existing.items() if ref not in kept}
    record = leaving.pop(record_ref(owner), None)
    bodies = list(leaving.values())
    if record:
        bodies.append(record)
    return bodies


def _delete(body: Json, consent: Consent) -> Action:
    if _holds_data(body):
        return Destroy.of_object(body, consent)
    return Delete.of(body)


def _lacking_right(remains: Remains) -> str:
    plurals = sorted({api.plural for api in remains.unlisted_apis})
    return f"this user may not list {', '.join(plurals)}"


def _unseen_objects(remains: Remains) -> Iterator[str]:
    """Yields a warning for whatever may stay because this user cannot see it."""
    if remains.unlisted_apis:
        yield f"{_lacking_right(remains)}; a storage that was provisioned for it stays"
    for ref in remains.unread_objects:
        yield f"this user may not read {ref}; if it exists, it stays"
