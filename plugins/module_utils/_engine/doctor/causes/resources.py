"""Resources that are not ready. This is the last resort, so that the doctor is never silent about one."""

from __future__ import annotations

from collections.abc import Mapping

from ...._core.objects import Ref
from ..commands import Commands
from ..examination import Examination
from ..findings import Depth, Finding, Severity

NOT_READY = "not-ready"


def unready_resource(ref: Ref, examinations: Mapping[Ref, Examination], commands: Commands) -> Finding | None:
    examination = examinations[ref]
    status = examination.status
    if not status or status["ready"]:
        return None
    text = f"{ref} is not ready: {status['summary']}"
    home = examination.lives_in
    is_its_home_unready = home is not None and not examinations[home].status.get("ready")
    return Finding(
        code=NOT_READY,
        severity=Severity.ERROR,
        depth=Depth.SYMPTOM,
        resources=[ref],
        cause=text,
        remedies=[commands.apply("This does what is left to do, and says what it waits for:")],
        about=frozenset([home if home and is_its_home_unready else ref]),
        as_symptom=text if is_its_home_unready else "",
    )
