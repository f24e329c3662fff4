"""The ordinary objects beside the custom resources: Namespaces, Secrets, an application's Deployment."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator

from .._core.errors import DaytwoError, InvalidInput, Refusal, Unreachable
from .._core.objects import Json, Ref, dig, merged
from .._engine.actions import Apply, Create, Delete, Replace
from .._engine.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.context import ADOPT_OPTION, MANIFEST_OPTIONS, Context, Operation
from .._engine.converge import apply_if_needed
from .._engine.destruction import FRESH_SECONDS, Destroy, Target
from .._engine.namespaces import creation_of
from .._engine.plan import Action, Outcome, module_result
from .._kube import drift
from .._kube.api_types import NAMESPACE
from .._kube.autoscaling import with_autoscaled_replicas
from .._kube.client import ApiError
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import ORDINARY, as_ordinary, gives_way, has_same_owner
from .._kube.secret_makers import MAKERS
from .._kube.workloads import is_terminating
from .data_holders import NEVER_DELETED, data_at_stake, key_at_stake
from .owners import without_absent_owners

CRD = "CustomResourceDefinition"
# What others refer to comes first, and what intercepts other writes comes last.
_FIRST = (
    *("Namespace", CRD, "PriorityClass", "StorageClass", "ResourceQuota", "LimitRange", "NetworkPolicy"),
    *("ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding", "Secret", "ConfigMap"),
    *("PersistentVolume", "PersistentVolumeClaim", "Service"),
)
_LAST = ("APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_CRD_SECONDS = 30


def in_order(objects: list[Json]) -> list[Json]:
    def rank(body: Json) -> int:
        return _FIRST.index(body["kind"]) if body["kind"] in _FIRST else len(_FIRST) + (body["kind"] in _LAST)

    return sorted(objects, key=rank)


class _Objects:
    """The given objects, each with its place in the API and what is there now."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.given = in_order(context.manifests.objects)
        self._namespaces = {Ref.of(body).namespace for body in context.manifests.placed_objects()}
        self.live = Live(context.client, self._namespaces)
        self._defined_here = {
            (f"{dig(crd, 'spec', 'group')}/{version.get('name')}", dig(crd, "spec", "names", "kind")): crd["spec"]
            for crd in self.given
            if crd["kind"] == CRD
            for version in dig(crd, "spec", "versions", default=())
        }

    def look_again(self) -> None:
        self.live = Live(self.context.client, self._namespaces)

    def is_served(self, body: Json) -> bool:
        try:
            return bool(self.context.client.type_of(body))
        except Refusal:
            return False

    def refuse_unserved(self, body: Json) -> None:
        if (body["apiVersion"], body["kind"]) in self._defined_here:
            return
        try:
            self.context.client.type_of(body)
        except Refusal as refusal:
            way_on = "" if "did you mean" in str(refusal) else "; install what defines it, or leave the object out"
            raise Refusal(f"{Ref.of(body)}: {refusal}{way_on}") from None

    def placed(self, body: Json) -> Json:
        definition = self._defined_here.get((body["apiVersion"], body["kind"]))
        namespaced = (
            definition.get("scope") != "Cluster" if definition else self.context.client.type_of(body).namespaced
        )
        metadata = {"namespace": self.context.manifests.default_namespace, **body["metadata"]}
        if not namespaced:
            del metadata["namespace"]
        return as_ordinary({**body, "metadata": metadata})

    def existing(self, wanted: Json) -> Json | None:
        if not self.is_served(wanted):
            return None
        api, ref = self.context.client.type_of(wanted), Ref.of(wanted)

        def ours() -> dict[str, Json]:
            found = unless_forbidden(lambda: self.live.of_kind(api, ref.namespace, ORDINARY))
            return {body["metadata"]["name"]: body for body in found or ()}

        by_name = self.live.once(("ordinary", api, ref.namespace), ours)
        return by_name.get(ref.name) or self.live.anyones(api, ref.namespace, ref.name)


class ApplyObjects(Operation):
    """Needs no Lease: it makes one pass, and each write is a whole object, so the last run to write one wins."""

    options = {**MANIFEST_OPTIONS, **ADOPT_OPTION}

    def run(self, context: Context) -> Json:
        if not context.manifests.objects:
            return module_result([], context)
        objects = _Objects(context)
        changes: list[Apply] = []
        problems = []
        for body in objects.given:
            try:
                if change := self._decide(objects, body):
                    changes.append(change)
            except (Refusal, InvalidInput) as error:
                problems.append(str(error))
        if problems:
            raise Refusal("\n".join(problems))
        for change in changes:
            if change.wanted["kind"] == "Namespace":
                context.memory.put(f"namespace {change.wanted['metadata']['name']}", True)
        namespaces = sorted({Ref.of(change.wanted).namespace for change in changes} - {""})
        creations = [action for name in namespaces for action in creation_of(name, context, objects.live)]
        writes: list[Apply | Create] = [*creations, *changes]
        return _carry_out([(Ref.of(write.wanted), write) for write in writes], objects)

    def _decide(self, objects: _Objects, body: Json) -> Apply | None:
        context = objects.context
        objects.refuse_unserved(body)
        wanted = objects.placed(body)
        existing = objects.existing(wanted)
        wanted, warnings = without_absent_owners(wanted, existing, objects.live)
        context.warnings += warnings
        if existing and is_terminating(existing):
            raise Refusal(f"{Ref.of(wanted)} is being deleted; run again once it is gone")
        change: Apply | None
        if existing and gives_way(existing):
            change = Replace("replace", str(Ref.of(wanted)), "yours takes the place of ours", wanted, existing)
        elif existing and not has_same_owner(existing, wanted):
            if Ref.of(wanted).handle not in context.params["adopt"] and _would_not_change(existing, wanted):
                return None
            Apply("adopt", "", "", wanted).vet(context, objects.live)
            change = Apply("adopt", str(Ref.of(wanted)), "", wanted, existing)
        else:
            change = apply_if_needed(with_autoscaled_replicas(wanted, existing, objects.live), existing)
        if change and objects.is_served(wanted):
            change.vet(context, objects.live)
            _try_on_server(change, objects)
        return change


