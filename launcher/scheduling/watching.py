"""Watching the resources' objects, their pods, and the Secrets and ConfigMaps that they may read.

No object is kept, and of a Secret only the metadata is ever asked for.
"""

from __future__ import annotations

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from urllib.parse import urlencode

from plugins.module_utils._core.errors import DaytwoError
from plugins.module_utils._core.libraries import urllib3
from plugins.module_utils._core.objects import Json, Ref, digest
from plugins.module_utils._kube import api_types as api
from plugins.module_utils._kube.client import Client
from plugins.module_utils._kube.ownership import KIND_LABEL, owner_of
from plugins.module_utils._operator.catalog import SERVED, SWEEP

log = logging.getLogger(__name__)
# Anyone's may be read by a step, so these are watched whatever their labels.
_INPUTS = (api.SECRET, api.CONFIG_MAP)
# The steps wait for the status of these. That of the others changes often, and means nothing to them.
_WITH_A_STATUS = (api.POD, api.JOB, api.DEPLOYMENT, api.DAEMON_SET, api.STATEFUL_SET)
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"
_SECONDS_OF_ONE_REQUEST = 300
_LONGEST_PAUSE_SECONDS = 30

OnChange = Callable[[Ref, Ref | None], None]


def watched_for(kind: str) -> list[api.ApiType]:
    served = SERVED[kind]
    if served is SWEEP:
        return []
    has_jobs = any("jobs" in rule["resources"] for rule in served.rights_in_namespace)
    return [api.SECRET, api.POD, *served.children, *([api.JOB] if has_jobs else [])]


class Watches:
    def __init__(
        self, client: Client, namespaces: list[str], on_change: OnChange, on_gap: Callable[[str], None]
    ) -> None:
        self._client = client
        self._namespaces = namespaces or [""]
        self._on_change = on_change
        self._on_gap = on_gap
        self._started: set[api.ApiType] = set()
        self._lock = threading.Lock()

    def start_those_of(self, kind: str) -> None:
        with self._lock:
            new = set(watched_for(kind)) - self._started
            self._started |= new
        for api_type in new:
            for namespace in self._namespaces:
                watch = Watch(self._client, api_type, namespace, self._on_change, self._on_gap)
                threading.Thread(target=watch.follow_forever, daemon=True).start()


class Watch:
    def __init__(
        self, client: Client, api_type: api.ApiType, namespace: str, on_change: OnChange, on_gap: Callable[[str], None]
    ) -> None:
        self._client = client
        self._api = api_type
        self._namespace = namespace
        self._on_change = on_change
        self._on_gap = on_gap
        self._selector = {} if api_type in _INPUTS else {"labelSelector": KIND_LABEL}
        self._needs_the_spec = api_type not in (*_INPUTS, *_WITH_A_STATUS)
        # Where the last request has ended. Empty if the API server no longer has what came since.
        self._version = ""
        # A digest of each object without its status, by uid.
        self._digests: dict[str, str] = {}

    def follow_forever(self) -> None:
        pause = 1
        while True:
            try:
                self.follow_once()
                pause = 1
            except (DaytwoError, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
                log.error("cannot watch %s in %s: %s", self._api.plural, self._namespace or "the cluster", error)
                time.sleep(pause)
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def follow_once(self) -> None:
        if not self._version:
            self._begin_from_now()
        for event in self._events():
            body = event["object"]
            if event["type"] == "ERROR":
                self._version = ""
                raise DaytwoError(body.get("message", "the watch has failed"))
            self._version = body["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK" and self._matters(event["type"], body):
                self._report(body)

    def _begin_from_now(self) -> None:
        headers = {"Accept": _METADATA.format("List")}
        listing = self._client.json("GET", self._api.path(self._namespace), headers=headers, limit=1)
        self._version = listing["metadata"]["resourceVersion"]
        self._digests.clear()
        self._on_gap(self._namespace)

    def _events(self) -> Iterator[Json]:
        connection = self._client.connection
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": self._version,
            "timeoutSeconds": _SECONDS_OF_ONE_REQUEST,
            **self._selector,
        }
        headers = urllib3.HTTPHeaderDict(connection.headers())
        headers["Accept"] = "application/json" if self._needs_the_spec else _METADATA.format("")
        response = connection.pool.request(
            "GET",
            f"{connection.configuration.host}{self._api.path(self._namespace)}?{urlencode(query)}",
            headers=headers,
            retries=False,
            preload_content=False,
            timeout=urllib3.Timeout(connect=5, read=_SECONDS_OF_ONE_REQUEST + 30),
        )
        with response:
            if response.status == 410:
                self._version = ""
            if response.status != 200:
                raise DaytwoError(f"HTTP {response.status} {response.reason}")
            for line in response:
                yield json.loads(line)

    def _matters(self, change: str, body: Json) -> bool:
        if not self._needs_the_spec:
            return True
        metadata = body["metadata"]
        before = self._digests.pop(metadata["uid"], None)
        if change == "DELETED":
            return True
        content = {key: value for key, value in body.items() if key not in ("metadata", "status")}
        self._digests[metadata["uid"]] = digest([content, metadata.get("labels"), metadata.get("annotations")])
        return self._digests[metadata["uid"]] != before

    def _report(self, body: Json) -> None:
        changed = Ref.of({**body, "kind": self._api.kind})
        kind, name = owner_of(body)
        self._on_change(changed, Ref(kind, changed.namespace, name) if kind and name else None)
