"""Credentials and transport, with the options and `K8S_AUTH_*` variables of kubernetes.core."""

from __future__ import annotations

import base64
import copy
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ansible.module_utils.parsing.convert_bool import boolean

from .._core.errors import InvalidInput
from .._core.libraries import kubernetes, urllib3, yaml
from .._core.objects import Json, dig
from .._core.private_files import private_folder
from .._core.secrets.redaction import masked_text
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
# From our options to the fields of the client's configuration.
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


def value_of(params: Mapping[str, Any], name: str) -> Any:
    """The value of an option: as it was given, or else from its K8S_AUTH_ variable."""
    if name == "proxy_headers":
        given = params.get(name) or {}
        return {
            key: given.get(key) or os.environ.get(f"K8S_AUTH_PROXY_HEADERS_{key.upper()}") for key in _PROXY_HEADERS
        }
    if params.get(name) is not None:
        return params[name]
    for spelling in (name, *OPTIONS[name].get("aliases", ())):
        if text := os.environ.get(f"K8S_AUTH_{spelling.upper()}"):
            return _parsed_variable(name, text)
    return None


def _parsed_variable(name: str, text: str) -> Any:
    if OPTIONS[name]["type"] == "list":
        return text.split(",")
    if OPTIONS[name]["type"] != "bool":
        return text
    try:
        return boolean(text)
    except TypeError:
        raise InvalidInput(f"the K8S_AUTH_ variable for {name} must be true or false") from None


class Address(NamedTuple):
    server: str
    # Empty unless it comes from a kubeconfig.
    context: str = ""

    def __str__(self) -> str:
        return f"{self.server} (context {self.context})" if self.context else self.server


class Connection:
    """How to reach one cluster.

    As in kubernetes.core, the first of these counts: a host with credentials, a named kubeconfig, the pod's own
    account, and KUBECONFIG.
    """

    def __init__(self, params: Mapping[str, Any]) -> None:
        options = {name: value_of(params, name) for name in OPTIONS}
        self.options = options
        has_credentials = options["api_key"] or options["password"] or options["client_key"]
        self._has_own_credentials = bool(options["host"] and has_credentials)
        names_a_cluster = self._has_own_credentials or options["kubeconfig"] or options["context"]
        self._in_pod = not names_a_cluster and "KUBERNETES_SERVICE_HOST" in os.environ and _POD_NAMESPACE.exists()
        # The client writes embedded keys to files, and its exit hook never runs in Ansible's workers.
        self._key_files = private_folder()

    def contexts(self) -> list[str]:
        """The names of the contexts in the kubeconfig, if there is one."""
        if self._has_own_credentials or self._in_pod or not self._kubeconfig:
            return []
        return [context["name"] for context in self._kubeconfig.list_contexts()]

    def address(self) -> Address:
        """Says which cluster this is, with no password in it."""
        uses_kubeconfig = not (self._has_own_credentials or self._in_pod)
        server = masked_text(self.configuration.host)
        return Address(server, self._kubeconfig.current_context["name"] if uses_kubeconfig else "")

    def to_context(self, context: str, kubeconfig: Json | None = None) -> Connection:
        """Makes a connection to another cluster. It keeps this one's proxy, but not its address or credentials."""
        other = Connection({"context": context, "kubeconfig": kubeconfig or self.options["kubeconfig"]})
        for name in OPTIONS:
            if name in _PROXY_OPTIONS:
                other.options[name] = self.options[name]
            elif name not in ("context", "kubeconfig"):
                other.options[name] = None  # it may have come from a K8S_AUTH_ variable
        other._has_own_credentials = False
        return other

    def close(self) -> None:
        self._key_files.cleanup()

    def default_namespace(self) -> str:
        if self._in_pod:
            return _POD_NAMESPACE.read_text().strip()
        if self._has_own_credentials or not self._kubeconfig:
            return "default"
        return str(dig(self._kubeconfig.current_context, "context", "namespace", default="default"))

    @property
    def _kubeconfig_source(self) -> Any:
        """The path of the kubeconfig, or its content as a mapping."""
        return self.options["kubeconfig"] or os.environ.get("KUBECONFIG") or "~/.kube/config"

    @functools.cached_property
    def _kubeconfig(self) -> Any:
        """The client's loader for the kubeconfig, or None if there is no kubeconfig."""
        try:
            return self._open_kubeconfig(self._kubeconfig_source)
        except (kubernetes.config.ConfigException, OSError) as error:
            raise InvalidInput(f"the kubeconfig cannot be used: {error}") from None
        except (yaml.YAMLError, TypeError, AttributeError):
            raise InvalidInput("the kubeconfig cannot be used: it is not a valid kubeconfig file") from None

    def _open_kubeconfig(self, source: Any) -> Any:
        config = source
        save_changes = None
        if not isinstance(source, Mapping):
            files = kubernetes.config.kube_config.KubeConfigMerger(str(source))
            config = files.config
            if self.options["persist_config"]:
                save_changes = files.save_changes
        if not config:
            return None
        return kubernetes.config.kube_config.KubeConfigLoader(
            config,
            active_context=self.options["context"],
            config_base_path=None,
            config_persister=save_changes,
            temp_file_path=self._key_files.name,
        )

    @functools.cached_property
    def _credentials(self) -> Any:
        """The client's configuration as it was loaded, from which tokens are taken.

        It is kept apart from `configuration`, because refreshing a token also resets the host and the certificates.
        """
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
        """The client's configuration, with the options laid over what was loaded."""
        configuration = copy.copy(self._credentials)
        for option, field in _CONFIGURATION_FIELDS.items():
            if self.options[option] is not None:
                setattr(configuration, field, self.options[option])
        configuration.host = (self.options["host"] or configuration.host).rstrip("/")
        if "://" not in configuration.host:
            configuration.host = f"https://{configuration.host}"
        configuration.proxy_headers = urllib3.make_headers(**self.options["proxy_headers"]) or None
        proxies.normalize(configuration)
        configuration.connection_pool_maxsize = 10
        return configuration

    def _load_kubeconfig(self, configuration: Any) -> None:
        if not self._kubeconfig:
            raise InvalidInput(
                f"no cluster is configured: there is no kubeconfig at {self._kubeconfig_source}. "
                "Set KUBECONFIG, or K8S_AUTH_HOST and K8S_AUTH_API_KEY"
            )
        self._kubeconfig.load_and_set(configuration)

    @functools.cached_property
    def pool(self) -> Any:
        return proxies.pool_manager(self.configuration)

    def headers(self) -> list[tuple[str, str]]:
        """The headers that say who is asking. Call it for each request, so that an expiring token is refreshed."""
        headers = [("User-Agent", "daytwo.operators")]
        if authorization := self._authorization():
            headers.append(("Authorization", authorization))
        if self.options["impersonate_user"]:
            headers.append(("Impersonate-User", self.options["impersonate_user"]))
        for group in self.options["impersonate_groups"] or ():
            headers.append(("Impersonate-Group", group))
        return headers

    def _authorization(self) -> str | None:
        options = self.options
        if options["api_key"]:
            return f"Bearer {options['api_key'].strip()}"
        if options["password"]:
            login = f"{options['username']}:{options['password']}"
            return f"Basic {base64.b64encode(login.encode()).decode()}"
        # Releases of the client differ in the name under which they keep the token.
        for name in ("BearerToken", "authorization"):
            if token := self._credentials.get_api_key_with_prefix(name):
                return str(token)
        return None
