"""Whether a program knows an option. v1 does not start with one that it does not know, and v2 would go without it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from .._core.errors import Refusal, did_you_mean
from . import agent, flag_history, renames, versions
from .flag_history import LAST_SEEN
from .flag_names import HEEDED_BY, OF_PROGRAM, OF_STORAGE, OF_SWITCH
from .instance import JOB_OPTIONS, Instance
from .options import Settings, flattened, variable_name
from .roles import ALL_IN_ONE, Role
from .spec import Reader
from .spec_storage import PREFIXES
from .versions import LAST_AGENT, Version

_EVERY_FLAG = frozenset[str]().union(*OF_PROGRAM.values(), *OF_STORAGE.values(), *OF_SWITCH.values(), LAST_SEEN)
_EVERY_VARIABLE = frozenset(map(variable_name, _EVERY_FLAG))
_SAMPLING, _METRICS = "sampling-config-type", "metrics-storage-type"
# Variables that give a v1 server the flags of a second storage.
_OTHER_STORAGES = ("DEPENDENCY_STORAGE_TYPE", "SAMPLING_STORAGE_TYPE")
# So like a real flag that it is a slip, whatever the image.
_NEARLY_THE_SAME = 0.85


class _Program(NamedTuple):
    name: str
    # None where the image's tag does not tell.
    version: Version | None
    # Those of the release in flag_names.py, with this storage and these variables.
    flags: frozenset[str]
    storage: str = ""
    # A fork, or a very old release, may have flags that we have never heard of.
    is_familiar: bool = True

    def __str__(self) -> str:
        return f"{self.name} of Jaeger {self.version}" if self.version else f"{self.name} of Jaeger"

    @property
    def minor(self) -> int | None:
        """None where a flag of any release of v1 will do."""
        return self.version.minor if self.is_familiar and self.version and self.version.major == 1 else None


def is_real(name: str) -> bool:
    """Whether some program of v1 has had this flag, or this variable."""
    return name in _EVERY_FLAG or name in _EVERY_VARIABLE


def nearest_variable(name: str) -> str:
    return did_you_mean(name, _EVERY_VARIABLE, _NEARLY_THE_SAME)


def refuse_unknown(instance: Instance) -> None:
    problems = list(_stray_storage_options(instance))
    for field, name, program in _given(instance):
        if objection := _objection(name, program):
            problems.append(f"spec.{field}.options: the {program} has no option {name}{objection}")
    if problems:
        # All servers have the storage's options, and one of them is enough to name.
        by_option = {(text.partition(":")[0], text.partition(" has no ")[2]): text for text in reversed(problems)}
        raise Refusal("\n".join(reversed(by_option.values())))


def of_server(instance: Instance, role: Role) -> frozenset[str]:
    return _server(instance, role).flags


def unchecked(instance: Instance) -> Iterator[str]:
    for _field, name, program in _given(instance):
        if not program.is_familiar and name not in _EVERY_FLAG:
            yield f"the option {name} cannot be checked: it is none of Jaeger's, and the image is not one that we know"


def _stray_storage_options(instance: Instance) -> Iterator[str]:
    """They lack the storage's prefix, so they reach no server."""
    own = OF_STORAGE[instance.spec.storage.prefix]
    for name in instance.storage_options:
        is_taken = any(instance.takes(role, name) for role in instance.spec.roles)
        if not (is_taken or name in JOB_OPTIONS or name in _EVERY_FLAG):
            hint = did_you_mean(name, own) or did_you_mean(name, _EVERY_FLAG)
            yield f"spec.storage.options: Jaeger has no option {name}{hint}"


