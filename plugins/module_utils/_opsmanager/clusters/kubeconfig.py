"""The Secret with the kubeconfig for member clusters, which serves where the run's own lacks a context."""

from __future__ import annotations

import json
import re

from ..._core.errors import InvalidInput, Refusal, did_you_mean
from ..._core.objects import Json, decoded
from ..._core.yaml.reader import read_yaml
from ..._engine.context import Context
from ..._kube.api_types import SECRET
from ..names import MEMBERS_KUBECONFIG

# Whoever can write the Secret must not be able to run programs, or read files, where the playbook runs.
_ALLOWED_SETTINGS = {
    "user": {"token", "client-certificate-data", "client-key-data"},
    "cluster": {"server", "certificate-authority-data", "insecure-skip-tls-verify", "tls-server-name", "extensions"},
}


class UnknownContext(Refusal):
    pass


def kubeconfig_from_secret(context: Context, namespace: str, name: str) -> Json:
    """Returns the kubeconfig in the Secret, if it has a context of this name and is safe to use."""
    where = f"Secret {namespace}/{MEMBERS_KUBECONFIG}"
    secret = context.look([]).given(SECRET, namespace, MEMBERS_KUBECONFIG)
    try:
        config = _parse(secret, where)
        context_names = [entry["name"] for entry in config["contexts"]]
        forbidden = _forbidden_settings(config)
        servers = [str(cluster["server"]) for cluster in _settings_of(config, "cluster")]
        for user in _settings_of(config, "user"):
            context.secrets.add(str(value) for value in user.values())
    except (InvalidInput, LookupError, TypeError, AttributeError):
        raise Refusal(f"{where} must hold a kubeconfig under the key kubeconfig") from None
    if name not in context_names:
        hint = did_you_mean(name, [*context.connection.contexts(), *context_names])
        raise UnknownContext(f"there is no context {name} in the kubeconfig or in the {where}{hint}")
    if forbidden:
        raise Refusal(f"{where} must embed its tokens and certificates; it cannot use {', '.join(forbidden)}")
    # The operator's own proxy speaks plain HTTP, and asks for no login.
    if not all(re.fullmatch(r"https://[^?#]+", server) for server in servers):
        raise Refusal(f"{where} must give each server as an https:// address")
    return dict(config)


def _parse(secret: Json | None, where: str) -> Json:
    if not secret:
        return {"contexts": []}
    text = decoded(secret)["kubeconfig"]
    document = read_yaml(text.encode(), where)[0]
    plain: Json = json.loads(json.dumps(document.value))
    return plain


def _settings_of(config: Json, section: str) -> list[Json]:
    """Returns the settings of each `user`, or of each `cluster`."""
    return [entry[section] for entry in config.get(f"{section}s") or ()]


def _forbidden_settings(config: Json) -> list[str]:
    forbidden: list[str] = []
    for section, allowed in _ALLOWED_SETTINGS.items():
        for settings in _settings_of(config, section):
            forbidden += settings.keys() - allowed
    return sorted(forbidden)
