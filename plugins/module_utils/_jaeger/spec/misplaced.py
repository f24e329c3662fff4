"""Fields of the spec that were indented too far, and so ended up among the options.

Their defaults would hold in silence: the index cleaner's, for one, deletes traces after seven days.
"""

from __future__ import annotations

import functools
import typing
from collections.abc import Iterator

from ..._core.objects import Json, dotted
from ..._core.spec import Finding, Section
from ..._core.spec_checks.declarations import alternatives, is_section

Path = tuple[str, ...]

# Jaeger's own flags begin with these, as in query.base-path.
_PREFIXES_OF_FLAGS = ("agent", "collector", "ingester", "query", "sampling")
# The options of these sections are the content of a JSON file, which has keys of its own.
_FILE_SECTIONS = ("ui", "sampling")


def findings(spec: Section) -> Iterator[Finding]:
    for section, field in spec.fields_by_name().items():
        options = getattr(getattr(spec, field.name), "options", None)
        if not options:
            continue
        for path, proper_path in _misplaced_fields(options, (), type(spec), section).items():
            text = (
                f"is a field of the spec and no option, so it would not be read; move it to spec.{dotted(proper_path)}"
            )
            yield Finding((section, "options", *path), text)


def _misplaced_fields(options: Json, parent: Path, spec_type: type[Section], section: str) -> dict[Path, Path]:
    """Returns the path in the spec at which each misplaced field belongs, by its path among the options."""
    misplaced = {}
    for key, value in options.items():
        if value in (None, "", [], {}):
            continue
        path = (*parent, key)
        words = ".".join(path).split(".")
        proper_path = _field_meant_by(words, spec_type, section)
        if proper_path:
            misplaced[path] = proper_path
        elif isinstance(value, dict):
            misplaced |= _misplaced_fields(value, path, spec_type, section)
    return misplaced


def _field_meant_by(words: list[str], spec_type: type[Section], section: str) -> Path | None:
    """Returns the field of the spec that an option with these words in its name was meant to be, if any."""
    fields = _field_paths(spec_type)  # type: ignore[arg-type]
    is_a_file = section in _FILE_SECTIONS

    beside_the_options = (section, words[0])
    if beside_the_options in fields and not is_a_file:
        return beside_the_options

    at_the_top = (words[0],)
    if at_the_top in fields and words[0] not in _PREFIXES_OF_FLAGS:
        return at_the_top

    if is_a_file:
        return None

    in_another_section = tuple(words[:2])
    if len(words) > 1 and in_another_section in fields:
        return in_another_section

    # Deeper down, only a name with a capital letter is sure to be no part of a flag.
    in_camel_case = {word for word in words if not word.islower()}
    for path in fields:
        if path[0] == section and path[-1] in in_camel_case:
            return path
    return None


@functools.cache
def _field_paths(spec_type: type[Section]) -> dict[Path, None]:
    """Returns the paths of the spec's fields as an ordered set, the shortest first."""
    return dict.fromkeys(sorted(_paths_below(spec_type, ()), key=len))


def _paths_below(section_type: type[Section], parent: Path) -> Iterator[Path]:
    """Yields the paths of the supported fields, down to the third level of the spec."""
    types = typing.get_type_hints(section_type)
    for name, field in section_type.fields_by_name().items():
        if "unsupported" in field.metadata:
            continue
        path = (*parent, name)
        yield path
        if len(path) < 3:
            field_type = alternatives(types[field.name])[0]
            if is_section(field_type):
                yield from _paths_below(field_type, path)
