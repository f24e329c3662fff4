"""What a module has to work with, whether it runs in the controller's process or on its own."""

from __future__ import annotations

import contextlib
import functools
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import Any

from .._core.documents import Document, FileReader
from .._core.errors import DaytwoError, InvalidInput, Unreachable
from .._core.files.gaps import Gaps
from .._core.images import Images
from .._core.kinds import Kind
from .._core.objects import DNS_LABEL, Json, Ref, decoded, merged
from .._core.resources import Manifests, sort_documents
from .._core.secrets.known import FoundSecrets, KnownSecrets, secrets_among
from .._input.context import InputContext
from .._input.reading import read_input
from .._kube.client import Client
from .._kube.connection import Connection
from .._kube.lease import Leases
from .._kube.live import Live
from .._kube.rights import Rights
from .memory import Memory
from .operated.listings import SOLE_RESOURCE, ClientThatReadsOnce
from .operated.reports import Reports
from .redactor import Redactor

# Marks what the controller has read for a module that runs elsewhere, so that nothing is substituted twice.
ALREADY_READ = "daytwo.io/already-read"
# Begins the keys under which the run's memory holds check mode's patches to Secrets.
_FORESEEN = "foreseen "
# Begins the keys under which it holds the resources for which a look has found something to do.
_HAS_WORK = "has work "


class Operation(ABC):
    """The work behind one module."""

    options: Json
    # Reads or writes the controller's files or memory, so it makes no sense anywhere else.
    controller_only = False
    # Its result counts towards the verdict of the run that it is part of.
    is_step = False
    uses_cluster = True
    works_without_manifests = False

    @abstractmethod
    def run(self, context: Context) -> Json: ...

    def needs_valid_specs(self, params: Json) -> bool:
        """Whether a faulty spec is refused. Reading and deleting go by name, so they also work for such a spec."""
        return True


class RunEnded(Unreachable):
    """Ansible's workers outlive a killed ansible-playbook; they must not go on without it."""


def new_lease_holder() -> str:
    """Makes up the name under which one run holds its Leases."""
    return f"{socket.gethostname()}-{token_hex(4)}"


def _no_vault(_content: bytes) -> bytes:
    raise InvalidInput("this needs a vault password; add --ask-vault-pass or --vault-password-file")


def _no_other_modules(name: str, _state: str) -> tuple[Operation, Json]:
    raise InvalidInput(f"this task asks the module {name}, which it can do only on the controller")


