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
from .._core.known_secrets import Found, KnownSecrets, secrets_among
from .._core.objects import Json, Ref, decoded, merged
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
_FORESEEN = "foreseen "
# Parts of a result that later tasks use as they are.
_NEVER_HIDDEN = ("kind", "namespace", "name", "kinds", "object_kinds", "files")
# Parts of a result that may quote a server or a log.
_MESSAGES = ("msg", "error", "summary", "waiting_for", "warnings")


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
    # Struck from messages. Among them is all that a Secret holds, which may be a host or a user's name.
    secrets: KnownSecrets = field(default_factory=KnownSecrets)
    # Struck from all output.
    passwords: KnownSecrets = field(default_factory=KnownSecrets)
    found_secrets: Found = field(default_factory=lambda: Found([], []))
    # What the planned actions will take for themselves, such as node ports.
    claims: dict[str, Ref] = field(default_factory=dict)
    # For what a step reads once, however often it looks.
    scratch: Json = field(default_factory=dict)
    cleanups: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def __post_init__(self) -> None:
        self._recall_secrets()

    def _recall_secrets(self) -> None:
        self._know(Found(*self.memory.get("found secrets", ([], []))))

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
            self._recall_secrets()  # an ordinary module is given the run's memory only after this context is made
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
            self.look_for_secrets(given[ALREADY_READ])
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
        documents = read_input(self.params, KINDS, around)
        self.look_for_secrets(document.body for document in documents)
        return documents

    def look_for_secrets(self, bodies: Iterable[Json]) -> None:
        """Before the manifests are checked, since a refusal may quote them."""
        self._know(secrets_among(bodies))

    def _know(self, found: Found) -> None:
        self.found_secrets = found
        self.passwords.add(found.passwords)
        self.secrets.add([*found.passwords, *found.suspects])

    def hide(self, values: Iterable[str]) -> None:
        new = list(values)
        self.hidden += new
        self.passwords.add(new)
        self.secrets.add(new)

    def without_hidden(self, output: Any, is_message: bool = False) -> Any:
        """For all that a run prints or returns."""
        if isinstance(output, dict):
            return {
                key: item if key in _NEVER_HIDDEN else self.without_hidden(item, key in _MESSAGES)
                for key, item in output.items()
            }
        if isinstance(output, list):
            return [self.without_hidden(item, is_message) for item in output]
        if not isinstance(output, str):
            return output
        return self.safe_text(output) if is_message else self.passwords.strike(output, self._public_names())

    def password_spans(self, text: str) -> list[tuple[int, int]]:
        return self.passwords.spans(text, self._public_names())

    def _public_names(self) -> frozenset[str]:
        return self._names_in_manifests if "manifests" in vars(self) else frozenset()

    @functools.cached_property
    def _names_in_manifests(self) -> frozenset[str]:
        bodies = [*self.manifests.resources, *self.manifests.objects]
        return frozenset(part for body in bodies for part in Ref.of(body))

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
        is_later_in_a_run = self.memory.spans_tasks and "manifests" in self.memory.entries
        given = self.manifests.placed_objects() if self.check_mode and is_later_in_a_run else []
        records = self.memory.all_under(_FORESEEN) if self.check_mode else []
        return Live(self.client, (ref.namespace for ref in refs), given, records)

    def foresee(self, patch: Json) -> None:
        """In check mode, a merge patch to a Secret, which every later look sees as if it had been sent."""
        key = f"{_FORESEEN}{Ref.of(patch)}"
        self.memory.put(key, merged(self.memory.get(key, {}), patch))

    def foresee_gone(self, namespace: str, names: list[str]) -> None:
        """In check mode, what a real run would have destroyed by now, so that it holds up no later step."""
        if names:
            self.memory.put(f"gone from {namespace}", sorted({*self.gone_by_now(namespace), *names}))

    def gone_by_now(self, namespace: str) -> frozenset[str]:
        return frozenset(self.memory.get(f"gone from {namespace}", ()))

    def require_alive(self) -> None:
        if not self.is_alive():
            raise RunEnded("stopped, because ansible-playbook has ended")

    def safe_text(self, error: object) -> str:
        return self.secrets.strike(str(error), self._public_names())

    def close(self) -> None:
        self.cleanups.close()
        if "leases" in vars(self):
            self.leases.stop_renewing()
        if "connection" in vars(self):
            self.connection.close()


def new_holder() -> str:
    return f"{socket.gethostname()}-{secrets.token_hex(4)}"
