"""Who may read the metrics. The API server says whose a token is, and whether that user may get /metrics."""

from __future__ import annotations

import hashlib
import logging
import threading
import time
from collections.abc import Callable
from http import HTTPStatus

from plugins.module_utils._core.errors import DaytwoError
from plugins.module_utils._core.objects import Json, dig, present
from plugins.module_utils._kube.client import Client

PATH = "/metrics"
_REMEMBER_SECONDS = 30
_MOST_REMEMBERED = 256
_PATIENCE_SECONDS = 1

_log = logging.getLogger(__name__)


class MetricsAccess:
    def __init__(self, client: Client, clock: Callable[[], float] = time.monotonic) -> None:
        self._client = client
        self._clock = clock
        # By the digest of a token, oldest first: the verdict, and until when it holds.
        self._verdicts: dict[bytes, tuple[HTTPStatus, float]] = {}
        self._lock = threading.Lock()

    def verdict(self, authorization: str) -> HTTPStatus:
        """Judges the header `Authorization`. If the API server cannot be asked, nobody is let in."""
        scheme, _space, token = authorization.strip().partition(" ")
        if scheme.lower() != "bearer" or not token:
            return HTTPStatus.UNAUTHORIZED

        key = hashlib.sha256(token.encode()).digest()
        remembered = self._verdicts.get(key)
        if remembered and self._clock() < remembered[1]:
            return remembered[0]
        try:
            verdict = self._ask(token.strip())
        except DaytwoError as error:
            _log.error("a caller of %s could not be checked: %s", PATH, error)
            return HTTPStatus.SERVICE_UNAVAILABLE
        self._remember(key, verdict)
        return verdict

    def _remember(self, key: bytes, verdict: HTTPStatus) -> None:
        with self._lock:
            self._verdicts[key] = (verdict, self._clock() + _REMEMBER_SECONDS)
            if len(self._verdicts) > _MOST_REMEMBERED:
                del self._verdicts[next(iter(self._verdicts))]

    def _ask(self, token: str) -> HTTPStatus:
        identity = self._review("authentication.k8s.io/v1", "TokenReview", {"token": token})
        if not identity.get("authenticated"):
            return HTTPStatus.UNAUTHORIZED
        user = identity["user"]
        question = {
            "user": user.get("username"),
            "uid": user.get("uid"),
            "groups": user.get("groups"),
            "extra": user.get("extra"),
            "nonResourceAttributes": {"verb": "get", "path": PATH},
        }
        access = self._review("authorization.k8s.io/v1", "SubjectAccessReview", present(question))
        return HTTPStatus.OK if access.get("allowed") else HTTPStatus.FORBIDDEN

    def _review(self, api_version: str, kind: str, spec: Json) -> Json:
        body = {"apiVersion": api_version, "kind": kind, "spec": spec}
        with self._client.retrying_for(_PATIENCE_SECONDS):
            reply = self._client.json("POST", f"/apis/{api_version}/{kind.lower()}s", body)
        return dict(dig(reply, "status", default={}))
