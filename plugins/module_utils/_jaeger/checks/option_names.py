"""Whether a program knows an option. v1 does not start with one that it does not know, and v2 would go without it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..._core.errors import Refusal, did_you_mean
from ..flags import history
from ..flags.any_release import EVERY_FLAG, NEARLY_THE_SAME
from ..flags.known import HEEDED_BY, OF_PROGRAM, OF_STORAGE, OF_SWITCH
from ..instance import JOB_OPTIONS, Instance
from ..objects import agent
from ..spec.options import variable_name
from ..spec.storage import PREFIXES
from .programs import METRICS_SWITCH, Program, agent_program, section_with_option, server_program


class _GivenOption(NamedTuple):
    name: str
    # The section of the spec that has it.
    section: str
    # The program that gets it.
    program: Program


class _Problem(NamedTuple):
    section: str
    # Who does not know the option.
    subject: str
    option: str
    # The end of the sentence.
    hint: str

    def __str__(self) -> str:
        return f"spec.{self.section}.options: {self.subject} has no option {self.option}{self.hint}"


def refuse_unknown_options(instance: Instance) -> None:
    problems = list(_stray_storage_options(instance))
    for option in _given_options(instance):
        hint = _hint_if_unknown(option.name, option.program)
        if hint is not None:
            problems.append(_Problem(option.section, f"the {option.program}", option.name, hint))
    if problems:
        raise Refusal("\n".join(str(problem) for problem in _without_repeats(problems)))


def warnings_for_unchecked_options(instance: Instance) -> Iterator[str]:
    for option in _given_options(instance):
        if not option.program.is_familiar and option.name not in EVERY_FLAG:
            yield (
                f"the option {option.name} cannot be checked: "
                "it is none of Jaeger's, and the image is not one that we know"
            )


def _without_repeats(problems: list[_Problem]) -> list[_Problem]:
    """Names only the first server for each problem, since all of them get the storage's options.

    Each problem is listed where it last occurs.
    """
    distinct: dict[tuple[str, str, str], _Problem] = {}
    for problem in problems:
        key = (problem.section, problem.option, problem.hint)
        first = distinct.pop(key, problem)
        distinct[key] = first
    return list(distinct.values())


def _stray_storage_options(instance: Instance) -> Iterator[_Problem]:
    """Yields the storage options that are no flag of Jaeger, and that reach no server for lack of the right prefix."""
    flags_of_the_storage = OF_STORAGE[instance.spec.storage.prefix]
    for name in instance.storage_options:
        if instance.any_server_gets(name) or name in JOB_OPTIONS or name in EVERY_FLAG:
            continue
        hint = did_you_mean(name, flags_of_the_storage) or did_you_mean(name, EVERY_FLAG)
        yield _Problem("storage", "Jaeger", name, hint)


def _given_options(instance: Instance) -> Iterator[_GivenOption]:
    for role, settings in instance.user_settings.items():
        if not settings.options:
            continue
        program = server_program(instance, role)
        for name in settings.options:
            yield _GivenOption(name, section_with_option(instance, role, name), program)
    for name in agent.user_options(instance).options:
        yield _GivenOption(name, "agent", agent_program(instance))


def _hint_if_unknown(name: str, program: Program) -> str | None:
    """Returns None if the program knows the option, and otherwise the end of the sentence that says it does not."""
    if name in program.flags:
        return _hint_if_too_new(name, program)
    if name in history.LAST_SEEN:
        return _hint_if_removed(name, program)
    if name in EVERY_FLAG:
        return f"; {_where_it_belongs(name, program)}"
    if not program.is_familiar:
        # It may be a flag of the fork's own, unless it looks like a typing slip.
        return did_you_mean(name, program.flags, NEARLY_THE_SAME) or None
    return did_you_mean(name, program.flags) or ", nor any like it"


def _hint_if_too_new(name: str, program: Program) -> str | None:
    if not program.v1_minor:
        return None
    first = history.first_seen(name)
    return f"; it came with 1.{first}" if program.v1_minor < first else None


def _hint_if_removed(name: str, program: Program) -> str | None:
    if not program.v1_minor:
        return None
    last = history.LAST_SEEN[name]
    return f"; 1.{last} was the last release with it" if program.v1_minor > last else None


def _where_it_belongs(name: str, program: Program) -> str:
    """Says which storage, variable or other program has this real flag."""
    for storage_type, prefix in PREFIXES.items():
        if name in OF_STORAGE[prefix]:
            uses = "writes to" if program.storage_type == "kafka" else "uses"
            its_storage = program.storage_type or "none"
            return f"it is one of the storage type {storage_type}, and this server {uses} {its_storage}"

    for (variable, value), flags in OF_SWITCH.items():
        if name not in flags:
            continue
        if program.name not in HEEDED_BY[variable]:
            return _one_of(HEEDED_BY[variable])
        if variable == variable_name(METRICS_SWITCH):
            return f"it needs metricsStorage.type: {value}"
        return f"it needs {variable}={value} in the Secret of spec.storage.secretName"

    return _one_of([other for other, flags in OF_PROGRAM.items() if name in flags])


def _one_of(programs: Collection[str]) -> str:
    return f"it is one of {' and '.join(sorted(programs))}"