def _given(instance: Instance) -> Iterator[tuple[str, str, _Program]]:
    """Each option, after the section of the spec that has it, with the program that gets it."""
    for role, given in instance.given.items():
        if given.options:
            program, own = _server(instance, role), flattened(instance.spec.server(role).options)
            for name in given.options:
                is_shared = name in instance.storage_options and name not in own
                yield "storage" if is_shared else role.field, name, program
    for name in agent.given_options(instance)[0]:
        image = instance.spec.agent.image
        version = versions.of_image(image) if image else min(instance.version, LAST_AGENT)
        yield (
            "agent",
            name,
            _Program("agent", version, frozenset(OF_PROGRAM["agent"]), "", _is_familiar(image, version)),
        )


def _server(instance: Instance, role: Role) -> _Program:
    image = "" if instance.is_v2 else instance.own_image(role)
    version = versions.of_image(image) if image else instance.version
    flags = OF_PROGRAM[role.name] | OF_STORAGE[PREFIXES[instance.storage_type(role)]] | _by_variables(instance, role)
    has_an_agent = instance.is_v2 or not version or version[:2] <= LAST_AGENT[:2]
    if role is ALL_IN_ONE and has_an_agent:
        flags |= OF_PROGRAM["agent"]
    if instance.is_v2:
        flags |= {_SAMPLING, _METRICS}
    elif version:
        flags |= renames.still_known(role.name, version)
    return _Program(role.name, version, frozenset(flags), instance.storage_type(role), _is_familiar(image, version))


def _is_familiar(image: str, version: Version | None) -> bool:
    is_ancient = version is not None and version < (1, flag_history.OLDEST)
    return (not image or versions.has_upstreams_name(image)) and not is_ancient


def _by_variables(instance: Instance, role: Role) -> set[str]:
    given, server = instance.given[role], instance.spec.server(role)
    is_secret_unread = any(not any(instance.secrets.get(name, {}).values()) for name in instance.secret_names(role))
    metrics = server.metrics_storage.type if isinstance(server, Reader) else ""
    chosen = {
        variable_name(_SAMPLING): given.get(_SAMPLING, "file"),
        variable_name(_METRICS): metrics or given.get(_METRICS),
    }
    flags = _of_other_storages(given)
    for (variable, value), names in OF_SWITCH.items():
        if role.name in HEEDED_BY[variable] and (is_secret_unread or chosen[variable] == value):
            flags |= names
    return flags


def _of_other_storages(given: Settings) -> set[str]:
    storages = [given.variables.get(variable, "") for variable in _OTHER_STORAGES]
    return {name for storage in storages if storage in PREFIXES for name in OF_STORAGE[PREFIXES[storage]]}


def _objection(name: str, program: _Program) -> str | None:
    """None if the program knows the option. Otherwise, the end of the sentence that says that it does not."""
    if name in program.flags:
        first = flag_history.first_seen(name) if program.minor else 0
        return f"; it came with 1.{first}" if program.minor and program.minor < first else None
    if name in LAST_SEEN:
        last = LAST_SEEN[name]
        return f"; 1.{last} was the last release with it" if program.minor and program.minor > last else None
    if name in _EVERY_FLAG:
        return f"; {_where_it_belongs(name, program)}"
    if not program.is_familiar:
        return did_you_mean(name, program.flags, _NEARLY_THE_SAME) or None
    return did_you_mean(name, program.flags) or ", nor any like it"


def _where_it_belongs(name: str, program: _Program) -> str:
    for storage, prefix in PREFIXES.items():
        if name in OF_STORAGE[prefix]:
            use = "writes to" if program.storage == "kafka" else "uses"
            return f"it is one of the storage type {storage}, and this server {use} {program.storage or 'none'}"
    for (variable, value), names in OF_SWITCH.items():
        if name in names and program.name not in HEEDED_BY[variable]:
            return f"it is one of {_listed(HEEDED_BY[variable])}"
        if name in names and variable == variable_name(_METRICS):
            return f"it needs metricsStorage.type: {value}"
        if name in names:
            return f"it needs {variable}={value} in the Secret of spec.storage.secretName"
    return f"it is one of {_listed([each for each, names in OF_PROGRAM.items() if name in names])}"


def _listed(programs: Collection[str]) -> str:
    return " and ".join(sorted(programs))
