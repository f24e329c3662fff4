"""What a module has to work with, whether it runs in the controller's process or on its own."""

from __future__ import annotations

import contextlib
import functools
import secrets
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._core.errors import InvalidInput, Unreachable
from .._core.images import Images
from .._core.objects import Json, Ref, decoded
from .._core.redaction import KnownSecrets
from .._core.resources import DNS_LABEL, Manifests, sort_documents
from .._core.sources import Document, FileReader
from .._input.reading import READING_OPTIONS, VALUES_OPTION, read_input
from .._input.surroundings import Surroundings
from .._kinds import KINDS
from .._kube import connection
from .._kube.client import Client
from .._kube.lease import Leases
from .._kube.live import Live
from .._kube.rights import Rights
from .memory import Memory

MANIFEST_OPTIONS: Json = {
    **connection.OPTIONS,
    "manifests": {"type": "raw", "aliases": ["definition"]},
    "target_namespace": {"type": "str"},
    **READING_OPTIONS,
    **VALUES_OPTION,
}
# Marks what the controller has read for a module that runs elsewhere, so that nothing is substituted twice.
ALREADY_READ = "daytwo.io/already-read"
# No defaults: not given keeps what a resource has stored, and empty clears it.
IMAGE_OPTIONS: Json = {
    "image_overrides": {"type": "dict"},
    "image_pull_secrets": {"type": "list", "elements": "str", "no_log": False},
}
ADOPT_OPTION: Json = {"adopt": {"type": "list", "elements": "str", "default": []}}
WAIT_OPTIONS: Json = {"wait_ready": {"type": "bool", "default": True}, "wait_timeout": {"type": "int", "default": 900}}
STATE_OPTION: Json = {"state": {"type": "str", "choices": ["present", "absent"], "default": "present"}}
# Parts of a result that later tasks use as they are.
_NEVER_HIDDEN = ("kind", "namespace", "name", "kinds", "object_kinds", "files")


class Operation(ABC):
    """The work behind one module."""

    options: Json
    # Reads or writes the controller's files or memory, so it makes no sense anywhere else.
    controller_only = False
    # Its result counts towards the verdict of the run that it is part of.
    is_step = False
    uses_cluster = True

    @abstractmethod
    def run(self, context: Context) -> Json: ...

    def needs_valid_specs(self, params: Json) -> bool:
        """Reading and deleting go by name, so they also work for a spec that we would refuse to apply."""
        return True


class RunEnded(Unreachable):
    """Ansible's workers outlive a killed ansible-playbook; they must not go on without it."""


def _no_vault(_content: bytes) -> bytes:
    raise InvalidInput("this needs a vault password; add --ask-vault-pass or --vault-password-file")


