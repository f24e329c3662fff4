"""Ops Manager's public API."""

from __future__ import annotations

import contextlib
import itertools
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .._core.errors import NotNow, Refusal
from .._core.libraries import requests
from .._core.objects import Json
from .._core.private_files import private_folder

ROOT = "/api/public/v1.0"
PAGE_SIZE = 500
_ATTEMPTS = 5
_SECONDS = 60


class Rejected(Refusal):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def means_absent(self) -> bool:
        """By Ops Manager's own word: a 404 with no code may come from a server that is still starting."""
        return self.status in (400, 404) and self.code.endswith("_NOT_FOUND")


class Api:
    """Whatever `connect` leads to is the server, so the names in its certificate do not matter."""

    def __init__(
        self, connect: Callable[[], socket.socket], url: str, key: tuple[str, str] | None, key_name: str
    ) -> None:
        self._url, self._key_name = url + ROOT, key_name
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.auth = key and requests.auth.HTTPDigestAuth(*key)

        def connected(_connection: object) -> socket.socket:
            opened = connect()
            opened.settimeout(_SECONDS)
            return opened

        adapter = requests.adapters.HTTPAdapter()
        adapter.poolmanager.connection_pool_kw["assert_hostname"] = False
        adapter.poolmanager.pool_classes_by_scheme = {
            scheme: type(
                "Pool", (pool,), {"ConnectionCls": type("Tunnel", (pool.ConnectionCls,), {"_new_conn": connected})}
            )
            for scheme, pool in adapter.poolmanager.pool_classes_by_scheme.items()
        }
        self.session.mount(url, adapter)

    @contextlib.contextmanager
    def trusting(self, authority: str) -> Iterator[Api]:
        with self.session, private_folder() as folder:
            file = Path(folder, "ca.crt")
            file.write_text(authority, encoding="utf-8")
            self.session.verify = str(file) if authority else True
            yield self

    def request(self, method: str, path: str, body: Json | None = None, **query: Any) -> Json:
        """A POST is never repeated here, since it may have arrived: the step looks again instead."""
        for attempt in range(1 if method == "POST" else _ATTEMPTS):
            time.sleep(0.05 * (2**attempt - 1))
            try:
                reply = self.session.request(
                    method, self._url + path, json=body, params=query, timeout=_SECONDS, allow_redirects=False
                )
                if reply.status_code < 300:
                    return dict(reply.json()) if reply.content or method == "GET" else {}
            except (requests.RequestException, OSError, TypeError, ValueError) as error:
                failure = _cause(error)
                continue
            rejection = self._rejection(method, path, reply)
            if reply.status_code < 500 and reply.status_code != 429:
                raise rejection
            failure = f"status {reply.status_code}"
        raise NotNow(f"Ops Manager to answer {method} {path} ({failure})")

    def _rejection(self, method: str, path: str, reply: Any) -> Rejected:
        code, detail = "", reply.reason
        with contextlib.suppress(ValueError, TypeError, KeyError):  # some errors have no body
            code = reply.json()["errorCode"]
            detail = f"{code}: {reply.json()['detail']}"
        if reply.status_code == 401:
            return Rejected(401, code, f"Ops Manager does not accept the API key in the {self._key_name}")
        return Rejected(reply.status_code, code, f"Ops Manager refused {method} {path} ({reply.status_code} {detail})")

    def get(self, path: str) -> Json | None:
        try:
            return self.request("GET", path)
        except Rejected as error:
            if error.means_absent:
                return None
            raise

    def items(self, path: str, **query: Any) -> list[Json]:
        """Every page. A server may send fewer items than were asked for."""
        found: list[Json] = []
        for number in itertools.count(1):
            page = self.request("GET", path, pageNum=number, itemsPerPage=PAGE_SIZE, **query)
            found += page.get("results") or ()
            is_short = len(found) < page.get("totalCount", 0)
            if not page.get("results") and (is_short or not page.keys() & {"results", "totalCount"}):
                raise NotNow(f"Ops Manager to give the whole list of {path}")
            has_next = any(link.get("rel") == "next" for link in page.get("links") or ())
            if not page.get("results") or not (has_next or is_short):
                break
        return found


def _cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        raise Refusal(f"the certificate of Ops Manager does not pass with spec.security.tls.ca: {error.verify_message}")
    return "no connection" if isinstance(error, OSError) else "a broken reply"
