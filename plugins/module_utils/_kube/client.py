"""Requests to the API server, with retries and paging."""

from __future__ import annotations

import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from .._core.errors import DaytwoError, Refusal, Unreachable, did_you_mean
from .._core.libraries import urllib3
from .._core.objects import Json, dig
from .._core.redaction import masked_complaint
from . import door
from .api_types import KNOWN, LEASE, NODE, POD, ApiType, version_path
from .connection import Connection

FIELD_MANAGER = "daytwo"
PAGE_SIZE = 500
# A cluster that never answered is misconfigured; one that did may be restarting.
PATIENCE_AT_FIRST = 2.0
PATIENCE_ONCE_SEEN = 60.0
_METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class ApiError(DaytwoError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._of_thread = threading.local()
        self._clock_offset: float | None = None
        self._served: dict[str, dict[str, ApiType]] = {}

    @property
    def before_write(self) -> Callable[[], None]:
        """Raises if the write must not be made. Each thread sets its own."""
        return getattr(self._of_thread, "before_write", lambda: None)

    @before_write.setter
    def before_write(self, guard: Callable[[], None]) -> None:
        self._of_thread.before_write = guard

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
        url = self.connection.configuration.host + path + (f"?{urlencode(query)}" if query else "")
        started = time.monotonic()
        pause = 0.1
        while True:
            if method != "GET" and not path.startswith(version_path(LEASE.api_version)):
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
                if (retry_after := response.headers.get("Retry-After", "")).isdigit():
                    pause = max(pause, float(retry_after))
            if time.monotonic() + pause - started > patience:
                raise failure
            time.sleep(pause * random.uniform(1, 1.2))
            pause = min(pause * 2, 5)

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
            date = response.headers.get("Date")
            self._clock_offset = parsedate_to_datetime(date).timestamp() + 0.5 - time.time() if date else 0.0
        return response

    def _unreachable(self, error: BaseException) -> Unreachable:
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
        return self._unless_missing("GET", api.path(namespace, name))

    def _unless_missing(self, method: str, path: str, body: Json | None = None) -> Json | None:
        try:
            return self.json(method, path, body)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, api: ApiType, namespace: str = "", *, metadata_only: bool = False, **selectors: str) -> list[Json]:
        headers = {"Accept": _METADATA_ONLY} if metadata_only else {}
        for attempts_left in (2, 1, 0):
            try:
                found = list(self._pages(api.path(namespace), headers, selectors))
                break
            except ApiError as error:
                if error.status != 410 or not attempts_left:  # 410: the page token expired
                    raise
        if api in (POD, NODE):  # never applied, so most of their bulk is of no use
            for item in found:
                item["metadata"].pop("managedFields", None)
                item.get("status", {}).pop("images", None)
        return [{**item, "apiVersion": api.api_version, "kind": api.kind} for item in found]

    def _pages(self, path: str, headers: Json, query: Json) -> Iterator[Json]:
        while True:
            page = self.json("GET", path, headers=headers, limit=PAGE_SIZE, **query)
            yield from page.get("items") or ()
            if not (token := dig(page, "metadata", "continue")):
                return
            query = {**query, "continue": token}

    def path_of(self, body: Json) -> str:
        return self.type_of(body).path(body["metadata"].get("namespace", ""), body["metadata"]["name"])

    def apply(self, body: Json, **query: str) -> Json:
        headers = {"Content-Type": "application/apply-patch+yaml"}
        options = {"fieldManager": FIELD_MANAGER, "force": "true", "fieldValidation": "Strict", **query}
        return self.json("PATCH", self.path_of(body), body, headers=headers, **options)

    def create(self, body: Json, **query: str) -> Json | None:
        """None if it exists already."""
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

    def delete(self, body: Json, precondition: str = "uid", grace_seconds: int | None = None) -> None:
        """Deletes the object that was seen, never a successor with the same name."""
        door.require_open_to_delete(body)
        options = {"propagationPolicy": "Background", "preconditions": {precondition: body["metadata"][precondition]}}
        self._unless_missing("DELETE", self.path_of(body), {**options, "gracePeriodSeconds": grace_seconds})

    def served(self, api_version: str, *, fresh: bool = False) -> dict[str, ApiType]:
        if fresh or api_version not in self._served:
            listing = self._unless_missing("GET", version_path(api_version)) or {}
            self._served[api_version] = {
                each["kind"]: ApiType(api_version, each["kind"], each["name"], each["namespaced"])
                for each in listing.get("resources", ())
                if "/" not in each["name"]
            }
        return self._served[api_version]

    def type_of(self, body: Json) -> ApiType:
        api_version, kind = body["apiVersion"], body["kind"]
        if found := KNOWN.get((api_version, kind)) or self.served(api_version).get(kind):
            return found
        hint = did_you_mean(kind, self.served(api_version))
        raise Refusal(f"the cluster does not serve the kind {kind} in {api_version}{hint}")


def _api_error(response: Any) -> ApiError:
    try:
        message = json.loads(response.data)["message"]
    except (ValueError, KeyError, TypeError):
        message = f"HTTP {response.status} {response.reason}"
    if response.status == 401:
        message = "the cluster rejected the credentials (Unauthorized)"
    return ApiError(response.status, masked_complaint(message))


def _is_transient(error: ApiError) -> bool:
    # The API server reports a field that is not in the schema with status 500.
    return error.status == 429 or (error.status >= 500 and "failed to create typed patch" not in str(error))
