"""What an installation serves, read from its Deployment and its settings as its launcher would."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.libraries import yaml
from .._core.objects import Json, Ref, annotation, dig
from .._kube.api_types import CONFIG_MAP, DEPLOYMENT
from .._kube.live import Live
from .._kube.workloads import is_terminating
from . import settings
from .catalog import NAME, SERVED, SWEEP
from .deployment import SELECTOR


@dataclass(frozen=True)
class Scope:
    kinds: frozenset[str]
    # Empty for all.
    namespaces: frozenset[str]

    @classmethod
    def chosen(cls, flags: Mapping[str, str], environment: Mapping[str, str], in_file: Json) -> Scope:
        def setting(name: str) -> frozenset[str]:
            return frozenset(settings.chosen(name, flags.get(name), environment, in_file))

        kinds = setting("kinds") or frozenset(SERVED)
        return cls(kinds | {SWEEP.name} if "Jaeger" in kinds else kinds, setting("watch-namespace"))

    def covers(self, ref: Ref) -> bool:
        return ref.kind in self.kinds and (not self.namespaces or ref.namespace in self.namespaces)

    def shared_with(self, other: Scope) -> str:
        """In words. Empty if no resource could belong to both."""
        kinds = ", ".join(sorted(self.kinds & other.kinds - {SWEEP.name}))
        if self.namespaces and other.namespaces:
            where = ", ".join(sorted(self.namespaces & other.namespaces))
        else:
            where = ", ".join(sorted(self.namespaces | other.namespaces)) or "every namespace"
        return f"{kinds} in {where}" if kinds and where else ""


def operators_in(live: Live) -> list[Json]:
    """By their pods' labels, since OLM puts none of ours on the Deployment."""
    return [
        body
        for body in live.items(DEPLOYMENT)
        if SELECTOR.items() <= dig(body, "spec", "selector", "matchLabels", default={}).items()
        and not is_terminating(body)
    ]


def scope_of(deployment: Json, live: Live) -> Scope:
    template = deployment["spec"]["template"]
    container = template["spec"]["containers"][0]
    flags = dict(re.findall(r"--([\w-]+)[= ](\S+)", " ".join(container.get("args", ()))))
    environment = {each["name"]: _value_of(each, template) for each in container.get("env", ())}
    return Scope.chosen(flags, environment, _settings_file(deployment, live))


def _value_of(variable: Json, template: Json) -> str:
    """OLM names the namespaces in an annotation of the pod."""
    field = dig(variable, "valueFrom", "fieldRef", "fieldPath", default="")
    key = re.fullmatch(r"metadata\.annotations\['(.+)'\]", field)
    return annotation(template, key[1]) if key else str(variable.get("value", ""))


def _settings_file(deployment: Json, live: Live) -> Json:
    volumes = deployment["spec"]["template"]["spec"].get("volumes", ())
    name = next((dig(each, "configMap", "name") for each in volumes if each["name"] == "settings"), None) or NAME
    source = Ref(CONFIG_MAP.kind, Ref.of(deployment).namespace, name)
    text = dig(live.get(CONFIG_MAP, source.namespace, source.name), "data", "config.yaml", default="")
    try:
        content = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        content = None
    if not isinstance(content, dict):
        raise Refusal(f"what that operator serves cannot be told: config.yaml in the {source} is no YAML mapping")
    return content
