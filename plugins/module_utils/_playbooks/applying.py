"""The start of `apply`: which parts the run has, whether its saved plan still holds, and what is converged already."""

from __future__ import annotations

from .._core.objects import Json
from .._engine.context import Context
from .._engine.options import MANIFEST_OPTIONS, WAIT_OPTIONS
from .._engine.review.binding import bind
from .._kinds import KINDS
from . import parts, runs
from .apply_objects import are_as_wanted
from .contents import MODULES_OF_PARTS
from .plans import saved
from .plans.forecast import Forecast
from .sets import membership

SET_OPTIONS: Json = {**membership.SET_OPTION, "prune": {"type": "bool", "default": False}}


class StartApply(runs.StartRun):
    options = {
        **runs.StartRun.reading_options,
        **SET_OPTIONS,
        "plan_file": {"type": "raw"},
        "component": {"type": "str", "choices": ["ceph", "jaeger", "opsmanager"]},
    }

    def needs_valid_specs(self, params: Json) -> bool:
        return True

    def shows_old_values(self, context: Context) -> bool:
        return context.params["plan_file"] is not None or super().shows_old_values(context)

    def run(self, context: Context) -> Json:
        result = self.begin(context.manifests, context)
        needed = self.parts(context)
        if context.params["plan_file"] is not None:
            _hold_to_the_saved_plan(needed, context)
        return {**result, "parts": without_the_converged(needed, context)}

    def parts(self, context: Context) -> list[str]:
        component = context.params.get("component")
        needed = parts.needed(parts.TO_APPLY, context.manifests, component)
        if component:
            _warn_of_other_components(component, context)
        if membership.check_before_the_run(context):
            # After the ordinary objects, since those may make the namespace in which the members are noted.
            needed.insert(needed.count(parts.OBJECTS.name), parts.JOIN_SET)
        if context.params["prune"]:
            needed.append(parts.PRUNE)
        return needed


def what_was_given(needed: list[str], context: Context) -> Json:
    """Returns the input that a saved plan is for. The order of the manifests makes no difference."""
    options: Json = {}
    for part in needed:
        for module in MODULES_OF_PARTS[part]:
            _operation, params = context.prepare_module(module, "present")
            options |= {name: value for name, value in params.items() if _shapes_objects(name)}
    bodies = [*context.manifests.resources, *context.manifests.placed_objects()]
    return {"bodies": sorted(bodies, key=_identity), "options": options, "parts": needed}


def _shapes_objects(option: str) -> bool:
    """What a confirmation allows is among the plan's actions, and what was read is among the bodies."""
    says_how_to_run = option in MANIFEST_OPTIONS or option in WAIT_OPTIONS
    return not (says_how_to_run or option.startswith("confirm_"))


def _identity(body: Json) -> tuple[str, ...]:
    return (body["apiVersion"], body["kind"], body["metadata"].get("namespace", ""), body["metadata"]["name"])


def _warn_of_other_components(component: str, context: Context) -> None:
    others = {kind.name for kind in KINDS if kind.component_name != component}
    for ref in context.manifests.refs():
        if ref.kind in others:
            context.warnings.append(f"{ref} is left out, since it is not for the role {component}")


def _hold_to_the_saved_plan(needed: list[str], context: Context) -> None:
    plan = saved.read_saved_plan(context.params["plan_file"], context)
    saved.require_same_cluster_and_input(plan, what_was_given(needed, context), context)
    forecast = Forecast(context)
    forecast.plan(needed)
    saved.require_no_drift(plan, forecast)
    bind(plan.resources, plan.cluster, plan.made_at, context)
    context.say(f"The run keeps to the plan of {plan.made_at}.")


def without_the_converged(needed: list[str], context: Context) -> list[str]:
    """Leaves out the first parts as long as they have nothing to do, since a task costs more than a look.

    Once one has work, those after it may get some, so they are asked in their turn.
    """
    if context.steps_run_elsewhere:
        return needed
    for position, part in enumerate(needed):
        if not _is_converged(part, context):
            return needed[position:]
    return []


def _is_converged(part: str, context: Context) -> bool:
    """If it is, this also reports what the part's own tasks would have."""
    if part == parts.OBJECTS.name:
        return are_as_wanted(context)
    forecast = Forecast(context)
    result = next(forecast.results_of(part))
    if not result.get("converged", _has_nothing_to_do(result)):
        return False
    context.warnings += forecast.warnings
    already_reported = context.memory.get("summaries", {})
    runs.note_result(context.without_hidden(result), context.memory)
    for ref in forecast.resources:
        if str(ref) not in already_reported:
            context.say(f"{ref}: nothing to change")
    return True


def _has_nothing_to_do(result: Json) -> bool:
    return bool(result.get("ready")) and not result["changed"] and not result.get("failed")
