"""Which manifests belong to a set, which have left it, and what must hold before anything is pruned."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable

from ..._core.errors import InvalidInput, Refusal, first_few
from ..._core.files.gaps import Gaps
from ..._core.objects import DNS_LABEL, Json, Ref, labels_of
from ..._engine.context import Context, Operation
from ..._engine.namespaces import creation_of
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.plan import Action, Outcome, module_result
from ..._engine.review.binding import require_shown
from ..._engine.safety.consent import CHANGE, Consent
from ..ordinary_objects import OrdinaryObjects
from .member_lists import SET_LABEL, Member, MemberList, stored_lists

SET_OPTION: Json = {"manifest_set": {"type": "str"}}


class Membership:
    """One set as the cluster has it, beside the manifests that the run was given."""

    def __init__(self, context: Context) -> None:
        self.name: str = context.params["manifest_set"]
        self.given = members_among_manifests(context)
        homes = {member.home for member in self.given}
        self._stored = stored_lists([*homes, context.default_namespace()], context.client)
        own_lists = [MemberList.read(body) for body in self._stored if labels_of(body)[SET_LABEL] == self.name]
        self.lists = {each.namespace: each for each in own_lists}
        self.noted = {member for each in own_lists for member in each.members}

    @functools.cached_property
    def shared(self) -> dict[Member, str]:
        """By member, the name of another set that has it too."""
        homes = {member.home for member in self.leaving}
        lists = [MemberList.read(body) for body in self._stored if Ref.of(body).namespace in homes]
        return {member: each.set_name for each in lists if each.set_name != self.name for member in each.members}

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
        _refuse_to_prune_for_a_wrong_namespace(membership, context)
    if not context.check_mode:
        writes = membership.changes(membership.noted | membership.given)
        context.rights.require(right for action in writes for right in action.rights(context.client))
    return True


def _refuse_somebody_elses_name(membership: Membership, context: Context) -> None:
    """Two teams may pick one name, and a run may get the wrong folder or namespace. Either has no member in common."""
    noted = {member for member in membership.noted if member.ref.namespace} or membership.noted
    if not noted or not noted.isdisjoint(membership.given):
        return
    _consent(membership, context).require(
        f"the set {membership.name} has {_first_few(sorted(noted))}, and these manifests have none of that. "
        "If they are another set, give it another name; if not, check manifests and target_namespace"
    )


def _refuse_to_prune_for_a_wrong_namespace(membership: Membership, context: Context) -> None:
    """With a wrong default namespace, each manifest that names none seems to have moved there."""
    namespace = context.default_namespace()
    newcomers = {member.ref for member in membership.given - membership.noted}
    moved = [member for member in membership.leaving if member.ref._replace(namespace=namespace) in newcomers]
    if moved:
        _consent(membership, context).require(
            f"pruning would delete {_first_few(moved)}, which this run puts into the namespace {namespace} instead. "
            "Check target_namespace and the kubeconfig's context"
        )


def _consent(membership: Membership, context: Context) -> Consent:
    return Consent.among(context.params, CHANGE, f"ManifestSet/{membership.name}")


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
    return first_few([str(member.ref) for member in members])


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
