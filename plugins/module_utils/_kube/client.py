"""Requests to the API server, with retries and paging."""

from __future__ import annotations

import contextlib
import json
import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from .._core.errors import DaytwoError, Refusal, Unreachable, did_you_mean
from .._core.libraries import urllib3
from .._core.objects import Json, Ref, dig
from .._core.secrets.redaction import masked_complaint
from . import destruction_guard
from .api_types import KNOWN, LEASE, NODE, POD, ApiType, version_path
from .connection import Connection

FIELD_MANAGER = "daytwo"
PAGE_SIZE = 500
# A cluster that never answered is misconfigured; one that did may be restarting.
PATIENCE_AT_FIRST = 2.0
PATIENCE_ONCE_SEEN = 60.0
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5
_METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class ApiError(DaytwoError):
    """The API server answered with an error, whose HTTP status is in `status`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._of_thread = threading.local()
        # How far the API server's clock is ahead of ours. It is None until the server has answered once.
        self._clock_offset: float | None = None
        self._served: dict[str, dict[str, ApiType]] = {}
        # Is told of each object that is asked for by name, whether it exists or not.
        self.before_get: Callable[[Ref], None] = lambda _ref: None

    @property
    def before_write(self) -> Callable[[], None]:
        """The guard that is called before each write, and raises if it must not be made. Each thread sets its own."""
        return getattr(self._of_thread, "before_write", lambda: None)

    @before_write.setter
    def before_write(self, guard: Callable[[], None]) -> None:
        self._of_thread.before_write = guard

    @contextlib.contextmanager
    def retrying_for(self, seconds: float) -> Iterator[None]:
        """Has this thread give a failing request up sooner than it usually would."""
        before = self._longest_patience
        self._of_thread.longest_patience = seconds
        try:
            yield
        finally:
            self._of_thread.longest_patience = before

    @property
    def _longest_patience(self) -> float:
        return getattr(self._of_thread, "longest_patience", math.inf)

    def now(self) -> float:
        """The API server's time, so that runs on different machines agree about Leases."""
        return time.time() + (self._clock_offset or 0.0)

    def request(
        self,
        method: str,
        path: str,
        body: Json | list[Json] | None = None,
        *,
        headers: Json | None = None,
        **query: Any,
    ) -> bytes:
        """Sends a request and returns the reply. It tries again after throttling, server errors and lost contact."""
        url = self.connection.configuration.host + path
        if query:
            url += f"?{urlencode(query)}"
        # The guard looks at Leases, so their own writes do not ask it.
        is_guarded = method != "GET" and not path.startswith(version_path(LEASE.api_version))
        started = time.monotonic()
        pause = _FIRST_PAUSE_SECONDS
        while True:
            if is_guarded:
                self.before_write()
            try:
                response = self._send(method, url, body, headers or {})
            except (urllib3.exceptions.HTTPError, OSError) as error:
                failure: DaytwoError = self._unreachable(error)
                patience = PATIENCE_AT_FIRST if self._clock_offset is None else PATIENCE_ONCE_SEEN
            else:
                if response.status < 300:
                    return bytes(response.data)
                failure = _api_error(response)
                patience = PATIENCE_ONCE_SEEN if _is_transient(failure) else 0
                retry_after = response.headers.get("Retry-After", "")
                if retry_after.isdigit():
                    pause = max(pause, float(retry_after))
            if time.monotonic() + pause - started > min(patience, self._longest_patience):
                raise failure
            time.sleep(pause * random.uniform(1, 1.2))
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def _send(self, method: str, url: str, body: Json | list[Json] | None, headers: Json) -> Any:
        all_headers = urllib3.HTTPHeaderDict(self.connection.headers())
        all_headers.update({"Accept": "application/json", "Content-Type": "application/json", **headers})
        response = self.connection.pool.request(
            method,
            url,
            body=None if body is None else json.dumps(body, ensure_ascii=False).encode(),
            headers=all_headers,
            retries=False,
            redirect=False,
            timeout=urllib3.Timeout(connect=5, read=35),
        )
        if self._clock_offset is None:
            self._clock_offset = _clock_offset_of(response)
        return response

    def _unreachable(self, error: BaseException) -> Unreachable:
        """Makes an error that gives the first cause, since the libraries wrap that in several layers."""
        while cause := error.__cause__ or error.__context__:
            error = cause
        reason = getattr(error, "strerror", None) or error
        return Unreachable(f"cannot reach the cluster at {self.connection.configuration.host}: {reason}")

    def json(self, method: str, path: str, body: Json | None = None, **options: Any) -> Json:
        reply = self.request(method, path, body, **options)
        try:
            return dict(json.loads(reply))
        except (ValueError, TypeError):
            raise Unreachable(f"{self.connection.configuration.host} does not answer like a Kubernetes API") from None

    def get(self, api: ApiType, namespace: str, name: str) -> Json | None:
        self.before_get(Ref(api.kind, namespace, name))
        return self._unless_missing("GET", api.path(namespace, name))

    def _unless_missing(self, method: str, path: str, body: Json | None = None) -> Json | None:
        try:
            return self.json(method, path, body)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, api: ApiType, namespace: str = "", *, metadata_only: bool = False, **selectors: str) -> list[Json]:
        """Lists the objects of a kind, in one namespace or in all."""
        headers = {"Accept": _METADATA_ONLY} if metadata_only else {}
        items = self._whole_listing(api.path(namespace), headers, selectors)
        if api in (POD, NODE):  # never applied, so most of their bulk is of no use
            for item in items:
                item["metadata"].pop("managedFields", None)
                item.get("status", {}).pop("images", None)
        return [{**item, "apiVersion": api.api_version, "kind": api.kind} for item in items]

    def _whole_listing(self, path: str, headers: Json, query: Json) -> list[Json]:
        """Reads every page. If the token for the next page has expired, it starts again, up to two times."""
        for _attempt in range(2):
            try:
                return list(self._pages(path, headers, query))
            except ApiError as error:
                if error.status != 410:
                    raise
        return list(self._pages(path, headers, query))

    def _pages(self, path: str, headers: Json, query: Json) -> Iterator[Json]:
        while True:
            page = self.json("GET", path, headers=headers, limit=PAGE_SIZE, **query)
            yield from page.get("items") or ()
            token = dig(page, "metadata", "continue")
            if not token:
                return
            query = {**query, "continue": token}

    def path_of(self, body: Json) -> str:
        return self.type_of(body).path(body["metadata"].get("namespace", ""), body["metadata"]["name"])

    def apply(self, body: Json, **query: str) -> Json:
        headers = {"Content-Type": "application/apply-patch+yaml"}
        options = {"fieldManager": FIELD_MANAGER, "force": "true", "fieldValidation": "Strict", **query}
        return self.json("PATCH", self.path_of(body), body, headers=headers, **options)

    def create(self, body: Json, **query: str) -> Json | None:
        """Creates an object and returns it, or returns None if it exists already."""
        path = self.type_of(body).path(body["metadata"].get("namespace", ""))
        try:
            return self.json("POST", path, body, fieldManager=FIELD_MANAGER, fieldValidation="Strict", **query)
        except ApiError as error:
            if error.status == 409:
                return None
            raise

    def patch(self, body: Json, changes: Json, manager: str = FIELD_MANAGER) -> Json:
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.json("PATCH", self.path_of(body), changes, headers=headers, fieldManager=manager)

    def delete(
        self, body: Json, precondition: str = "uid", grace_seconds: int | None = None, propagation: str = "Background"
    ) -> None:
        """Deletes the object that was seen, never a successor with the same name. `Orphan` keeps what it owns."""
        destruction_guard.require_allowed_to_delete(body)
        options = {"propagationPolicy": propagation, "preconditions": {precondition: body["metadata"][precondition]}}
        self._unless_missing("DELETE", self.path_of(body), {**options, "gracePeriodSeconds": grace_seconds})

    def served(self, api_version: str, *, fresh: bool = False) -> dict[str, ApiType]:
        """The kinds that the cluster serves in an API version, by name. It asks only once, unless `fresh`."""
        if fresh or api_version not in self._served:
            listing = self._unless_missing("GET", version_path(api_version)) or {}
            self._served[api_version] = {
                resource["kind"]: ApiType(api_version, resource["kind"], resource["name"], resource["namespaced"])
                for resource in listing.get("resources", ())
                if "/" not in resource["name"]  # a subresource, such as pods/log
            }
        return self._served[api_version]

    def versions_of(self, group: str) -> list[str]:
        """The API versions in which the cluster serves a group."""
        listing = self._unless_missing("GET", f"/apis/{group}") or {}
        return [version["groupVersion"] for version in listing.get("versions", ())]

    def type_of(self, body: Json) -> ApiType:
        api_version, kind = body["apiVersion"], body["kind"]
        api = KNOWN.get((api_version, kind)) or self.served(api_version).get(kind)
        if not api:
            hint = did_you_mean(kind, self.served(api_version))
            raise Refusal(f"the cluster does not serve the kind {kind} in {api_version}{hint}")
        return api


def _clock_offset_of(response: Any) -> float:
    date = response.headers.get("Date")
    if not date:
        return 0.0
    # The header has whole seconds, so on average it is half a second behind.
    server_time: float = parsedate_to_datetime(date).timestamp() + 0.5
    return server_time - time.time()


def _api_error(response: Any) -> ApiError:
    try:
        message = json.loads(response.data)["message"]
    except (ValueError, KeyError, TypeError):
        message = f"HTTP {response.status} {response.reason}"
    if response.status == 401:
        message = "the cluster rejected the credentials (Unauthorized)"
    return ApiError(response.status, masked_complaint(message))


def _is_transient(error: ApiError) -> bool:
    if error.status == 429:
        return True
    # The API server reports a field that is not in the schema with status 500.
    return error.status >= 500 and "failed to create typed patch" not in str(error)
