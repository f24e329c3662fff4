"""Which manifests belong to a set, which have left it, and what must hold before anything is pruned."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ..._core.errors import InvalidInput, Refusal
from ..._core.files.gaps import Gaps
from ..._core.objects import DNS_LABEL, Json, Ref
from ..._engine.context import Context, Operation
from ..._engine.namespaces import creation_of
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.plan import Action, Outcome, module_result
from ..._engine.review.binding import require_shown
from ..._engine.safety.consent import CHANGE, Consent
from ..ordinary_objects import OrdinaryObjects
from .member_lists import Member, MemberList, lists_in

SET_OPTION: Json = {"manifest_set": {"type": "str"}}
_MOST_NAMES = 3


class Membership:
    """One set as the cluster has it, beside the manifests that the run was given."""

    def __init__(self, context: Context) -> None:
        self.name: str = context.params["manifest_set"]
        self.given = members_among_manifests(context)
        homes = {member.home for member in self.given}
        all_lists = lists_in([*homes, context.default_namespace()], context.client)
        self.lists = {each.namespace: each for each in all_lists if each.set_name == self.name}
        self.noted = {member for each in self.lists.values() for member in each.members}
        # By member, the name of another set that has it too.
        self.shared = {
            member: each.set_name for each in all_lists if each.set_name != self.name for member in each.members
        }

    @property
    def leaving(self) -> list[Member]:
        return sorted(self.noted - self.given)

    def changes(self, members: Iterable[Member]) -> list[Action]:
        """Returns the writes that leave the set with these members."""
        by_home = defaultdict(list)
        for member in members:
            by_home[member.home].append(member)
        actions = []
        for namespace in sorted({*by_home, *self.lists}):
            actions += self.lists.get(namespace, MemberList(self.name, namespace)).changed_to(by_home[namespace])
        return actions


def members_among_manifests(context: Context) -> set[Member]:
    objects = OrdinaryObjects(context)
    placed = [objects.placed(body) for body in objects.given if objects.is_known(body)]
    return {Member.of(body) for body in [*context.manifests.resources, *placed]}


def check_before_the_run(context: Context) -> bool:
    """Refuses a set that cannot be meant, or pruning by input that may be incomplete. False if there is no set."""
    name = context.params["manifest_set"]
    if not name:
        if context.params["prune"]:
            raise InvalidInput("prune: it deletes what has left a set, so name one with -e manifest_set=NAME")
        return False
    if not DNS_LABEL.fullmatch(name):
        raise InvalidInput(f"manifest_set: '{name}' must be up to 63 lower-case letters, digits and '-'")
    membership = Membership(context)
    _refuse_somebody_elses_name(membership, context)
    if context.params["prune"]:
        _refuse_to_prune_by_incomplete_input(membership, context.gaps)
    if not context.check_mode:
        writes = membership.changes(membership.noted | membership.given)
        context.rights.require(right for action in writes for right in action.rights(context.client))
    return True


def _refuse_somebody_elses_name(membership: Membership, context: Context) -> None:
    """Two teams may pick one name, and a run may get the wrong folder or namespace. Either has no member in common."""
    noted = {member for member in membership.noted if member.ref.namespace} or membership.noted
    if not noted or not noted.isdisjoint(membership.given):
        return
    consent = Consent.among(context.params, CHANGE, f"ManifestSet/{membership.name}")
    consent.require(
        f"the set {membership.name} has {_first_few(sorted(noted))}, and these manifests have none of that. "
        "If they are another set, give it another name; if not, check manifests and target_namespace"
    )


def _refuse_to_prune_by_incomplete_input(membership: Membership, gaps: Gaps) -> None:
    leaving = membership.leaving
    if not leaving:
        return
    if not membership.given:
        raise Refusal("nothing is pruned, since the manifests hold nothing to apply. To remove all, run delete")
    if gaps.empty:
        raise Refusal(
            f"nothing is pruned, since {gaps.empty[0]} has no object, and may be meant to hold {_first_few(leaving)}. "
            "Fill it, or take it away"
        )
    if found := gaps.skipped_file_naming([member.ref for member in leaving]):
        file, ref = found
        raise Refusal(
            f"nothing is pruned, since {ref} may only have moved: {file} names it, and is not read. "
            "Add that file to manifests, or take it away"
        )


def _first_few(members: list[Member]) -> str:
    named = ", ".join(str(member.ref) for member in members[:_MOST_NAMES])
    return f"{named} and {len(members) - _MOST_NAMES} more" if len(members) > _MOST_NAMES else named


class JoinSet(Operation):
    """Notes the manifests as members. Those that have left stay members until they are pruned."""

    options = {**MANIFEST_OPTIONS, **SET_OPTION}
    is_step = True

    def run(self, context: Context) -> Json:
        membership = Membership(context)
        outcome = Outcome(Ref("ManifestSet", "", membership.name))
        new_homes = {member.home for member in membership.given} - membership.lists.keys()
        live = context.look([])
        for namespace in sorted(new_homes):
            outcome.actions += creation_of(namespace, context, live)
        outcome.actions += membership.changes(membership.noted | membership.given)
        carry_out(outcome, context)
        return module_result([outcome] if outcome.actions else [], context)


def carry_out(outcome: Outcome, context: Context) -> None:
    require_shown(outcome.ref, outcome.actions, context)
    for action in outcome.actions:
        if not context.check_mode:
            action.perform(context)
        context.say(f"would {action}" if context.check_mode else str(action))
