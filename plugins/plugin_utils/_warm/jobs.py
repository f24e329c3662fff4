"""What the operator's warm process loads once, and what each of its forks does."""

from __future__ import annotations

import importlib
import json
import sys
from typing import IO

from ansible.plugins.loader import action_loader

from ...module_utils._core import validation
from ...module_utils._core.errors import DaytwoError
from ...module_utils._core.images import Images
from ...module_utils._core.lazy import Lazy
from ...module_utils._core.objects import Json, Ref
from ...module_utils._core.resources import typed
from ...module_utils._jaeger.kinds import JAEGER
from ...module_utils._operator.admission.review import answer
from ...module_utils._operator.catalog import SERVED
from ...module_utils._operator.reconcile.job import Job
from ...module_utils._playbooks import parts
from ...module_utils._playbooks.contents import MODULES_OF_PARTS
from .._action import operation_of
from .._preloading import preloading
from .plays import Plays
from .reconciling import Reconcile


class Jobs:
    def __init__(self, settings: Json, kinds: list[str]) -> None:
        self._settings = settings
        with preloading():
            _load_the_code_of(kinds)
            self._plays = Plays(kinds)
            if settings["tracing-enabled"]:
                importlib.import_module("opentelemetry.exporter.otlp.proto.http.trace_exporter")

    def carry_out(self, request: Json, replies: IO[bytes]) -> None:
        """Call it only in a fork, so that nothing of one request is there for the next."""
        if "review" in request:
            _reply(replies, review=answer(request["path"], request["review"], self._settings))
        if "job" in request:
            self._reconcile(Job(**request["job"], settings=self._settings, descriptor=replies.fileno()), replies)

    def _reconcile(self, job: Job, replies: IO[bytes]) -> None:
        try:
            Reconcile(self._plays, before_a_playbook=lambda: _reply(replies, playbook=True)).carry_out(job)
        except DaytwoError as error:
            _reply(replies, log=str(error))
        sys.stdout.flush()


def _reply(replies: IO[bytes], **news: object) -> None:
    replies.write(f"{json.dumps(news)}\n".encode())
    replies.flush()


def _load_the_code_of(kinds: list[str]) -> None:
    modules = set()
    for part in (*parts.TO_APPLY, *parts.TO_DELETE):
        if part.kind in kinds:
            modules.update(MODULES_OF_PARTS[part.name])
    for module in sorted(modules):
        operation_of(module)
        action_loader.get(f"daytwo.operators.{module}", class_only=True)
    for name in kinds:
        if kind := SERVED[name].kind:
            for code in vars(kind).values():
                if isinstance(code, Lazy):
                    code.load()
            validation.adapter(kind.declaration)
    if JAEGER.name in kinds:
        _build_the_tables_of_jaegers_options()


def _build_the_tables_of_jaegers_options() -> None:
    """They are built when a spec first has an option, which would be in every fork."""
    spec = {"allInOne": {"options": {"log-level": "info"}}}
    JAEGER.render(typed(Ref(JAEGER.name, "default", "example"), spec, JAEGER.declaration), Images())
