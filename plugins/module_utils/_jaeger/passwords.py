"""Passwords among the options go into a Secret of the instance's own, since pods and CronJobs are widely readable."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .._core.objects import Json, Ref, dig, encoded, merged, present
from .._kube.api_types import SECRET
from . import names
from .options import variable_name
from .wiring import from_secret

_NAME = re.compile(r"(password|secret|token)$", re.IGNORECASE)
# A login in a URL, or a setting within the value, as in javaOpts.
_WITHIN = re.compile(r"://[^/,@]*[^/,@:]@|(password|secret|token|api.?key)=[^\s,]", re.IGNORECASE)
# In arguments and variables the kubelet fills in $(NAME), and reads $$ as $. It does neither in a Secret's value.
_KUBELETS_SYNTAX = re.compile(r"(\$\$|\$\(\w+\))")
_IN_A_CRON_JOB, _IN_THE_OTHERS = ("spec", "jobTemplate", "spec", "template", "spec"), ("spec", "template", "spec")


def secret_ref(owner: Ref) -> Ref:
    return Ref(SECRET.kind, owner.namespace, f"{owner.name}-secret-options")


def secret(owner: Ref, values: Mapping[str, str]) -> Json:
    return names.labelled(SECRET, owner, names.INSTANCE, secret_ref(owner).name, "secret-options", data=encoded(values))


def taken_out(body: Json, owner: Ref) -> tuple[Json, dict[str, str]]:
    """The object without its pods' passwords, and those by their keys in the Secret."""
    path = _IN_A_CRON_JOB if body["kind"] == "CronJob" else _IN_THE_OTHERS
    if not (pod := dig(body, *path)):
        return body, {}
    containers = [_Container(each, owner) for each in pod["containers"]]
    changes: Json = {"containers": [each.without_passwords() for each in containers]}
    for key in reversed(path):
        changes = {key: changes}
    values = {key: value for each in containers for key, value in each.values.items()}
    return (merged(body, changes) if values else body), values


def _pieces(text: str) -> list[str]:
    """Literal text and references in turn, beginning and ending with text."""
    pieces = [""]
    for token in _KUBELETS_SYNTAX.split(text):
        if token != "$$" and _KUBELETS_SYNTAX.fullmatch(token):
            pieces += [token, ""]
        else:
            pieces[-1] += "$" if token == "$$" else token
    return pieces


def is_secret(name: str, value: str) -> bool:
    literal = "".join(_pieces(value)[::2])
    return bool(literal and (_NAME.search(name) or _WITHIN.search(literal)))


class _Container:
    def __init__(self, container: Json, owner: Ref) -> None:
        self._container, self._secret = container, secret_ref(owner).name
        self._added: list[Json] = []
        self.values: dict[str, str] = {}

    def without_passwords(self) -> Json:
        arguments = [kept for each in self._container.get("args", ()) for kept in self._argument(each)]
        env = [kept for each in self._container.get("env", ()) for kept in self._variable(each)]
        # A flag beats a variable of the same name, and a reference needs its variable to come first.
        added = {each["name"] for each in self._added}
        env = [*self._added, *(each for each in env if each["name"] not in added)]
        rest = {key: value for key, value in self._container.items() if key not in ("args", "env")}
        return rest | present({"args": arguments, "env": env})

    def _argument(self, argument: str) -> list[str]:
        flag, _equals, value = argument.partition("=") if argument.startswith("--") else ("", "", argument)
        if not is_secret(flag, value):
            return [argument]
        variable = variable_name(flag.removeprefix("--")) or "ARGUMENT"
        is_repeated = sum(each.startswith(f"{flag}=") for each in self._container["args"]) > 1
        # Jaeger reads each option from a variable too, which keeps it out of the node's list of processes.
        if self._container["name"].startswith("jaeger") and not is_repeated and len(_pieces(value)) == 1:
            self._store(variable, _pieces(value)[0])
            return []
        return [f"{flag}={self._by_reference(variable, value)}" if flag else self._by_reference(variable, value)]

    def _variable(self, variable: Json) -> list[Json]:
        name, value = variable["name"], variable.get("value", "")
        if not is_secret(name, value):
            return [variable]
        if len(_pieces(value)) == 1:
            self._store(name, _pieces(value)[0])
            return []
        return [{"name": name, "value": self._by_reference(name, value)}]

    def _by_reference(self, variable: str, value: str) -> str:
        pieces = _pieces(value)
        for index in range(0, len(pieces), 2):
            if pieces[index]:
                earlier = [each for each in self._added if each["name"].startswith(f"{variable}_")]
                name = f"{variable}_{len(earlier) + 1}"
                self._store(name, pieces[index])
                pieces[index] = f"$({name})"
        return "".join(pieces)

    def _store(self, variable: str, value: str) -> None:
        key = f"{self._container['name']}.{variable}"
        if key not in self.values:
            self.values[key] = value
            self._added.append(from_secret(variable, self._secret, key))
