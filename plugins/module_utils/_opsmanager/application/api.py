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

from ..._core.errors import NotNow, Refusal
from ..._core.libraries import requests
from ..._core.objects import Json
from ..._core.private_files import private_folder

ROOT = "/api/public/v1.0"
PAGE_SIZE = 500
_ATTEMPTS = 5
_FIRST_PAUSE_SECONDS = 0.05
_TIMEOUT_SECONDS = 60


class Rejected(Refusal):
    """An error with which the API has answered."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    @property
    def is_worth_repeating(self) -> bool:
        return self.status == 429 or self.status >= 500

    @property
    def means_absent(self) -> bool:
        """Whether Ops Manager itself says that the thing does not exist.

        A 404 with no error code may come from a server that is still starting.
        """
        return self.status in (400, 404) and self.code.endswith("_NOT_FOUND")


class Api:
    """A client that sends every request over the sockets that `connect` opens."""

    def __init__(
        self, connect: Callable[[], socket.socket], url: str, key: tuple[str, str] | None, key_name: str
    ) -> None:
        self._url = url + ROOT
        self._key_name = key_name
        self.session = requests.Session()
        self.session.trust_env = False
        if key:
            self.session.auth = requests.auth.HTTPDigestAuth(*key)
        self.session.mount(url, _tunnel_adapter(connect))

    @contextlib.contextmanager
    def trusting(self, authority: str) -> Iterator[Api]:
        """Opens the session. It trusts this authority, or the system's if that is empty."""
        with self.session, private_folder() as folder:
            file = Path(folder, "ca.crt")
            file.write_text(authority, encoding="utf-8")
            self.session.verify = str(file) if authority else True
            yield self

    def request(self, method: str, path: str, body: Json | None = None, **query: Any) -> Json:
        """Sends a request, and repeats it after a lost connection, a broken reply, throttling or a server error.

        A POST is never repeated here, since it may have arrived: the step looks again instead.
        """
        # urllib3's Retry ends with the headers, so it would not repeat a reply whose body is cut off or is not JSON.
        attempts = 1 if method == "POST" else _ATTEMPTS
        for attempt in range(attempts):
            time.sleep(_FIRST_PAUSE_SECONDS * (2**attempt - 1))
            try:
                reply = self.session.request(
                    method, self._url + path, json=body, params=query, timeout=_TIMEOUT_SECONDS, allow_redirects=False
                )
                if reply.status_code < 300:
                    return _content_of(method, reply)
            except (requests.RequestException, OSError, TypeError, ValueError) as error:
                cause = _root_cause(error)
                _refuse_untrusted_certificate(cause)
                failure = "no connection" if isinstance(cause, OSError) else "a broken reply"
                continue
            rejection = self._rejection(method, path, reply)
            if not rejection.is_worth_repeating:
                raise rejection
            failure = f"status {reply.status_code}"
        raise NotNow(f"Ops Manager to answer {method} {path} ({failure})")

    def _rejection(self, method: str, path: str, reply: Any) -> Rejected:
        code = ""
        detail = reply.reason
        with contextlib.suppress(ValueError, TypeError, KeyError):  # some errors have no body
            code = reply.json()["errorCode"]
            detail = f"{code}: {reply.json()['detail']}"
        if reply.status_code == 401:
            return Rejected(401, code, f"Ops Manager does not accept the API key in the {self._key_name}")
        return Rejected(reply.status_code, code, f"Ops Manager refused {method} {path} ({reply.status_code} {detail})")

    def get(self, path: str) -> Json | None:
        """Returns what is at this path, or None if Ops Manager says that it does not exist."""
        try:
            return self.request("GET", path)
        except Rejected as error:
            if error.means_absent:
                return None
            raise

    def items(self, path: str, **query: Any) -> list[Json]:
        """Returns the items on all pages of a list. A server may send fewer on a page than were asked for."""
        items: list[Json] = []
        for page_number in itertools.count(1):
            page = self.request("GET", path, pageNum=page_number, itemsPerPage=PAGE_SIZE, **query)
            results = page.get("results") or []
            items += results
            are_some_missing = len(items) < page.get("totalCount", 0)
            if not results:
                is_a_list = "results" in page or "totalCount" in page
                if are_some_missing or not is_a_list:
                    raise NotNow(f"Ops Manager to give the whole list of {path}")
                break
            if not are_some_missing and not _links_to_next_page(page):
                break
        return items


def _tunnel_adapter(connect: Callable[[], socket.socket]) -> Any:
    """Returns an adapter for requests whose connections come from `connect`, and not from the URL's host."""

    def new_socket(_connection: object) -> socket.socket:
        opened = connect()
        opened.settimeout(_TIMEOUT_SECONDS)
        return opened

    adapter = requests.adapters.HTTPAdapter()
    manager = adapter.poolmanager
    # Whatever `connect` leads to is the server, so the names in its certificate do not matter.
    manager.connection_pool_kw["assert_hostname"] = False
    pool_classes = {}
    for scheme, pool_class in manager.pool_classes_by_scheme.items():
        connection_class = type("Tunnel", (pool_class.ConnectionCls,), {"_new_conn": new_socket})
        pool_classes[scheme] = type("Pool", (pool_class,), {"ConnectionCls": connection_class})
    manager.pool_classes_by_scheme = pool_classes
    return adapter


def _content_of(method: str, reply: Any) -> Json:
    """Returns the body of a reply. Only the reply to a write may have none."""
    if not reply.content and method != "GET":
        return {}
    return dict(reply.json())


def _links_to_next_page(page: Json) -> bool:
    return any(link.get("rel") == "next" for link in page.get("links") or ())


def _root_cause(error: BaseException) -> BaseException:
    cause = error.__cause__ or error.__context__
    return _root_cause(cause) if cause else error


def _refuse_untrusted_certificate(cause: BaseException) -> None:
    if isinstance(cause, ssl.SSLCertVerificationError):
        raise Refusal(f"the certificate of Ops Manager does not pass with spec.security.tls.ca: {cause.verify_message}")