def _would_not_change(existing: Json, wanted: Json) -> bool:
    return drift.holds_values(as_ordinary(existing), wanted)


def _try_on_server(change: Apply, objects: _Objects) -> None:
    """A dry run: only the API server knows every kind's rules."""
    client, ref = objects.context.client, Ref.of(change.wanted)
    try:
        try:
            if isinstance(change, Replace):  # the server checks it before it finds the name taken
                client.create(change.wanted, dryRun="All")
            else:
                client.apply(drift.stamped(change.wanted), dryRun="All")
        except ApiError as error:
            if error.status != 404 or not ref.namespace or objects.live.get(NAMESPACE, "", ref.namespace):
                raise
            client.create(merged(change.wanted, {"metadata": {"namespace": "default"}}), dryRun="All")
    except ApiError as error:
        # Other failures may come from an object earlier in the order that does not exist yet.
        if error.status in (400, 422, 500) or (
            error.status == 403 and f'"{ref.name}" is forbidden: User' in str(error)
        ):
            raise InvalidInput(f"{ref}: {error}") from None


class DeleteObjects(Operation):
    options = {**MANIFEST_OPTIONS, **CONFIRM_DELETE_OPTION}

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        unfinished = any(summary["error"] for summary in context.memory.get("summaries", {}).values())
        if unfinished or not context.manifests.objects:
            return module_result([], context)
        objects = _Objects(context)
        return _carry_out(_Deletions(objects).in_turn(), objects)


class _Deletions:
    def __init__(self, objects: _Objects) -> None:
        self._objects = objects
        self._namespaces_with_data: set[str] = set()

    def in_turn(self) -> Iterator[tuple[Ref, Action]]:
        """All are decided before the first is deleted. In a long run they are decided again, on a newer look."""
        objects = self._objects
        given = [objects.placed(body) for body in reversed(objects.given) if objects.is_served(body)]
        # What makes a Secret goes when the Secrets do, by which time it is known what data stays.
        given.sort(key=lambda body: body["kind"] in (*MAKERS, "Secret"))
        first_look = objects.live
        planned = [(wanted, action) for wanted in given if (action := self._decide(wanted))]
        for wanted, action in planned:
            if time.monotonic() - objects.live.started > FRESH_SECONDS / 2:
                objects.look_again()
            if due := action if objects.live is first_look else self._decide(wanted):
                yield Ref.of(wanted), due

    def _decide(self, wanted: Json) -> Action | None:
        ref, context, live = Ref.of(wanted), self._objects.context, self._objects.live
        existing = self._objects.existing(wanted)
        if not existing or is_terminating(existing):
            return None
        if ref.kind in NEVER_DELETED or not has_same_owner(existing, wanted):
            reason = "data may depend on it" if ref.kind in NEVER_DELETED else "it is not ours"
            context.say(f"{ref}: kept, because {reason}")
            return None
        data = data_at_stake(existing, live)
        gone = context.gone_by_now(ref.namespace)
        loss = data or key_at_stake(existing, wanted, live, self._namespaces_with_data, gone)
        if not loss and ref.kind == "Secret":
            return Destroy.of(Delete.of(existing), [Target.empty(str(ref), live.started)])
        if not loss:
            return Delete.of(existing)
        consent = Consent.among(context.params, DELETE, ref.handle)
        if consent.is_given:
            return Destroy.of(Delete.of(existing, f"confirmed, although {loss}"), [Target(str(ref), loss)], consent)
        if data:
            self._namespaces_with_data.add(ref.namespace)
        context.say(f"{ref}: kept, because {loss}. To delete it anyway, {consent.how_to_give}")
        return None


def _carry_out(planned: Iterable[tuple[Ref, Action]], objects: _Objects) -> Json:
    context = objects.context
    outcomes = []
    for ref, action in planned:
        outcomes.append(outcome := Outcome(ref))
        try:
            if not context.check_mode:
                if isinstance(action, Apply):
                    _wait_until_served(action.wanted, objects)
                action.perform(context)
        except Unreachable:
            raise
        except DaytwoError as error:
            outcome.error = context.safe_text(error)
        else:
            outcome.actions.append(action)
            context.say(f"{'would ' if context.check_mode else ''}{action}")
    return module_result(outcomes, context)


def _wait_until_served(wanted: Json, objects: _Objects) -> None:
    deadline = time.monotonic() + _CRD_SECONDS
    while not objects.is_served(wanted) and time.monotonic() < deadline:
        time.sleep(0.2)
        objects.context.client.served(wanted["apiVersion"], fresh=True)
