"""The playbook `plan`."""

from __future__ import annotations

from pathlib import Path

from .._core.errors import DaytwoError, InvalidInput, Refusal
from .._core.objects import Json
from .._engine.context import Context
from .applying import SET_OPTIONS, StartApply, what_was_given
from .plans.document import PlanDocument
from .plans.forecast import Forecast
from .plans.text import as_markdown, as_text, failure_as_markdown
from .runs import StartRun


class MakePlan(StartApply):
    options = {
        **StartRun.reading_options,
        **SET_OPTIONS,
        "dest": {"type": "list", "elements": "path", "default": []},
        "fail_on_changes": {"type": "bool", "default": False},
    }

    def shows_old_values(self, context: Context) -> bool:
        return True

    def run(self, context: Context) -> Json:
        files = _files_named(context.params["dest"])
        context.check_mode = True
        try:
            plan = self._make(context)
        except DaytwoError as error:
            for file in filter(_is_markdown, files):
                _write(failure_as_markdown(context.safe_text(error)), file, context)
            raise

        context.say(as_text(plan))
        for file in files:
            _write(as_markdown(plan) if _is_markdown(file) else plan.as_text_of_a_file(), file, context)
        if plan.errors:
            raise Refusal("\n".join(plan.errors))
        if plan.has_changes and context.params["fail_on_changes"]:
            raise Refusal("the cluster differs from the manifests, and fail_on_changes is set")
        return {
            "changed": False,
            "has_changes": plan.has_changes,
            "totals": plan.totals,
            "published": {"daytwo_plan": plan.as_text_of_a_file(), "daytwo_plan_totals": plan.totals},
        }

    def _make(self, context: Context) -> PlanDocument:
        self.begin(context.manifests, context)
        parts = self.parts(context)
        forecast = Forecast(context)
        forecast.plan(parts)
        if forecast.memory.get("unreachable"):
            raise Refusal(forecast.errors[-1])
        context.warnings += forecast.warnings
        return PlanDocument.of(forecast, what_was_given(parts, context), context)


def _files_named(dest: list[str]) -> list[Path]:
    files = [Path(name.strip()) for name in dest if name.strip()]
    for file in files:
        if file.suffix.lower() not in (".json", ".md"):
            raise InvalidInput(f"dest: {file} must end in .json for a saved plan, or in .md for Markdown")
    return files


def _is_markdown(file: Path) -> bool:
    return file.suffix.lower() == ".md"


def _write(content: str, dest: Path, context: Context) -> None:
    try:
        dest.parent.mkdir(parents=True, exist_ok=True)
        dest.write_text(content, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"dest: {error.filename}: {error.strerror}") from None
    context.say(f"wrote {dest}")