@dataclass
class Context:
    params: Json
    check_mode: bool = False
    diff_mode: bool = False
    say: Callable[[str], None] = lambda _line: None
    read_file: FileReader = Path.read_bytes
    # With Ansible Vault, which only the controller has.
    encrypt: Callable[[bytes], bytes] = _no_vault
    is_alive: Callable[[], bool] = lambda: True
    memory: Memory = field(default_factory=Memory)
    check_specs: bool = True
    # Whether the reading of manifests may look in the cluster, for a release's source and values.
    reads_cluster: bool = True
    # The module runs on another host or as another user, so this process's kubeconfig may be for another cluster.
    is_elsewhere: bool = False
    # Secret values that were put into objects other than Secrets, where no name gives them away.
    hidden: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    secrets: KnownSecrets = field(default_factory=KnownSecrets)
    # What the planned actions will take for themselves, such as node ports.
    claims: dict[str, Ref] = field(default_factory=dict)
    # For what a step reads once, however often it looks.
    scratch: Json = field(default_factory=dict)
    cleanups: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @functools.cached_property
    def connection(self) -> connection.Connection:
        opened = connection.Connection(self.params)
        self.secrets.add((opened.options["api_key"], opened.options["password"]))
        return opened

    @functools.cached_property
    def client(self) -> Client:
        client = Client(self.connection)
        client.before_write = self.require_alive
        return client

    @functools.cached_property
    def rights(self) -> Rights:
        return Rights(self.client)

    @functools.cached_property
    def leases(self) -> Leases:
        holder = self.memory.get("holder") or new_holder()
        return Leases(self.client, holder, self.is_alive)

    @functools.cached_property
    def manifests(self) -> Manifests:
        if stored := self.memory.get("manifests"):
            failed = self.memory.get("errors", {})
            healthy = [body for body in stored["resources"] if str(Ref.of(body)) not in failed]
            manifests = Manifests(**{**stored, "resources": healthy})
            self.hide(self.memory.get("hidden", ()))
        else:
            manifests = sort_documents(self.documents(), KINDS, self.default_namespace, self.check_specs)
            self.warnings += manifests.warnings
        for body in manifests.objects:
            if body["kind"] == "Secret":
                self.secrets.add([*decoded(body).values(), *body.get("data", {}).values()])
        return manifests

    def documents(self) -> list[Document]:
        given = self.params["manifests"]
        if isinstance(given, Mapping) and ALREADY_READ in given:
            self.hide(given["hidden"])
            return [Document(body, "manifests") for body in given[ALREADY_READ]]
        around = Surroundings(
            default_namespace=self.default_namespace,
            warn=self.warnings.append,
            hide=self.hide,
            read_file=self.read_file,
            client=(lambda: self.client) if self.reads_cluster and not self.is_elsewhere else None,
            applies=self.check_specs,
            is_elsewhere=self.is_elsewhere,
            has_target_namespace=bool(self.params["target_namespace"]),
        )
        return read_input(self.params, KINDS, around)

    def hide(self, values: Iterable[str]) -> None:
        self.hidden += values
        self.secrets.add(self.hidden)

    def without_hidden(self, output: Any) -> Any:
        """For all that a run prints or returns."""
        if not self.hidden:
            return output
        if isinstance(output, dict):
            return {key: item if key in _NEVER_HIDDEN else self.without_hidden(item) for key, item in output.items()}
        if isinstance(output, list):
            return [self.without_hidden(item) for item in output]
        return self.safe_text(output) if isinstance(output, str) else output

    def default_namespace(self) -> str:
        if self.is_elsewhere and not self.params["target_namespace"]:
            raise InvalidInput("target_namespace: give it, since the chart is rendered where the context is not known")
        namespace = str(self.params["target_namespace"] or self.connection.default_namespace())
        if not DNS_LABEL.fullmatch(namespace):
            raise InvalidInput(f"target_namespace: '{namespace}' must be up to 63 lower-case letters, digits and '-'")
        return namespace

    @functools.cached_property
    def images(self) -> Images:
        overrides = self.params.get("image_overrides") or {}
        for name, image in overrides.items():
            if not isinstance(image, str) or not image.strip():
                raise InvalidInput(f"image_overrides: the value for '{name}' must be the name of an image")
        # Both `-e image_pull_secrets=` and `-e image_pull_secrets=[]` arrive as a list of one text.
        names = [name for name in self.params.get("image_pull_secrets") or () if name not in (None, "", "[]")]
        return Images(overrides, tuple(names))

    def look(self, refs: list[Ref]) -> Live:
        given = self.manifests.placed_objects() if self.check_mode and self.memory.spans_tasks else []
        return Live(self.client, (ref.namespace for ref in refs), given)

    def require_alive(self) -> None:
        if not self.is_alive():
            raise RunEnded("stopped, because ansible-playbook has ended")

    def safe_text(self, error: object) -> str:
        manifests = vars(self).get("manifests")
        bodies = [*manifests.resources, *manifests.objects] if manifests else []
        return self.secrets.strike(str(error), public=(part for body in bodies for part in Ref.of(body)))

    def close(self) -> None:
        self.cleanups.close()
        if "leases" in vars(self):
            self.leases.stop_renewing()
        if "connection" in vars(self):
            self.connection.close()


def new_holder() -> str:
    return f"{socket.gethostname()}-{secrets.token_hex(4)}"
