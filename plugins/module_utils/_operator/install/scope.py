"""What an installation serves, read from its Deployment and its settings as its launcher would."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.libraries import yaml
from ..._core.objects import Json, Ref, annotation, dig
from ..._kube.api_types import CONFIG_MAP, DEPLOYMENT
from ..._kube.live import Live
from ..._kube.workloads import is_terminating
from .. import settings
from ..catalog import NAME, PACKAGES, SERVED, SWEEP
from .deployment import NAME_LABEL


@dataclass(frozen=True)
class Scope:
    kinds: frozenset[str]
    # Empty for all.
    namespaces: frozenset[str]

    @classmethod
    def chosen(cls, flags: Mapping[str, str], environment: Mapping[str, str], in_file: Json) -> Scope:
        """Works out the scope from an operator's flags, environment and configuration file."""

        def setting(name: str) -> frozenset[str]:
            return frozenset(settings.chosen(name, flags.get(name), environment, in_file))

        kinds = setting("kinds") or frozenset(SERVED)
        if "Jaeger" in kinds:
            kinds |= {SWEEP.name}
        return cls(kinds, setting("watch-namespace"))

    def covers(self, ref: Ref) -> bool:
        return ref.kind in self.kinds and (not self.namespaces or ref.namespace in self.namespaces)

    def shared_with(self, other: Scope) -> str:
        """Says in words what both serve. Empty if no resource could belong to both."""
        kinds = ", ".join(sorted((self.kinds & other.kinds) - {SWEEP.name}))
        if self.namespaces and other.namespaces:
            where = ", ".join(sorted(self.namespaces & other.namespaces))
        else:
            where = ", ".join(sorted(self.namespaces | other.namespaces)) or "every namespace"
        return f"{kinds} in {where}" if kinds and where else ""


def operators_in(live: Live) -> list[Json]:
    """Finds the Deployments of all installations, OLM's packages among them, by their pods' labels."""
    operators = []
    for deployment in live.items(DEPLOYMENT):
        name = dig(deployment, "spec", "selector", "matchLabels", NAME_LABEL)
        if name in (NAME, *PACKAGES.values()) and not is_terminating(deployment):
            operators.append(deployment)
    return operators


def scope_of(deployment: Json, live: Live) -> Scope:
    template = deployment["spec"]["template"]
    container = template["spec"]["containers"][0]
    command_line = " ".join(container.get("args", ()))
    flags = dict(re.findall(r"--([\w-]+)[= ](\S+)", command_line))
    environment = {variable["name"]: _value_of(variable, template) for variable in container.get("env", ())}
    return Scope.chosen(flags, environment, _settings_file(deployment, live))


def _value_of(variable: Json, template: Json) -> str:
    """Returns a variable's value, also if it comes from an annotation of the pod, where OLM names the namespaces."""
    field = dig(variable, "valueFrom", "fieldRef", "fieldPath", default="")
    if from_annotation := re.fullmatch(r"metadata\.annotations\['(.+)'\]", field):
        return annotation(template, from_annotation[1])
    return str(variable.get("value", ""))


def _settings_config_map(deployment: Json) -> str:
    for volume in deployment["spec"]["template"]["spec"].get("volumes", ()):
        if volume["name"] == "settings":
            return str(dig(volume, "configMap", "name") or NAME)
    return NAME


def _settings_file(deployment: Json, live: Live) -> Json:
    source = Ref(CONFIG_MAP.kind, Ref.of(deployment).namespace, _settings_config_map(deployment))
    text = dig(live.get(CONFIG_MAP, source.namespace, source.name), "data", "config.yaml", default="")
    try:
        content = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        content = None
    if not isinstance(content, dict):
        raise Refusal(f"what that operator serves cannot be told: config.yaml in the {source} is no YAML mapping")
    return content
