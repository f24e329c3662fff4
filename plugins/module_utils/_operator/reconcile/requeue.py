"""Asking the operator to reconcile again after a while."""

from __future__ import annotations

from ..._core.objects import Json
from ..._engine.context import Context, Operation
from ..._kube import connection


class Requeue(Operation):
    options = {**connection.OPTIONS, "period": {"type": "str", "required": True}}
    controller_only = True

    def run(self, context: Context) -> Json:
        return {"changed": False, "period": context.params["period"]}
