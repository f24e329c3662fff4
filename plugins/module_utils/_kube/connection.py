"""Credentials and transport, with the options and `K8S_AUTH_*` variables of kubernetes.core."""

from __future__ import annotations

import base64
import copy
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.errors import InvalidInput
from .._core.libraries import kubernetes, urllib3, yaml
from .._core.objects import Json, dig
from .._core.private_files import private_folder
from . import proxies

_PROXY_HEADERS = ("proxy_basic_auth", "basic_auth", "user_agent")
OPTIONS: Json = {
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "proxy_headers": {
        "type": "dict",
        "options": {name: {"type": "str", "no_log": name != "user_agent"} for name in _PROXY_HEADERS},
    },
    "persist_config": {"type": "bool"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
}
_CONFIGURATION_FIELDS = {
    "client_cert": "cert_file",
    "client_key": "key_file",
    "ca_cert": "ssl_ca_cert",
    "validate_certs": "verify_ssl",
    "proxy": "proxy",
    "no_proxy": "no_proxy",
}
_PROXY_OPTIONS = ("proxy", "no_proxy", "proxy_headers")
_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


def _option(params: Mapping[str, Any], name: str) -> Any:
    if name == "proxy_headers":
        given = params.get(name) or {}
        return {
            key: given.get(key) or os.environ.get(f"K8S_AUTH_PROXY_HEADERS_{key.upper()}") for key in _PROXY_HEADERS
        }
    if params.get(name) is not None:
        return params[name]
    variables = (f"K8S_AUTH_{each.upper()}" for each in (name, *OPTIONS[name].get("aliases", ())))
    text = next(filter(None, map(os.environ.get, variables)), None)
    if text is None or OPTIONS[name]["type"] not in ("bool", "list"):
        return text
    try:
        return boolean(text) if OPTIONS[name]["type"] == "bool" else text.split(",")
    except TypeError:
        raise InvalidInput(f"the K8S_AUTH_ variable for {name} must be true or false") from None


class Connection:
    """The order is kubernetes.core's: host with credentials, a named kubeconfig, the pod's account, KUBECONFIG."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self.options = options = {name: _option(params, name) for name in OPTIONS}
        self._has_own_credentials = options["host"] and any(options[k] for k in ("api_key", "password", "client_key"))
        self._in_pod = (
            not (self._has_own_credentials or options["kubeconfig"] or options["context"])
            and "KUBERNETES_SERVICE_HOST" in os.environ
            and _POD_NAMESPACE.exists()
        )
        # The client writes embedded keys to files, and its exit hook never runs in Ansible's workers.
        self._key_files = private_folder()

    def contexts(self) -> list[str]:
        """The names of the contexts in the kubeconfig, if there is one."""
        has_none = self._has_own_credentials or self._in_pod or not self._kubeconfig
        return [] if has_none else [each["name"] for each in self._kubeconfig.list_contexts()]

    def to_context(self, context: str, kubeconfig: Json | None = None) -> Connection:
        """Another cluster, to which this one's address and credentials must not apply."""
        other = Connection({"context": context, "kubeconfig": kubeconfig or self.options["kubeconfig"]})
        other.options |= {name: None for name in OPTIONS if name not in ("context", "kubeconfig", *_PROXY_OPTIONS)}
        other.options |= {name: self.options[name] for name in _PROXY_OPTIONS}
        other._has_own_credentials = False
        return other

    def close(self) -> None:
        self._key_files.cleanup()

    def default_namespace(self) -> str:
        if self._in_pod:
            return _POD_NAMESPACE.read_text().strip()
        loader = None if self._has_own_credentials else self._kubeconfig
        return str(dig(loader.current_context, "context", "namespace", default="default")) if loader else "default"

    @functools.cached_property
    def _kubeconfig(self) -> Any:
        source = self.options["kubeconfig"] or os.environ.get("KUBECONFIG") or "~/.kube/config"
        config, persist = source, None
        try:
            if not isinstance(source, Mapping):
                merger = kubernetes.config.kube_config.KubeConfigMerger(str(source))
                config, persist = merger.config, merger.save_changes if self.options["persist_config"] else None
            return config and kubernetes.config.kube_config.KubeConfigLoader(
                config,
                active_context=self.options["context"],
                config_base_path=None,
                config_persister=persist,
                temp_file_path=self._key_files.name,
            )
        except (kubernetes.config.ConfigException, OSError) as error:
            raise InvalidInput(f"the kubeconfig cannot be used: {error}") from None
        except (yaml.YAMLError, TypeError, AttributeError):
            raise InvalidInput("the kubeconfig cannot be used: it is not a valid kubeconfig file") from None

    @functools.cached_property
    def _credentials(self) -> Any:
        """Apart from `configuration`, because refreshing a token also resets the host and the certificates."""
        credentials = kubernetes.client.Configuration()
        try:
            if self._in_pod:
                kubernetes.config.load_incluster_config(credentials)
            elif not self._has_own_credentials:
                self._load_kubeconfig(credentials)
        except (kubernetes.config.ConfigException, ValueError, OSError) as error:
            raise InvalidInput(f"the kubeconfig cannot be used: {error}") from None
        return credentials

    @functools.cached_property
    def configuration(self) -> Any:
        configuration = copy.copy(self._credentials)
        for option, field in _CONFIGURATION_FIELDS.items():
            if self.options[option] is not None:
                setattr(configuration, field, self.options[option])
        configuration.host = (self.options["host"] or configuration.host).rstrip("/")
        if "://" not in configuration.host:
            configuration.host = f"https://{configuration.host}"
        configuration.proxy_headers = urllib3.make_headers(**self.options["proxy_headers"]) or None
        proxies.settle(configuration)
        configuration.connection_pool_maxsize = 10
        return configuration

    def _load_kubeconfig(self, configuration: Any) -> None:
        if not self._kubeconfig:
            path = self.options["kubeconfig"] or os.environ.get("KUBECONFIG") or "~/.kube/config"
            raise InvalidInput(
                f"no cluster is configured: there is no kubeconfig at {path}. "
                "Set KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY"
            )
        self._kubeconfig.load_and_set(configuration)

    @functools.cached_property
    def pool(self) -> Any:
        return proxies.pool_manager(self.configuration)

    def headers(self) -> list[tuple[str, str]]:
        """Asked for each request, so that an expiring token is refreshed."""
        options = self.options
        headers = [("User-Agent", "daytwo.operators")]
        if options["api_key"]:
            headers.append(("Authorization", f"Bearer {options['api_key'].strip()}"))
        elif options["password"]:
            login = base64.b64encode(f"{options['username']}:{options['password']}".encode()).decode()
            headers.append(("Authorization", f"Basic {login}"))
        elif token := self._token():
            headers.append(("Authorization", token))
        if options["impersonate_user"]:
            headers.append(("Impersonate-User", options["impersonate_user"]))
        return headers + [("Impersonate-Group", group) for group in options["impersonate_groups"] or ()]

    def _token(self) -> str | None:
        # Client releases differ in the name under which they keep it.
        return next(
            filter(None, map(self._credentials.get_api_key_with_prefix, ("BearerToken", "authorization"))), None
        )