@dataclass
class Context:
    params: Json
    # The kinds that are reconciled. All else in the manifests is an ordinary object.
    kinds: Sequence[Kind]
    check_mode: bool = False
    diff_mode: bool = False
    say: Callable[[str], None] = lambda _line: None
    read_file: FileReader = Path.read_bytes
    # With Ansible Vault, which only the controller has.
    encrypt: Callable[[bytes], bytes] = _no_vault
    # Whether ansible-playbook still runs.
    is_alive: Callable[[], bool] = lambda: True
    # From the name of a module and a state to its operation, and the options that its role would give it.
    prepare_module: Callable[[str, str], tuple[Operation, Json]] = _no_other_modules
    # The play's steps run on another host or as another user, and so may reach what this task does not.
    steps_run_elsewhere: bool = False
    memory: Memory = field(default_factory=Memory)
    check_specs: bool = True
    # Whether the reading of manifests may look in the cluster, for a release's source and values.
    reads_cluster: bool = True
    # The module runs on another host or as another user, so this process's kubeconfig may be for another cluster.
    is_elsewhere: bool = False
    # The steps go as in a real run, and stop for each resource at its first action.
    only_looks: bool = False
    warnings: list[str] = field(default_factory=list)
    gaps: Gaps = field(default_factory=Gaps)
    redactor: Redactor = field(default_factory=Redactor)
    # What the planned actions will take for themselves, such as node ports.
    claims: dict[str, Ref] = field(default_factory=dict)
    # What the operation has reported of each resource, with the actions themselves.
    outcomes: list[Any] = field(default_factory=list)
    # For what a step reads once, however often it looks.
    scratch: Json = field(default_factory=dict)
    cleanups: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def __post_init__(self) -> None:
        self._recall_secrets()

    def in_check_mode(self, operation: Operation, params: Json, memory: Memory) -> Context:
        """Makes a silent context for another module, on this one's connection. Close only its `cleanups`."""
        other = Context(params, self.kinds, check_mode=True, is_alive=self.is_alive, memory=memory)
        other.check_specs = operation.needs_valid_specs(params)
        other.connection = self.connection
        other.client = self.client
        other.secrets.add((self.connection.options["api_key"], self.connection.options["password"]))
        return other

    def require_alive(self) -> None:
        if not self.is_alive():
            raise RunEnded("stopped, because ansible-playbook has ended")

    def close(self) -> None:
        self.cleanups.close()
        if self._has_loaded("leases"):
            self.leases.stop_renewing()
        if self._has_loaded("connection"):
            self.connection.close()

    def _has_loaded(self, cached_property: str) -> bool:
        return cached_property in vars(self)

    # Under the operator

    def stop_if_only_looking(self, ref: Ref) -> None:
        """Called before a resource's first action."""
        if self.only_looks:
            self.memory.put(f"{_HAS_WORK}{ref}", ref)
            raise DaytwoError("there is work for a playbook")

    def those_with_work(self) -> set[Ref]:
        return {Ref(*ref) for ref in self.memory.all_under(_HAS_WORK)}

    @functools.cached_property
    def reports(self) -> Reports:
        return Reports(self.memory)

    # The cluster

    @functools.cached_property
    def connection(self) -> Connection:
        connection = Connection(self.params)
        self.secrets.add((connection.options["api_key"], connection.options["password"]))
        return connection

    @functools.cached_property
    def client(self) -> Client:
        reads_once = SOLE_RESOURCE in self.memory.entries
        client = ClientThatReadsOnce(self.connection, self.memory) if reads_once else Client(self.connection)
        client.before_write = self.require_alive
        client.before_get = self.reports.note_read
        return client

    @functools.cached_property
    def rights(self) -> Rights:
        return Rights(self.client)

    @functools.cached_property
    def lease_holder(self) -> str:
        return self.memory.get("holder") or new_lease_holder()

    @functools.cached_property
    def leases(self) -> Leases:
        return Leases(self.client, self.lease_holder, self.is_alive)

    def look(self, refs: list[Ref]) -> Live:
        """Begins a fresh look at the cluster. In check mode it also shows what earlier tasks would have written."""
        namespaces = [ref.namespace for ref in refs]
        if not self.check_mode:
            sole_resource = self.memory.get(SOLE_RESOURCE)
            return Live(self.client, namespaces, sole_resource=Ref(*sole_resource) if sole_resource else None)
        is_later_in_a_run = self.memory.spans_tasks and "manifests" in self.memory.entries
        ordinary_objects = self.manifests.placed_objects() if is_later_in_a_run else []
        return Live(self.client, namespaces, ordinary_objects, self.memory.all_under(_FORESEEN))

    # What the user gave

    @functools.cached_property
    def manifests(self) -> Manifests:
        stored = self.memory.get("manifests")
        manifests = self._manifests_of_the_run(stored) if stored else self._read_manifests()
        for body in manifests.objects:
            if body["kind"] == "Secret":
                self.secrets.add([*decoded(body).values(), *body.get("data", {}).values()])
        return manifests

    def _manifests_of_the_run(self, stored: Json) -> Manifests:
        """Returns what the run read at its start, without the resources for which a step has failed since."""
        failed = self.memory.get("errors", {})
        remaining = [body for body in stored["resources"] if str(Ref.of(body)) not in failed]
        self.redactor.hide(self.memory.get("hidden", ()))
        self._recall_secrets()  # an ordinary module is given the run's memory only after this context is made
        return Manifests(**{**stored, "resources": remaining})

    def _read_manifests(self) -> Manifests:
        manifests = sort_documents(self.documents(), self.kinds, self.default_namespace, self.check_specs)
        self.warnings += manifests.warnings
        return manifests

    def documents(self) -> list[Document]:
        """Reads the option `manifests` into plain documents, which are not checked yet."""
        given = self.params["manifests"]
        if isinstance(given, Mapping) and ALREADY_READ in given:
            self.redactor.hide(given["hidden"])
            self.look_for_secrets(given[ALREADY_READ])
            return [Document(body, "manifests") for body in given[ALREADY_READ]]
        may_ask_cluster = self.reads_cluster and not self.is_elsewhere
        surroundings = InputContext(
            default_namespace=self.default_namespace,
            warn=self.warnings.append,
            hide=self.redactor.hide,
            read_file=self.read_file,
            gaps=self.gaps,
            client=(lambda: self.client) if may_ask_cluster else None,
            applies=self.check_specs,
            is_elsewhere=self.is_elsewhere,
            has_target_namespace=bool(self.params["target_namespace"]),
        )
        documents = read_input(self.params, self.kinds, surroundings)
        self.look_for_secrets(document.body for document in documents)
        return documents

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
        given_secrets = self.params.get("image_pull_secrets") or ()
        # Both `-e image_pull_secrets=` and `-e image_pull_secrets=[]` arrive as a list of one text.
        pull_secrets = tuple(name for name in given_secrets if name not in (None, "", "[]"))
        return Images(overrides, pull_secrets)

    # What check mode tells later steps

    def foresee(self, patch: Json) -> None:
        """Notes a merge patch to a Secret, which every later look sees as if it had been sent."""
        key = f"{_FORESEEN}{Ref.of(patch)}"
        self.memory.put(key, merged(self.memory.get(key, {}), patch))

    def foresee_gone(self, namespace: str, names: list[str]) -> None:
        """Notes what a real run would have destroyed by now, so that it holds up no later step."""
        if names:
            self.memory.put(f"gone from {namespace}", sorted({*self.gone_by_now(namespace), *names}))

    def gone_by_now(self, namespace: str) -> frozenset[str]:
        return frozenset(self.memory.get(f"gone from {namespace}", ()))

    # Secret values

    @property
    def secrets(self) -> KnownSecrets:
        """The values that are struck from messages. A step adds those that it reads or makes."""
        return self.redactor.secrets

    def look_for_secrets(self, bodies: Iterable[Json]) -> None:
        """Learns the secret values in manifests. Call it before they are checked, since a refusal may quote them."""
        self.redactor.learn(secrets_among(bodies))

    def _recall_secrets(self) -> None:
        passwords, suspects = self.memory.get("found secrets", ([], []))
        self.redactor.learn(FoundSecrets(passwords, suspects))

    def safe_text(self, error: object) -> str:
        """Returns an error or other message as text, with every value that may be secret struck out."""
        return self.secrets.strike(str(error), self._public_names())

    def without_hidden(self, output: Any, is_message: bool = False) -> Any:
        """Returns output with its secret values struck out. All that a run prints or returns goes through this."""
        return self.redactor.redacted(output, self._public_names(), is_message)

    def password_spans(self, text: str) -> list[tuple[int, int]]:
        return self.redactor.passwords.spans(text, self._public_names())

    def _public_names(self) -> frozenset[str]:
        """Returns what is never struck, such as the kinds, namespaces and names in the manifests."""
        names = self._names_in_manifests if self._has_loaded("manifests") else frozenset()
        return names | self.redactor.public_names if self.redactor.public_names else names

    @functools.cached_property
    def _names_in_manifests(self) -> frozenset[str]:
        bodies = [*self.manifests.resources, *self.manifests.objects]
        return frozenset(part for body in bodies for part in Ref.of(body))
