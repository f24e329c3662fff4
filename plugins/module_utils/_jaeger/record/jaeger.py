"""The record of a Jaeger: what cannot be observed, in the names under which it is stored."""

from __future__ import annotations

from ..._core.objects import Json, dig
from ..._engine.plan import Action
from ..._engine.record import Record
from ..._engine.record_keys import Key
from .revision import Revision


class JaegerRecord(Record):
    # The version that runs.
    version = Key[str | None](None)
    # jaeger_migrate chose that version, for a spec that names none.
    migrated = Key(False)
    # A digest of the image settings, the sidecar, and where and how long the spec keeps traces.
    settings = Key("")

    # A digest of the keyspace or indices whose setup Job has succeeded.
    prepared = Key("")
    # That Job's settings for Cassandra: the mode, the datacenter, and the traces' TTL in seconds.
    schema = Key[list[str | int] | None](None)

    # What the sweep injects, as pieces of a pod's spec: a `container`, `volumes` and `imagePullSecrets`.
    sidecar = Key[Json | None](None)

    def as_revision(self) -> Revision:
        # A number that is damaged counts as none.
        number = self.revision if isinstance(self.revision, int) else 0
        return Revision(number, str(self.version or ""), bool(self.migrated), str(self.settings))

    # Each Deployment with a controller that was given the agent once has a key of its own.

    def was_injected(self, deployment: Json, agent_digest: str) -> bool:
        """Whether this Deployment has been given this very agent before."""
        return bool(self.values.get(_injection_key(deployment)) == agent_digest)

    def remember_injection(self, what: str, deployment: Json, agent_digest: str) -> list[Action]:
        return self._store(what, {_injection_key(deployment): agent_digest})

    def forget_injection(self, what: str, deployment: Json) -> list[Action]:
        return self._store(what, {_injection_key(deployment): None})


def _injection_key(deployment: Json) -> str:
    return f"injected-{dig(deployment, 'metadata', 'uid')}"
