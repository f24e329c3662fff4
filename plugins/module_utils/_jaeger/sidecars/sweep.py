"""One sweep over the cluster's Deployments, which gives each the agent that it asks for and no other."""

from __future__ import annotations

from ..._core.errors import DaytwoError, Unreachable
from ..._core.objects import Json, Ref
from ..._engine.context import Context, Operation
from ..._engine.options import MANIFEST_OPTIONS
from ..._engine.plan import Outcome, module_result
from ..._engine.review.binding import require_shown
from ..._kube.client import ApiError
from ..._kube.live import Live
from .cluster_view import SHARING_OPTION, ClusterView
from .decision import decide_if_readable

_ATTEMPTS = 5
# The Deployment has gone, or has changed, since it was read.
_STATUSES_TO_TRY_AGAIN = (404, 409)


def plan_sweep(context: Context, live: Live) -> list[Outcome]:
    """Returns the actions and warnings for each Deployment that has a sidecar or asks for one."""
    if context.memory.get("another run sweeps"):
        return []
    view = ClusterView(context, live)
    return [plan_for(deployment, asked, view) for deployment, asked in view.applications()]


def plan_for(deployment: Json, asked: str, view: ClusterView) -> Outcome:
    """Decides for one Deployment. The operator's webhook asks this too, so that the two always agree."""
    unknown = view.why_undecidable(deployment, asked)
    if unknown:
        return Outcome(Ref.of(deployment), warnings=[f"it is left as it is: {unknown}"])
    return decide_if_readable(deployment, asked, view)


class Sweep(Operation):
    """Carries the sweep out. It needs no Lease: each write names the version of the Deployment that was read."""

    options = {**MANIFEST_OPTIONS, **SHARING_OPTION}
    is_step = True

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        results: dict[Ref, Outcome] = {}
        for attempt in range(1, _ATTEMPTS + 1):
            must_try_again = False
            for plan in plan_sweep(context, context.look([])):
                result = results.setdefault(plan.ref, Outcome(plan.ref))
                if not _carry_out(plan, result, context, may_try_again=attempt < _ATTEMPTS):
                    must_try_again = True
            if not must_try_again:
                break
        return module_result(list(results.values()), context)


def _carry_out(plan: Outcome, result: Outcome, context: Context, may_try_again: bool) -> bool:
    """Performs the plan's actions and adds them to the result. It returns False if the plan must be made again."""
    result.warnings = plan.warnings
    if result.error:
        return True
    try:
        for action in plan.actions:
            if not context.check_mode:
                require_shown(plan.ref, [action], context)
                action.perform(context)
            result.actions.append(action)
            context.say(f"would {action}" if context.check_mode else str(action))
    except Unreachable:
        raise
    except DaytwoError as error:
        if may_try_again and isinstance(error, ApiError) and error.status in _STATUSES_TO_TRY_AGAIN:
            return False
        result.error = context.safe_text(error)
    return True
