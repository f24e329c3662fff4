"""Passwords among the options go into a Secret of the instance's own, since pods and CronJobs are widely readable."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..._core.objects import Json, Ref, dig, encoded, merged, present
from ..._kube.api_types import SECRET
from .. import names
from ..spec.options import variable_name
from .extras import env_from_secret_key

_NAME_OF_A_PASSWORD = re.compile(r"(password|secret|token)$", re.IGNORECASE)
# A login in a URL, or a setting within the value, as in javaOpts.
_PASSWORD_IN_A_VALUE = re.compile(r"://[^/,@]*[^/,@:]@|(password|secret|token|api.?key)=[^\s,]", re.IGNORECASE)
# In arguments and variables the kubelet fills in $(NAME), and reads $$ as $. It does neither in a Secret's value.
_KUBELET_SYNTAX = re.compile(r"(\$\$|\$\(\w+\))")
_POD_OF_A_CRON_JOB = ("spec", "jobTemplate", "spec", "template", "spec")
_POD_OF_OTHER_KINDS = ("spec", "template", "spec")


class Extracted(NamedTuple):
    # The object without its pods' passwords.
    body: Json
    # The passwords, by their keys in the Secret.
    passwords: dict[str, str]


def secret_ref(owner: Ref) -> Ref:
    return Ref(SECRET.kind, owner.namespace, f"{owner.name}-secret-options")


def secret(owner: Ref, passwords: Mapping[str, str]) -> Json:
    name = secret_ref(owner).name
    return names.new_object(SECRET, owner, names.INSTANCE_PART, name, "secret-options", data=encoded(passwords))


def extract(body: Json, owner: Ref) -> Extracted:
    """Takes the passwords out of an object's pods, which then read them from the Secret."""
    path = _POD_OF_A_CRON_JOB if body["kind"] == "CronJob" else _POD_OF_OTHER_KINDS
    pod = dig(body, *path)
    if not pod:
        return Extracted(body, {})

    containers = []
    passwords: dict[str, str] = {}
    for container in pod["containers"]:
        extractor = _Extractor(container, secret_ref(owner).name)
        containers.append(extractor.container_without_passwords())
        passwords |= extractor.passwords
    if not passwords:
        return Extracted(body, {})

    changes: Json = {"containers": containers}
    for key in reversed(path):
        changes = {key: changes}
    return Extracted(merged(body, changes), passwords)


def holds_password(name: str, value: str) -> bool:
    """Whether a flag or variable spells out a password. A reference to another variable does not."""
    literal_text = "".join(piece.text for piece in _pieces(value) if not piece.is_reference)
    if not literal_text:
        return False
    return bool(_NAME_OF_A_PASSWORD.search(name) or _PASSWORD_IN_A_VALUE.search(literal_text))


class _Piece(NamedTuple):
    text: str
    is_reference: bool


def _pieces(value: str) -> list[_Piece]:
    """Splits a value into its references, such as $(NAME), and the literal text before, between and after them."""
    pieces = []
    literal_text = ""
    for token in _KUBELET_SYNTAX.split(value):
        if token == "$$":
            literal_text += "$"
        elif _KUBELET_SYNTAX.fullmatch(token):
            pieces.append(_Piece(literal_text, is_reference=False))
            pieces.append(_Piece(token, is_reference=True))
            literal_text = ""
        else:
            literal_text += token
    pieces.append(_Piece(literal_text, is_reference=False))
    return pieces


def _as_literal(value: str) -> str | None:
    """Returns the value as the program would get it, or None if it refers to a variable."""
    pieces = _pieces(value)
    return pieces[0].text if len(pieces) == 1 else None


class _Extractor:
    """Takes the passwords out of one container."""

    def __init__(self, container: Json, secret_name: str) -> None:
        self._container = container
        self._secret_name = secret_name
        self._env_from_the_secret: list[Json] = []
        self.passwords: dict[str, str] = {}

    def container_without_passwords(self) -> Json:
        arguments = []
        for argument in self._container.get("args", ()):
            arguments += self._in_place_of_argument(argument)
        env = []
        for variable in self._container.get("env", ()):
            env += self._in_place_of_variable(variable)

        # A flag beats a variable of the same name, and a reference needs its variable to come first.
        added_names = {variable["name"] for variable in self._env_from_the_secret}
        env = self._env_from_the_secret + [variable for variable in env if variable["name"] not in added_names]

        other_fields = {key: value for key, value in self._container.items() if key not in ("args", "env")}
        return other_fields | present({"args": arguments, "env": env})

    def _in_place_of_argument(self, argument: str) -> list[str]:
        """Returns the argument with no password in it, or nothing where a variable does its work."""
        if argument.startswith("--"):
            flag, _equals, value = argument.partition("=")
        else:
            flag = ""
            value = argument
        if not holds_password(flag, value):
            return [argument]

        variable = variable_name(flag.removeprefix("--")) or "ARGUMENT"
        literal = _as_literal(value)
        if literal is not None and self._can_be_a_variable(flag):
            self._store(variable, literal)
            return []
        references = self._as_references(variable, value)
        return [f"{flag}={references}" if flag else references]

    def _can_be_a_variable(self, flag: str) -> bool:
        """Whether a variable can stand in for the flag, which keeps it out of the node's list of processes.

        Jaeger reads each option from a variable too, but a variable cannot be repeated.
        """
        uses = [argument for argument in self._container["args"] if argument.startswith(f"{flag}=")]
        return bool(self._container["name"].startswith("jaeger")) and len(uses) <= 1

    def _in_place_of_variable(self, variable: Json) -> list[Json]:
        """Returns the variable with no password in it, or nothing where it now comes from the Secret."""
        name = variable["name"]
        value = variable.get("value", "")
        if not holds_password(name, value):
            return [variable]
        literal = _as_literal(value)
        if literal is not None:
            self._store(name, literal)
            return []
        return [{"name": name, "value": self._as_references(name, value)}]

    def _as_references(self, variable: str, value: str) -> str:
        """Stores each literal piece of the value as <variable>_<number>, and returns a value that refers to them."""
        references = ""
        for piece in _pieces(value):
            if piece.is_reference:
                references += piece.text
            elif piece.text:
                earlier = [added for added in self._env_from_the_secret if added["name"].startswith(f"{variable}_")]
                name = f"{variable}_{len(earlier) + 1}"
                self._store(name, piece.text)
                references += f"$({name})"
        return references

    def _store(self, variable: str, password: str) -> None:
        key = f"{self._container['name']}.{variable}"
        if key not in self.passwords:
            self.passwords[key] = password
            self._env_from_the_secret.append(env_from_secret_key(variable, self._secret_name, key))
