"""Keeping the secret values that a run has seen out of all that it prints or returns."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from .._core.secrets.known import FoundSecrets, KnownSecrets

# Parts of a result that later tasks use as they are.
_NEVER_HIDDEN = ("kind", "namespace", "name", "kinds", "object_kinds", "files")
# Parts of a result that may quote a server or a log.
_MESSAGES = ("msg", "error", "summary", "waiting_for", "warnings")


class Redactor:
    def __init__(self) -> None:
        # Struck from all output.
        self.passwords = KnownSecrets()
        # Struck from messages. Among them is all that a Secret holds, which may be a host or a user's name.
        self.secrets = KnownSecrets()
        # These two are what later tasks of the run are told.
        # The values that the names in the manifests give away as secret.
        self.found = FoundSecrets([], [])
        # Secret values that were put into objects other than Secrets, where no name gives them away.
        self.hidden: list[str] = []
        # Never struck, though a Secret may hold one: the names of nodes and pods, which a diagnosis needs.
        self.public_names: set[str] = set()

    def learn(self, found: FoundSecrets) -> None:
        """Takes in the secret values that were found in the manifests."""
        self.found = found
        self.passwords.add(found.passwords)
        self.secrets.add([*found.passwords, *found.suspects])

    def hide(self, values: Iterable[str]) -> None:
        """Takes in values that no output may show."""
        new = list(values)
        self.hidden += new
        self.passwords.add(new)
        self.secrets.add(new)

    def redacted(self, output: Any, public_names: Collection[str], is_message: bool) -> Any:
        """Returns a text, or a result of any depth, with secret values struck out."""
        if isinstance(output, dict):
            return {key: self._redacted_field(key, value, public_names) for key, value in output.items()}
        if isinstance(output, list):
            return [self.redacted(item, public_names, is_message) for item in output]
        if not isinstance(output, str):
            return output
        known = self.secrets if is_message else self.passwords
        return known.strike(output, public_names)

    def _redacted_field(self, key: str, value: Any, public_names: Collection[str]) -> Any:
        if key in _NEVER_HIDDEN:
            return value
        return self.redacted(value, public_names, is_message=key in _MESSAGES)
