"""Whether the storage answers. A server stays ready without it, so one is asked for something that it must look up."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from .._core.libraries import urllib3, yaml
from .._core.objects import Json, Ref, dig
from .._core.redaction import masked_message
from .._kube.api_types import POD
from .._kube.connection import Connection
from . import v2_file
from .options import is_true
from .roles import QUERY_HTTP

ANSWERS, FAILS, UNCHECKED = "answers", "fails", "unchecked"
_SECONDS_FOR_THE_STORAGE, _SECONDS_FOR_THE_SERVER = 10, 3


class Health(NamedTuple):
    state: str
    reason: str = ""


class _Reply(NamedTuple):
    status: int
    body: Json

    @property
    def is_jaegers(self) -> bool:
        """The API server answers in its place if it cannot or may not pass the question on."""
        return "errors" in self.body


def ask(pod: Json, config_maps: Mapping[Ref, Json], connection: Connection) -> Health:
    """`pod` is a query server that is ready."""
    if not (api := _path_of_its_api(pod, config_maps)):
        return Health(UNCHECKED, "it is not known where the query server listens")
    reply = _get(f"{api}/services", connection, _SECONDS_FOR_THE_STORAGE)
    if reply is None:
        # A search with no service is turned down before the storage is asked.
        if (refusal := _get(f"{api}/traces", connection, _SECONDS_FOR_THE_SERVER)) and refusal.is_jaegers:
            return Health(FAILS, f"a query had no reply in {_SECONDS_FOR_THE_STORAGE} s")
        return Health(UNCHECKED, "the query server cannot be reached through the API server")
    if reply.is_jaegers and reply.status == 200:
        return Health(ANSWERS)
    if reply.is_jaegers and reply.status >= 500:
        return Health(FAILS, _fit_to_show("; ".join(str(dig(each, "msg")) for each in reply.body["errors"] or ())))
    return Health(UNCHECKED, _fit_to_show(reply.body.get("message") or f"the reply was HTTP {reply.status}"))


def _fit_to_show(text: object) -> str:
    return " ".join(masked_message(str(text)).split())[:300]


def _path_of_its_api(pod: Json, config_maps: Mapping[Ref, Json]) -> str:
    ref, container = Ref.of(pod), pod["spec"]["containers"][0]
    ports = [each["containerPort"] for each in container.get("ports", ()) if each.get("name") == QUERY_HTTP.name]
    base_path, has_tls = _listener(pod, config_maps)
    folders = [each for each in base_path.split("/") if each]
    if not ports or ".." in folders:
        return ""
    server = f"{'https' if has_tls else 'http'}:{ref.name}:{ports[0]}"
    return "/".join([POD.path(ref.namespace), server, "proxy", *(quote(each, safe="") for each in folders), "api"])


def _listener(pod: Json, config_maps: Mapping[Ref, Json]) -> tuple[str, bool]:
    """Its base path, and whether it has TLS."""
    if mounted := v2_file.mounted_by(pod["spec"]):
        config_map = config_maps.get(Ref("ConfigMap", Ref.of(pod).namespace, mounted.config_map))
        try:
            query = dig(yaml.safe_load(dig(config_map, "data", mounted.key, default="")), "extensions", "jaeger_query")
        except yaml.YAMLError:
            query = None
        return str(dig(query, "base_path", default="")), dig(query, "http", "tls") is not None
    flags = dict(each.partition("=")[::2] for each in pod["spec"]["containers"][0].get("args", ()))
    return flags.get("--query.base-path", ""), is_true(flags.get("--query.http.tls.enabled", ""))


def _get(path: str, connection: Connection, seconds: int) -> _Reply | None:
    """One try: here an error is the answer, and the client would retry it for a minute. None if there is no reply."""
    url, headers = connection.configuration.host + path, urllib3.HTTPHeaderDict(connection.headers())
    try:
        response = connection.pool.request("GET", url, headers=headers, retries=False, redirect=False, timeout=seconds)
    except (urllib3.exceptions.HTTPError, OSError):
        return None
    try:
        return _Reply(response.status, dict(json.loads(response.data)))
    except (ValueError, TypeError):
        return _Reply(response.status, {})
