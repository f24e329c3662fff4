"""The operator's settings, which its launcher reads and its installer checks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .._core.errors import InvalidInput, did_you_mean
from .._core.objects import DNS_LABEL, Json, dig
from .._jaeger.names import OUR_OPERATORS_PREFIX
from .catalog import NAME

_NOT_SET = (None, "")
LOG_LEVELS = ("debug", "info", "error")
# The file's key for the playbooks' own variables.
VARIABLES = "variables"
_ALLOWED_VARIABLES = (
    "image_overrides",
    "image_pull_secrets",
    "ignore_health_codes",
    "jaeger_move",
    "jaeger_kafka_provision",
    "jaeger_es_provision",
    "opsmanager_agent_image",
)


def _switch(value: Any) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise ValueError("must be true or false")
    return str(value).lower() == "true"


def _positive(value: Any) -> int:
    if not str(value).isdecimal() or not int(value):
        raise ValueError("must be a whole number above 0")
    return int(value)


def _names(value: Any) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    return str(value).replace(",", " ").split()


def _log_level(value: Any) -> str:
    if str(value).lower() not in LOG_LEVELS:
        raise ValueError(f"must be one of {', '.join(LOG_LEVELS)}")
    return str(value).lower()


def _operator_name(value: Any) -> str:
    if not str(value).startswith(OUR_OPERATORS_PREFIX) or not DNS_LABEL.fullmatch(f"{value}-metrics"):
        raise ValueError(f"must begin with {OUR_OPERATORS_PREFIX}, and be up to 55 lower-case letters, digits and '-'")
    return str(value)


class Setting(NamedTuple):
    parse: Callable[[Any], Any]
    default: Any
    help: str


SETTINGS = {
    "operator-name": Setting(_operator_name, NAME, "the name of its Deployment and of its Lease"),
    "watch-namespace": Setting(_names, [], "the namespaces to serve; none means all"),
    "kinds": Setting(_names, [], "the kinds to watch; none means all"),
    "shared-namespaces": Setting(_names, [], "whose Jaeger instances may give sidecars to other namespaces"),
    "max-concurrent-reconciles": Setting(_positive, 2, "playbooks at once, over all kinds"),
    "resync-period": Setting(_positive, 600, "seconds until a resource that is ready is looked at again"),
    "heal-period": Setting(_positive, 60, "the same for a CephCluster"),
    "sweep-period": Setting(_positive, 30, "seconds between sweeps for sidecars"),
    "log-level": Setting(_log_level, "info", ", ".join(LOG_LEVELS)),
    "leader-elect": Setting(_switch, True, "one pod works at a time"),
    "metrics-port": Setting(_positive, 8383, "serves /metrics"),
    "metrics-secure": Setting(_switch, True, "serve /metrics over TLS, and to authorised callers only"),
    "webhook-port": Setting(_positive, 9443, "serves the admission webhooks"),
    "health-port": Setting(_positive, 6789, "serves /healthz and /readyz"),
    "tracing-enabled": Setting(_switch, False, "send a span for each reconcile and step"),
    "otlp-endpoint": Setting(str, "http://localhost:4318", "the OTLP/HTTP receiver for the spans"),
}


def _parsed(name: str, given: Any) -> Any:
    setting = SETTINGS[name]
    if given in _NOT_SET:
        return setting.default
    try:
        return setting.parse(given)
    except ValueError as error:
        raise InvalidInput(f"{name}: {error}") from None


def chosen(name: str, flag: Any, environment: Mapping[str, str], in_file: Json) -> Any:
    """Returns the value of a setting. A flag wins over the environment, and that over the file."""
    variable = name.upper()
    for given in (flag, environment.get(variable.replace("-", "_")), environment.get(variable), in_file.get(name)):
        if given not in _NOT_SET:
            return _parsed(name, given)
    return SETTINGS[name].default


def shared_namespaces(settings: Json) -> list[str]:
    """The operator's own namespace is always among them."""
    return [settings["own-namespace"], *settings["shared-namespaces"]]


def checked(content: Any, source: str) -> Json:
    """Returns the content of a configuration file, unless it has an unknown name or a wrong value."""
    if not isinstance(content, dict) or not isinstance(content.get(VARIABLES) or {}, dict):
        raise InvalidInput(f"{source}: it and its {VARIABLES} must be mappings")
    _refuse_unknown_names(content, (*SETTINGS, VARIABLES), source)
    _refuse_unknown_names(content.get(VARIABLES) or {}, _ALLOWED_VARIABLES, source)
    if dig(content, VARIABLES, "jaeger_move") not in (None, "keep", "upgrade"):
        raise InvalidInput(f"{source}: jaeger_move must be keep or upgrade; to move to v2, set spec.version to 2.x")
    for name, value in content.items():
        if name in SETTINGS:
            _parsed(name, value)
    return content


def _refuse_unknown_names(given: Json, known: Sequence[str], source: str) -> None:
    for name in given:
        if name not in known:
            raise InvalidInput(f"{source}: {name} is unknown{did_you_mean(str(name), known, cutoff=0.3)}")
