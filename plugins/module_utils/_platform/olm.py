"""Installing and upgrading an operator through OLM, one approved InstallPlan at a time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from ansible.module_utils.basic import missing_required_lib

from .._core.errors import DaytwoError, Refusal
from .._core.kinds import Resource
from .._core.objects import Json, Ref, condition, dig, present
from .._core.spec import Section
from .._engine.context import Context
from .._engine.plan import Action, Plan
from .._kube import drift
from .._kube.api_types import ApiType
from .._kube.live import Live
from .._kube.ownership import owner_of
from . import version_ranges
from .install_plans import RANGE, Approval, approval_of
from .step import SETTLING_SECONDS, PlatformStep, is_since_our_write, require_api, single_resource, submission

_ALPHA = "operators.coreos.com/v1alpha1"
SUBSCRIPTION = ApiType(_ALPHA, "Subscription", "subscriptions")
INSTALL_PLAN = ApiType(_ALPHA, "InstallPlan", "installplans")
CSV = ApiType(_ALPHA, "ClusterServiceVersion", "clusterserviceversions")
OPERATOR_GROUP = ApiType("operators.coreos.com/v1", "OperatorGroup", "operatorgroups")
_UNRESOLVED = "ResolutionFailed"
_FAILURE_CONDITIONS = (_UNRESOLVED, "BundleUnpackFailed", "InstallPlanFailed")
# OLM could not ask a catalog, as while one starts.
_PASSING_FAILURE = "ErrorPreventedResolution"
# OLM copies a ClusterServiceVersion into every namespace that its operator serves.
_NO_COPIES = "!olm.copiedFrom"


@dataclass(frozen=True, kw_only=True)
class OlmState:
    """OLM's objects in the operator's namespace."""

    groups: list[Json]
    subscription: Json | None
    # The namespace's other Subscriptions.
    neighbours: list[Json]
    install_plan: Json | None
    installed_csv: Json | None
    # Those of all operators in the namespace. They are read only while the Subscription is unresolved.
    all_csvs: list[Json]
    now: float


class OperatorStep(PlatformStep[OlmState]):
    kind = SUBSCRIPTION.kind
    options = {
        **PlatformStep.options,
        "package": {"type": "str", "required": True},
        "namespace": {"type": "str", "required": True},
        "channel": {"type": "str", "required": True},
        "source": {"type": "str", "required": True},
        "source_namespace": {"type": "str", "required": True},
        "version_range": {"type": "str", "default": ""},
        "starting_csv": {"type": "str"},
        "watch_namespaces": {"type": "list", "elements": "str"},
        "config": {"type": "dict"},
    }

    def resources(self, context: Context) -> list[Resource[Section]]:
        if not version_ranges.HAS_SEMVER:
            raise DaytwoError(missing_required_lib("semver"))
        params = context.params
        version_ranges.check(params["version_range"])
        # A blank is refused as a name, where empty text would pass as none.
        return single_resource(self.kind, params["namespace"] or " ", params["package"] or " ", params)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> OlmState:
        require_api(SUBSCRIPTION, live, "the Operator Lifecycle Manager")
        namespace = resource.namespace
        subscriptions = live.items(SUBSCRIPTION, namespace)
        ours = next((body for body in subscriptions if body["spec"]["name"] == resource.given_spec["package"]), None)
        plan_name = dig(ours, "status", "installPlanRef", "name")
        csv_name = dig(ours, "status", "installedCSV")
        return OlmState(
            groups=live.items(OPERATOR_GROUP, namespace),
            subscription=ours,
            neighbours=[body for body in subscriptions if body is not ours],
            install_plan=live.get(INSTALL_PLAN, namespace, plan_name) if plan_name else None,
            installed_csv=live.get(CSV, namespace, csv_name) if csv_name else None,
            all_csvs=live.items(CSV, namespace, _NO_COPIES) if _why_unresolved(ours or {}) else [],
            now=live.client.now(),
        )

    def decide(self, resource: Resource[Section], state: OlmState) -> Plan:
        subscription = state.subscription or {}
        allowed = resource.given_spec["version_range"]
        approval = approval_of(state.install_plan, subscription, allowed, state.neighbours)
        details = {
            "installed": dig(subscription, "status", "installedCSV", default=""),
            "version": dig(state.installed_csv, "spec", "version", default=""),
            "held": approval.objection,
        }
        return replace(_next_stage(resource, state, approval), details=details)


def _next_stage(resource: Resource[Section], state: OlmState, approval: Approval) -> Plan:
    """Subscribes, waits for OLM to answer, approves its InstallPlan, and waits for the operator to run."""
    subscription = state.subscription or {}
    writes = [*_group_writes(resource, state.groups), *_subscription_writes(resource, state.subscription)]
    if writes:
        if dig(subscription, "spec", "channel") == resource.given_spec["channel"]:
            return Plan(actions=writes, later=approval.actions)
        return Plan(actions=writes, notes=["what OLM will install is known only once it has this Subscription"])
    if not _has_current_status(subscription, state.now):
        return Plan(waiting_for="OLM to take up the Subscription")
    # While OLM installs one operator, it finds that one in conflict with itself, and tells every Subscription so.
    if any(_is_being_installed(csv, state.now) for csv in state.all_csvs):
        return Plan(waiting_for=f"OLM to finish an installation ({_why_unresolved(subscription)})")
    _raise_failures(subscription, state.install_plan)
    if approval.actions:
        return Plan(actions=approval.actions)
    return _wait_for_csv(subscription, state.installed_csv, resource.given_spec["version_range"], approval.objection)


def _group_writes(resource: Resource[Section], groups: list[Json]) -> list[Action]:
    """Returns the write of the OperatorGroup, if one is needed. A namespace must have exactly one."""
    if len(groups) > 1:
        raise Refusal(f"the namespace has {len(groups)} OperatorGroups, and OLM installs nothing unless it has one")
    targets = resource.given_spec["watch_namespaces"]
    live = groups[0] if groups else None
    if live:
        if targets is None or sorted(dig(live, "spec", "targetNamespaces", default=())) == sorted(targets):
            return []
        if owner_of(live) != (SUBSCRIPTION.kind, resource.name):
            raise Refusal(
                f"{Ref.of(live)} watches other namespaces than watch_namespaces, and is not this operator's own"
            )
    name = Ref.of(live).name if live else resource.namespace
    body = OPERATOR_GROUP.build(resource.namespace, name, spec=present({"targetNamespaces": targets}))
    return submission(body, live, resource.ref)


def _subscription_writes(resource: Resource[Section], live: Json | None) -> list[Action]:
    given = resource.given_spec
    spec = {
        "name": given["package"],
        "channel": given["channel"],
        "source": given["source"],
        "sourceNamespace": given["source_namespace"],
        "installPlanApproval": "Manual",
        **present({"startingCSV": given["starting_csv"], "config": given["config"]}),
    }
    name = Ref.of(live).name if live else resource.name
    body = SUBSCRIPTION.build(resource.namespace, name, spec=spec)
    if given["version_range"]:
        body["metadata"]["annotations"] = {RANGE: given["version_range"]}
    return submission(body, live, resource.ref)


def _has_current_status(subscription: Json, now: float) -> bool:
    """Whether the Subscription's status can be taken to be about our last write."""
    if now - drift.applied_at(subscription) > SETTLING_SECONDS:
        return True
    return is_since_our_write(subscription, dig(subscription, "status", "lastUpdated"))


