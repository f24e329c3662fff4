"""Fields of the spec that were indented too far, and so ended up among the options.

Their defaults would hold in silence: the index cleaner's, for one, deletes traces after seven days.
"""

from __future__ import annotations

import functools
import typing
from collections.abc import Iterator

from .._core.objects import FieldPath, Json, dotted
from .._core.spec import Finding, Section
from .._core.validation import alternatives, is_section

# Jaeger's own flags begin with these, as in query.base-path.
_PREFIXES_OF_FLAGS = ("agent", "collector", "ingester", "query", "sampling")
# Their options are the content of a JSON file, with keys of its own.
_FILES = ("ui", "sampling")


def findings(spec: Section) -> Iterator[Finding]:
    for name, field in spec.fields_by_name().items():
        if options := getattr(getattr(spec, field.name), "options", None):
            for path, place in dict(_misplaced(options, (), type(spec), name)).items():
                text = f"is a field of the spec and no option, so it would not be read; move it to spec.{dotted(place)}"
                yield Finding((name, "options", *path), text)


def _misplaced(
    options: Json, above: tuple[str, ...], spec: type[Section], section: str
) -> Iterator[tuple[FieldPath, FieldPath]]:
    for key, value in options.items():
        if value in (None, "", [], {}):
            continue
        words = [word for part in (*above, key) for word in part.split(".")]
        if place := _place_of(words, spec, section):
            yield (*above, key), place
        elif isinstance(value, dict):
            yield from _misplaced(value, (*above, key), spec, section)


def _place_of(words: list[str], spec: type[Section], section: str) -> FieldPath | None:
    places = _places(spec)  # type: ignore[arg-type]
    if section not in _FILES and (section, words[0]) in places:
        return (section, words[0])
    if (words[0],) in places and words[0] not in _PREFIXES_OF_FLAGS:
        return (words[0],)
    if section in _FILES:
        return None
    if tuple(words[:2]) in places and len(words) > 1:
        return tuple(words[:2])
    # Deeper down, only a name with a capital letter is sure to be no part of a flag.
    in_camel_case = {word for word in words if not word.islower()}
    return next((place for place in places if place[0] == section and place[-1] in in_camel_case), None)


@functools.cache
def _places(spec: type[Section]) -> dict[tuple[str, ...], None]:
    """The paths of the spec's fields, three levels deep, the shortest first."""

    def below(section: type[Section], path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        types = typing.get_type_hints(section)
        for name, field in section.fields_by_name().items():
            if "unsupported" not in field.metadata:
                yield (*path, name)
                if len(path) < 2 and is_section(inner := alternatives(types[field.name])[0]):
                    yield from below(inner, (*path, name))

    return dict.fromkeys(sorted(below(spec, ()), key=len))
