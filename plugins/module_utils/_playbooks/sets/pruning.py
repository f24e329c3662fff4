"""Pruning: the run goes on as `delete` would, with the members that have left the set for its manifests."""

from __future__ import annotations

import contextlib

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._core.resources import Manifests
from ..._engine.context import Context, Operation
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.plan import Outcome, module_result
from ..._engine.record import Record, record_ref
from ..._kinds import KINDS
from ..._kube import drift
from ..._kube.api_types import SECRET, ApiType
from ..._kube.client import Client
from ..._kube.ownership import has_same_owner
from ..._kube.workloads import is_terminating
from .. import parts, runs
from ..data_holders import NEVER_DELETED
from ..operators_hold import is_held_by_the_operator
from ..ordinary_objects import OrdinaryObjects
from .member_lists import Member, MemberList, stored_lists
from .membership import SET_OPTION, Membership, carry_out

_NOTHING_TO_PRUNE: Json = {"changed": False, "ready": True, "pruned": [], "parts_to_delete": []}


class StartPrune(Operation):
    options = {**MANIFEST_OPTIONS, **SET_OPTION}
    is_step = True

    def run(self, context: Context) -> Json:
        if why_not := _why_the_run_is_not_through(context):
            context.warnings.append(f"nothing is pruned, since {why_not}")
            return dict(_NOTHING_TO_PRUNE)
        membership = Membership(context)
        if not membership.leaving:
            return dict(_NOTHING_TO_PRUNE)

        spared = _in_other_hands(membership, context.client)
        outcome = _let_go_of(spared, membership, context)
        pruned = [member for member in membership.leaving if member not in spared]
        manifests = _as_last_applied(pruned, context)
        runs.go_on_with(manifests, context)
        to_delete = [*parts.needed(parts.TO_DELETE, manifests), parts.LEAVE_SETS] if pruned else []
        return {
            **module_result([outcome] if outcome.actions else [], context),
            "ready": False,
            "pruned": [Ref.of(body)._asdict() for body in [*manifests.resources, *manifests.objects]],
            "parts_to_delete": to_delete,
        }


def _why_the_run_is_not_through(context: Context) -> str:
    """What has left the set may be all that works until its successor does."""
    if context.memory.get("errors"):
        return "the run has failed"
    waiting = [name for name, summary in context.memory.get("summaries", {}).items() if not summary["ready"]]
    if waiting and not context.check_mode:
        return f"{waiting[0]} is not ready yet; run again once it is"
    return ""


def _in_other_hands(membership: Membership, client: Client) -> dict[Member, str]:
    """Says of each member that only leaves the set, and is not deleted, why that is."""
    reasons = {}
    for member in membership.leaving:
        if member in membership.shared:
            reasons[member] = f"it is in the set {membership.shared[member]} too"
        elif _is_a_resource(member) and is_held_by_the_operator(member.as_body(), client):
            reasons[member] = "the operator holds it"
    return reasons


def _let_go_of(spared: dict[Member, str], membership: Membership, context: Context) -> Outcome:
    outcome = Outcome(Ref("ManifestSet", "", membership.name), membership.changes(membership.noted - spared.keys()))
    for member, reason in spared.items():
        outcome.notes.append(f"{member.ref} is not pruned, since {reason}")
        context.say(outcome.notes[-1])
    carry_out(outcome, context)
    return outcome


def _is_a_resource(member: Member) -> bool:
    return any((kind.name, kind.group) == (member.ref.kind, member.group) for kind in KINDS)


def _as_last_applied(members: list[Member], context: Context) -> Manifests:
    """Rebuilds the members' manifests, so that the guards of `delete` see what they would with the files."""
    resources = [_resource(member, context.client) for member in members if _is_a_resource(member)]
    objects = [_ordinary_object(member, context.client) for member in members if not _is_a_resource(member)]
    return Manifests(resources, objects, context.manifests.default_namespace, [])


def _resource(member: Member, client: Client) -> Json:
    ref = record_ref(member.ref)
    secret = client.get(SECRET, ref.namespace, ref.name)
    record = Record.among({ref: secret} if secret else {}, member.ref)
    return {**member.as_body(), "spec": record.spec}


def _ordinary_object(member: Member, client: Client) -> Json:
    api = _served_type(member, client)
    if not api:  # its kind is gone, and all objects with it
        return member.as_body()
    body = {**member.as_body(), "apiVersion": api.api_version}
    live = client.get(api, member.ref.namespace, member.ref.name)
    return drift.our_view(live, body) if live else body


def _served_type(member: Member, client: Client) -> ApiType | None:
    """The version under which it has joined the set may have been withdrawn since."""
    with contextlib.suppress(Refusal):
        return client.type_of(member.as_body())
    for api_version in client.versions_of(member.group):
        if api := client.served(api_version).get(member.ref.kind):
            return api
    return None


class LeaveSets(Operation):
    """After a deletion, takes what is gone out of its sets, so that a later object of that name is not pruned."""

    options = MANIFEST_OPTIONS
    is_step = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        objects = OrdinaryObjects(context)
        homes = {Member.of(body).home for body in [*context.manifests.resources, *context.manifests.placed_objects()]}
        stored = [] if context.check_mode else stored_lists(homes, context.client)
        lists = [MemberList.read(body) for body in stored if Ref.of(body).namespace in homes]
        if not lists:
            return module_result([], context)
        done = {*_deleted_resources(context), *_objects_with_nothing_left_to_do(objects)}
        outcomes = []
        for each in lists:
            if actions := each.changed_to(each.members - done):
                outcomes.append(Outcome(Ref("ManifestSet", "", each.set_name), actions))
                carry_out(outcomes[-1], context)
        return module_result(outcomes, context)


def _deleted_resources(context: Context) -> list[Member]:
    summaries = context.memory.get("summaries", {})
    members = [Member.of(body) for body in context.manifests.resources]
    return [member for member in members if summaries.get(str(member.ref), {}).get("ready")]


def _objects_with_nothing_left_to_do(objects: OrdinaryObjects) -> list[Member]:
    """One that is kept until its deletion is confirmed stays a member, so that a later run can prune it."""
    members = []
    for body in objects.given:
        if not objects.is_served(body):
            members.append(Member.of(body))
            continue
        wanted = objects.placed(body)
        existing = objects.existing(wanted)
        is_gone = not existing or is_terminating(existing)
        if is_gone or body["kind"] in NEVER_DELETED or not has_same_owner(existing or {}, wanted):
            members.append(Member.of(wanted))
    return members
