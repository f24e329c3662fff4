"""Whether the storage answers. A server stays ready without it, so one is asked for something that it must look up."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from ..._core.libraries import urllib3, yaml
from ..._core.objects import Json, Ref, dig
from ..._core.secrets.redaction import masked_message
from ..._kube.api_types import POD
from ..._kube.connection import Connection
from ..ports import QUERY_HTTP
from ..spec.options import is_true
from ..v2 import config_file

ANSWERS = "answers"
FAILS = "fails"
UNCHECKED = "unchecked"
_SECONDS_FOR_THE_STORAGE = 10
_SECONDS_FOR_THE_SERVER = 3
_LONGEST_REASON = 300


class Health(NamedTuple):
    # One of ANSWERS, FAILS and UNCHECKED.
    state: str
    reason: str = ""


class _Reply(NamedTuple):
    status: int
    body: Json

    @property
    def is_from_jaeger(self) -> bool:
        """Whether Jaeger answered. The API server does so in its place if it cannot or may not pass the question on."""
        return "errors" in self.body


class _Listener(NamedTuple):
    base_path: str
    has_tls: bool


def ask_query_server(pod: Json, config_maps: Mapping[Ref, Json], connection: Connection) -> Health:
    """Asks a query server that is ready for its list of services, through the API server's proxy."""
    api_path = _path_of_its_api(pod, config_maps)
    if not api_path:
        return Health(UNCHECKED, "it is not known where the query server listens")

    reply = _get(f"{api_path}/services", connection, _SECONDS_FOR_THE_STORAGE)
    if reply is None:
        return _health_after_no_reply(api_path, connection)
    if reply.is_from_jaeger and reply.status == 200:
        return Health(ANSWERS)
    if reply.is_from_jaeger and reply.status >= 500:
        messages = [str(dig(error, "msg")) for error in reply.body["errors"] or ()]
        return Health(FAILS, _fit_to_show("; ".join(messages)))
    return Health(UNCHECKED, _fit_to_show(reply.body.get("message") or f"the reply was HTTP {reply.status}"))


def _health_after_no_reply(api_path: str, connection: Connection) -> Health:
    """Tells a storage that hangs from a server that cannot be reached."""
    # A search with no service is turned down before the storage is asked.
    reply = _get(f"{api_path}/traces", connection, _SECONDS_FOR_THE_SERVER)
    if reply and reply.is_from_jaeger:
        return Health(FAILS, f"a query had no reply in {_SECONDS_FOR_THE_STORAGE} s")
    return Health(UNCHECKED, "the query server cannot be reached through the API server")


def _fit_to_show(message: object) -> str:
    """Returns the message on one short line, with no secret in it."""
    one_line = " ".join(masked_message(str(message)).split())
    return one_line[:_LONGEST_REASON]


def _path_of_its_api(pod: Json, config_maps: Mapping[Ref, Json]) -> str:
    """Returns the API server's path to the pod's HTTP API, or nothing if that is not known."""
    ref = Ref.of(pod)
    container = pod["spec"]["containers"][0]
    ports = [port["containerPort"] for port in container.get("ports", ()) if port.get("name") == QUERY_HTTP.name]
    listener = _listener_of(pod, config_maps)
    folders = [quote(folder, safe="") for folder in listener.base_path.split("/") if folder]
    if not ports or ".." in folders:
        return ""
    scheme = "https" if listener.has_tls else "http"
    return "/".join([POD.path(ref.namespace), f"{scheme}:{ref.name}:{ports[0]}", "proxy", *folders, "api"])


def _listener_of(pod: Json, config_maps: Mapping[Ref, Json]) -> _Listener:
    mounted = config_file.mounted_by(pod["spec"])
    if not mounted:
        return _listener_of_v1(pod["spec"]["containers"][0])
    config_map = config_maps.get(Ref("ConfigMap", Ref.of(pod).namespace, mounted.config_map))
    return _listener_of_v2(dig(config_map, "data", mounted.key, default=""))


def _listener_of_v1(container: Json) -> _Listener:
    flags = {}
    for argument in container.get("args", ()):
        flag, _equals, value = argument.partition("=")
        flags[flag] = value
    return _Listener(flags.get("--query.base-path", ""), is_true(flags.get("--query.http.tls.enabled", "")))


def _listener_of_v2(config_text: str) -> _Listener:
    try:
        query = dig(yaml.safe_load(config_text), "extensions", "jaeger_query")
    except yaml.YAMLError:
        query = None
    return _Listener(str(dig(query, "base_path", default="")), dig(query, "http", "tls") is not None)


def _get(path: str, connection: Connection, seconds: int) -> _Reply | None:
    """Sends one request, and returns None if there is no reply.

    It goes past the client, which would retry an error for a minute. Here an error is the answer.
    """
    url = connection.configuration.host + path
    headers = urllib3.HTTPHeaderDict(connection.headers())
    try:
        response = connection.pool.request("GET", url, headers=headers, retries=False, redirect=False, timeout=seconds)
    except (urllib3.exceptions.HTTPError, OSError):
        return None
    try:
        return _Reply(response.status, dict(json.loads(response.data)))
    except (ValueError, TypeError):
        return _Reply(response.status, {})
