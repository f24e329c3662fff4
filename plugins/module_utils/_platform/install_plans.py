"""OLM's InstallPlans: which version one would install, and whether it may be approved."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._core.objects import Json, Ref, annotation, dig
from .._engine.context import Context
from .._engine.plan import Action
from . import version_ranges

# The annotation in which a Subscription keeps its range.
RANGE = "daytwo.io/version-range"


@dataclass(frozen=True)
class Approve(Action):
    install_plan: Json

    def perform(self, context: Context) -> None:
        context.client.patch(self.install_plan, {"spec": {"approved": True}})

    def before_and_after(self) -> tuple[Json, Json]:
        spec = self.install_plan["spec"]
        return {"spec": spec}, {"spec": {**spec, "approved": True}}


@dataclass(frozen=True)
class Approval:
    """Has the action that approves an InstallPlan, or why it is not approved, or neither if none of ours waits."""

    actions: Sequence[Action] = ()
    objection: str = ""


def approval_of(install_plan: Json | None, subscription: Json, allowed: str, neighbours: list[Json]) -> Approval:
    """Decides on an InstallPlan. It serves the whole namespace, so the other Subscriptions' ranges count too."""
    if not install_plan or install_plan["spec"]["approved"]:
        return Approval()

    answers = [_objection(install_plan, subscription, allowed)]
    answers += [_objection(install_plan, neighbour, annotation(neighbour, RANGE)) for neighbour in neighbours]
    if objections := [answer for answer in answers if answer]:
        return Approval(objection=f"{Ref.of(install_plan)} is not approved, because {' and '.join(objections)}")

    our_csv = dig(subscription, "status", "currentCSV")
    planned_csvs = install_plan["spec"]["clusterServiceVersionNames"]
    if our_csv not in planned_csvs or our_csv == dig(subscription, "status", "installedCSV"):
        return Approval()  # it is about other operators only
    reason = our_csv
    if others := ", ".join(name for name in planned_csvs if name != our_csv):
        reason += f", which brings {others}"
    return Approval([Approve("approve", str(Ref.of(install_plan)), reason, install_plan)])


def _objection(install_plan: Json, subscription: Json, allowed: str) -> str:
    """Says why the plan does not suit this Subscription's range. Empty if it does."""
    csv_name = dig(subscription, "status", "currentCSV")
    if not allowed or csv_name not in install_plan["spec"]["clusterServiceVersionNames"]:
        return ""
    version = version_in(install_plan, csv_name)
    if not version:
        return f"the version of {csv_name} cannot be told"
    if not version_ranges.allows(allowed, version):
        return f"{csv_name} is outside '{allowed}'"
    return ""


def version_in(install_plan: Json, csv_name: str) -> str:
    """Returns the version that a bundle states, or else the one in its name. Empty if there is neither."""
    candidates = list(_stated_versions(install_plan, csv_name))
    candidates += re.findall(rf"[.-]v?({version_ranges.VERSION})$", csv_name)
    return next((version for version in candidates if re.fullmatch(version_ranges.VERSION, version)), "")


def _stated_versions(install_plan: Json, csv_name: str) -> Iterator[str]:
    for description in _descriptions_of_bundle(install_plan, csv_name):
        yield dig(description, "spec", "version", default="")
        for bundle_property in json.loads(description.get("properties") or "{}").get("properties", ()):
            if bundle_property["type"] == "olm.package":
                yield bundle_property["value"]["version"]


def _descriptions_of_bundle(install_plan: Json, csv_name: str) -> list[Json]:
    """Finds what describes a bundle: the plan's lookups until it is unpacked, and the plan's steps after."""
    status = install_plan.get("status", {})
    descriptions = [lookup for lookup in status.get("bundleLookups", ()) if lookup["identifier"] == csv_name]
    for step in status.get("plan", ()):
        resource = step["resource"]
        if resource["kind"] == "ClusterServiceVersion" and resource["name"] == csv_name:
            with contextlib.suppress(KeyError, ValueError):
                descriptions.append(json.loads(resource["manifest"]))
    return descriptions
