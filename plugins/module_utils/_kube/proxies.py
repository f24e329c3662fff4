"""A proxy in front of the API server, used in the same way by requests and by the tunnels to pods."""

from __future__ import annotations

import base64
import copy
import importlib.util
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from .._core.errors import InvalidInput
from .._core.libraries import kubernetes, requests, urllib3
from .._core.objects import Json

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080, "socks4": 1080, "socks4a": 1080}
_LOGIN_HEADER = "proxy-authorization"


def normalize(configuration: Any) -> None:
    """Leaves the client's configuration with no proxy, or with one in the form that its libraries understand."""
    if not configuration.proxy or requests.utils.should_bypass_proxies(configuration.host, configuration.no_proxy):
        configuration.proxy = None
        configuration.proxy_headers = None
        return
    url = _parsed(configuration.proxy)
    if url.scheme.startswith("socks"):
        _require("socks", "PySocks")
        if url.scheme == "socks5":
            # As kubectl does, let the proxy resolve the cluster's name: it may be known only behind it.
            url = url._replace(scheme="socks5h")
        configuration.proxy = url.geturl()
        return
    # urllib3 would pass over a login in the URL, so that becomes a header.
    if login := _login(url):
        from_url = urllib3.make_headers(proxy_basic_auth=":".join(login))
        configuration.proxy_headers = from_url | (configuration.proxy_headers or {})
    host_and_port = url.netloc.rpartition("@")[2]
    configuration.proxy = url._replace(netloc=host_and_port).geturl()


def pool_manager(configuration: Any) -> Any:
    """Makes the pool of connections for requests, through the proxy if there is one."""
    if not (configuration.proxy or "").startswith("socks"):
        return kubernetes.client.rest.RESTClientObject(configuration).pool_manager
    # Older releases of the client know no SOCKS, so it is asked only for its TLS settings.
    direct = copy.copy(configuration)
    direct.proxy = None
    socks = importlib.import_module("urllib3.contrib.socks")  # needs PySocks, which is optional
    return socks.SOCKSProxyManager(configuration.proxy, **pool_manager(direct).connection_pool_kw)


def websocket_options(configuration: Any) -> Json:
    """The arguments that make websocket-client use the same proxy as the requests do, or none."""
    if not configuration.proxy:
        # Without a host, the library would look for a proxy in the environment.
        return {"http_proxy_host": "none", "http_no_proxy": ["*"]}
    url = _parsed(configuration.proxy)
    if url.scheme == "https":
        raise InvalidInput("proxy: exec and port forwarding cannot go through an https:// proxy; use http:// or SOCKS")
    if url.scheme != "http":
        _require("python_socks", "python-socks")
    login = _login(url)
    if header := (configuration.proxy_headers or {}).get(_LOGIN_HEADER):
        user, _colon, password = base64.b64decode(header.split()[1]).decode("latin-1").partition(":")
        login = (user, password)
    return {
        "proxy_type": url.scheme,
        "http_proxy_host": url.hostname,
        "http_proxy_port": url.port or _DEFAULT_PORTS[url.scheme],
        "http_proxy_auth": login,
        "http_no_proxy": configuration.no_proxy.split(",") if configuration.no_proxy else None,
    }


def _parsed(proxy: str) -> SplitResult:
    """Parses the proxy's URL. The message for a wrong one leaves it out, since it may hold a password."""
    try:
        url = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        is_valid = url.scheme in _DEFAULT_PORTS and url.hostname and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InvalidInput("proxy: must be a URL such as http://proxy:3128 or socks5://proxy:1080")
    return url


def _login(url: SplitResult) -> tuple[str, str] | None:
    """The user and the password in a URL."""
    if not url.username:
        return None
    return unquote(url.username), unquote(url.password or "")


def _require(module: str, library: str) -> None:
    if not importlib.util.find_spec(module):
        raise InvalidInput(
            f"proxy: a SOCKS proxy needs the Python library {library}; run pip install PySocks python-socks"
        )
