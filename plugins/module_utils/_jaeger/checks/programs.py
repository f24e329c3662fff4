"""Which flags each of an instance's programs has, with its version, storage and variables."""

from __future__ import annotations

from typing import NamedTuple

from .. import versions
from ..flags import history, renames
from ..flags.known import HEEDED_BY, OF_PROGRAM, OF_STORAGE, OF_SWITCH
from ..instance import Instance
from ..roles import ALL_IN_ONE, Role
from ..spec.jaeger import Reader
from ..spec.options import flattened, variable_name
from ..spec.storage import PREFIXES
from ..versions import Version

# v1 takes these two only as variables, and has more flags for some of their values. For v2 they may be options.
SAMPLING_SWITCH = "sampling-config-type"
METRICS_SWITCH = "metrics-storage-type"
# Variables that give a v1 server the flags of a second storage.
_OTHER_STORAGE_VARIABLES = ("DEPENDENCY_STORAGE_TYPE", "SAMPLING_STORAGE_TYPE")


class Program(NamedTuple):
    name: str
    # None where the image's tag does not tell.
    version: Version | None
    # Those of the release in flags/known.py, with this storage and these variables.
    flags: frozenset[str]
    # Empty for the agent.
    storage_type: str
    # False for a fork or a very old release, which may have flags that we have never heard of.
    is_familiar: bool

    def __str__(self) -> str:
        return f"{self.name} of Jaeger {self.version}" if self.version else f"{self.name} of Jaeger"

    @property
    def v1_minor(self) -> int | None:
        """Returns the release of v1 whose flags it has, or None where a flag of any release will do."""
        if self.is_familiar and self.version and self.version.major == 1:
            return self.version.minor
        return None


def agent_program(instance: Instance) -> Program:
    image = instance.spec.agent.image
    version = versions.of_image(image) if image else versions.of_agent(instance.version)
    return Program("agent", version, frozenset(OF_PROGRAM["agent"]), "", _is_familiar(image, version))


def server_program(instance: Instance, role: Role) -> Program:
    # v2 never sees the options, only our translation of them, so its image does not matter.
    image = "" if instance.is_v2 else instance.custom_image(role)
    version = versions.of_image(image) if image else instance.version
    storage_type = instance.storage_type(role)

    flags = OF_PROGRAM[role.name] | OF_STORAGE[PREFIXES[storage_type]]
    flags |= _flags_of_other_storages(instance, role)
    flags |= _flags_by_switches(instance, role)
    if role is ALL_IN_ONE and _may_have_an_agent(instance, version):
        flags |= OF_PROGRAM["agent"]
    if instance.is_v2:
        flags |= {SAMPLING_SWITCH, METRICS_SWITCH}
    elif version:
        flags |= renames.still_known(role.name, version)
    return Program(role.name, version, frozenset(flags), storage_type, _is_familiar(image, version))


def section_with_option(instance: Instance, role: Role, option: str) -> str:
    """Returns the section of the spec from which this server has the option: its own, or `storage`."""
    if option in instance.storage_options and option not in flattened(instance.spec.server(role).options):
        return "storage"
    return role.section


def _may_have_an_agent(instance: Instance, version: Version | None) -> bool:
    return instance.is_v2 or not version or version.release <= versions.LAST_AGENT


def _is_familiar(custom_image: str, version: Version | None) -> bool:
    if custom_image and not versions.has_upstream_name(custom_image):
        return False
    return version is None or version >= Version(1, history.OLDEST)


def _flags_of_other_storages(instance: Instance, role: Role) -> set[str]:
    flags: set[str] = set()
    for variable in _OTHER_STORAGE_VARIABLES:
        storage_type = instance.user_settings[role].variables.get(variable, "")
        if storage_type in PREFIXES:
            flags |= OF_STORAGE[PREFIXES[storage_type]]
    return flags


def _flags_by_switches(instance: Instance, role: Role) -> set[str]:
    """Returns the flags that the server has because of its kind of sampling and its storage for metrics."""
    settings = instance.user_settings[role]
    server = instance.spec.server(role)
    metrics_type = server.metrics_storage.type if isinstance(server, Reader) else ""
    chosen = {
        variable_name(SAMPLING_SWITCH): settings.get(SAMPLING_SWITCH, "file"),
        variable_name(METRICS_SWITCH): metrics_type or settings.get(METRICS_SWITCH),
    }
    could_be_any = _has_unread_secret(instance, role)

    flags: set[str] = set()
    for (variable, value), switched_flags in OF_SWITCH.items():
        if role.name in HEEDED_BY[variable] and (could_be_any or chosen[variable] == value):
            flags |= switched_flags
    return flags


def _has_unread_secret(instance: Instance, role: Role) -> bool:
    """Whether one of the server's Secrets is missing or has no value that we know. It may come to hold any variable."""
    contents = [instance.secrets.get(name, {}) for name in instance.secret_names(role)]
    return any(not any(content.values()) for content in contents)
