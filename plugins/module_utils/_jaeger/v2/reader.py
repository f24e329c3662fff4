"""Reading v1 settings into v2's configuration, and keeping track of those that nothing has read."""

from __future__ import annotations

import re
from typing import Any

from ..._core.errors import Refusal
from ..._core.objects import Json, merged
from ..._core.secrets.redaction import is_sensitive
from ..ports import Port
from ..spec.options import Settings, comma_separated, has_password, variable_name
from .options import Key, Table

# An escaped dollar sign, a reference to a variable, or a dollar sign alone.
_KUBELET_SYNTAX = re.compile(r"\$\$|\$\((\w+)\)|\$")
# Variables that begin like this were options in v1. Other keys of a Secret mean nothing to either version.
_PREFIXES_OF_OPTIONS = (
    "ES_",
    "CASSANDRA_",
    "BADGER_",
    "MEMORY_",
    "GRPC_STORAGE_",
    "KAFKA_",
    "COLLECTOR_",
    "QUERY_",
    "INGESTER_",
    "PROMETHEUS_",
    "SAMPLING_",
    "MULTI_TENANCY_",
    "DOWNSAMPLING_",
    "ADMIN_HTTP_",
)


class OptionReader:
    """Answers for a server's settings, and notes each option that it is asked for."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._read_variables: set[str] = set()
        # The passwords that it has met. They stay in the container's variables, out of the ConfigMap.
        self.variables: dict[str, str] = {}

    def text(self, name: str, default: str = "") -> str:
        self._note_as_read(name)
        return self._settings.get(name, default)

    def is_on(self, name: str, default: bool = False) -> bool:
        self._note_as_read(name)
        return self._settings.is_on(name, default)

    def escaped_text(self, name: str, default: str) -> str:
        """Returns the option's value as it must be written in the configuration file."""
        return self._for_the_file(self.text(name, default))

    def escaped_values(self, name: str) -> list[str]:
        """Returns the same for each value of an option that may be repeated."""
        text = self.text(name)
        if name in self._settings.options:
            return [self._for_the_file(value) for value in self._settings.options[name]]
        return [self._for_the_file(text)] if text else []

    def address(self, port: Port) -> str:
        """Returns the host and the port on which to listen."""
        host = self.text(port.option).rpartition(":")[0]
        return f"{self._for_the_file(host) or '0.0.0.0'}:{self._settings.port(port)}"

    def section(self, prefix: str, table: Table) -> Json:
        """Builds a section of the configuration from those options of the table that are given."""
        section: Json = {}
        for option, key in table.items():
            if not self._is_given(prefix + option):
                continue
            value = self._value(prefix + option, key)
            for field in reversed(key.path.split(".")):
                value = {field: value}
            section = merged(section, value)
        return section

    def unread(self) -> list[str]:
        """Returns the options and variables that nothing has asked for. v2 has no equivalent of them."""
        unread = []
        for option in sorted(self._settings.options):
            if variable_name(option) not in self._read_variables:
                unread.append(option)
        for variable in sorted(self._settings.variables):
            if variable.startswith(_PREFIXES_OF_OPTIONS) and variable not in self._read_variables:
                unread.append(variable)
        return unread

    def _note_as_read(self, name: str) -> None:
        self._read_variables.add(variable_name(name))

    def _is_given(self, name: str) -> bool:
        # An empty flag means Jaeger's default. An empty variable may be one whose Secret we have not read.
        return bool(self.text(name)) or self._settings.is_only_a_variable(name)

    def _value(self, name: str, key: Key) -> Any:
        """Returns what goes into the configuration: the option's value, or for a secret a reference to a variable."""
        text = self._settings.get(name)
        variable = variable_name(name)
        # Only where v2 expects text can it take the value from a variable.
        is_text = key.convert in (str, comma_separated)

        if is_text and name not in self._settings.options:
            if "$$" in text or "${" in text:
                raise Refusal(f"v2 would expand the $$ or ${{ in the variable {variable}; give it a value without")
            return _v2_reference(variable)

        is_password = is_sensitive(name) and not key.path.endswith(("file", "path", "interval"))
        if is_text and (is_password or has_password(text)):
            self.variables[variable] = self._for_a_variable(text)
            return _v2_reference(variable)

        try:
            return key.convert(self._for_the_file(text))
        except (ValueError, KeyError):
            raise Refusal(f"the value of the option {name} is not one that Jaeger takes") from None

    def _for_the_file(self, text: str) -> str:
        """Rewrites text so that it means in the configuration file what it meant among a container's arguments."""
        return self._rewritten(text, dollar="$$", reference="${{env:{}}}")

    def _for_a_variable(self, text: str) -> str:
        """Rewrites text in the same way for a container's variable. The kubelet halves each $$, and then v2 does."""
        return self._rewritten(text, dollar="$$$$", reference="$({})")

    def _rewritten(self, text: str, dollar: str, reference: str) -> str:
        def replacement(match: re.Match[str]) -> str:
            variable = match[1]
            if not variable:
                return dollar
            if variable in self._settings.variables:
                return reference.format(variable)
            # The kubelet leaves a reference to an unknown variable as it is.
            return f"{dollar}({variable})"

        return _KUBELET_SYNTAX.sub(replacement, text)


def _v2_reference(variable: str) -> str:
    return f"${{env:{variable}}}"
