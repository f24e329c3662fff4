"""Answering the API server's admission reviews. Only those that need work get a process of their own."""

from __future__ import annotations

import json
import logging
import threading
from collections.abc import Callable
from http import HTTPStatus

from plugins.module_utils._core.objects import Json
from plugins.module_utils._kube.client import Client
from plugins.module_utils._operator.admission import responses, triage

from .server import Reply, Request

# From a path and an AdmissionReview to the AdmissionReview that answers it.
Review = Callable[[str, Json], Json]

# Each takes a process, and so memory.
_MOST_REVIEWS_AT_ONCE = 4
_WAIT_FOR_A_TURN_SECONDS = 3
_NOT_CHECKED = {
    triage.VALIDATE: "the operator could not check this now; the resource's status will say if it is refused",
    triage.INJECT: "the operator could not look for Jaeger's agent now; if one is asked for, it is added later",
}

_log = logging.getLogger(__name__)


class Webhooks:
    def __init__(self, settings: Json, client: Client, review: Review) -> None:
        self._settings = settings
        self._client = client
        self._review = review
        self._turns = threading.Semaphore(_MOST_REVIEWS_AT_ONCE)

    def reply(self, request: Request) -> Reply:
        try:
            asked = json.loads(request.body)
            uid = asked["request"]["uid"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return Reply(HTTPStatus.BAD_REQUEST, b"this is no AdmissionReview\n")
        try:
            answer = self._answer(request.path, asked)
        except Exception as error:  # no fault of ours may stop a write
            _log.error("%s admits a request unchecked: %s: %s", request.path, type(error).__name__, error)
            answer = responses.admitted(uid, [_NOT_CHECKED[request.path]])
        return Reply(HTTPStatus.OK, json.dumps(answer).encode(), "application/json")

    def _answer(self, path: str, asked: Json) -> Json:
        if answer := triage.answer_without_work(path, asked["request"], self._settings, self._client):
            return answer
        if not self._turns.acquire(timeout=_WAIT_FOR_A_TURN_SECONDS):
            raise TimeoutError("too many reviews at once")
        try:
            return self._review(path, asked)
        finally:
            self._turns.release()