def _why_unresolved(subscription: Json) -> str:
    failure = condition(subscription, _UNRESOLVED)
    return str(failure.get("message", "")) if failure.get("status") == "True" else ""


def _is_being_installed(csv: Json, now: float) -> bool:
    """Whether OLM is at work on it, or was so lately that it may not have resolved the namespace again."""
    status = csv.get("status", {})
    if status.get("phase") not in ("Succeeded", "Failed"):
        return True
    since = status.get("lastTransitionTime")
    return bool(since) and now - datetime.fromisoformat(since).timestamp() < SETTLING_SECONDS


def _raise_failures(subscription: Json, install_plan: Json | None) -> None:
    for name in _FAILURE_CONDITIONS:
        failure = condition(subscription, name)
        if failure.get("status") == "True" and failure.get("reason") != _PASSING_FAILURE:
            raise DaytwoError(f"OLM reports {name} ({failure.get('reason')}): {failure.get('message')}")
    if install_plan and dig(install_plan, "status", "phase") == "Failed":
        why = condition(install_plan, "Installed").get("message") or dig(install_plan, "status", "message")
        raise DaytwoError(f"{Ref.of(install_plan)} has failed: {why}")


def _wait_for_csv(subscription: Json, csv: Json | None, allowed: str, objection: str) -> Plan:
    """Waits until the newest version that may be installed runs. `objection` is why a newer one is not approved."""
    status = subscription.get("status", {})
    if not csv:
        if objection:
            raise Refusal(f"{objection}. To begin with an older version, set starting_csv")
        return _wait_for_installation(subscription)
    if not objection and status.get("currentCSV") != status.get("installedCSV"):
        return _wait_for_installation(subscription)

    csv_status = dig(csv, "status", default={})
    if csv_status.get("phase") == "Failed":
        raise DaytwoError(f"{Ref.of(csv)} has failed ({csv_status.get('reason')}): {csv_status.get('message')}")
    if csv_status.get("phase") != "Succeeded" or status.get("state") == "UpgradeAvailable":
        return Plan(waiting_for=f"{status['installedCSV']}, which is {csv_status.get('phase', 'new')}")
    if not version_ranges.allows(allowed, csv["spec"].get("version", "0.0.0")):
        remedy = objection or "the channel leads no further, and OLM never goes back"
        raise Refusal(f"{status['installedCSV']} is installed and outside '{allowed}'; {remedy}")

    notes = [f"{status['installedCSV']} runs"]
    if objection:
        notes.append(objection)
    return Plan(notes=notes)


def _wait_for_installation(subscription: Json) -> Plan:
    waiting_for = f"OLM to install {dig(subscription, 'status', 'currentCSV') or 'it'}"
    if why := _why_unresolved(subscription):
        waiting_for += f" ({why})"
    return Plan(waiting_for=waiting_for)
