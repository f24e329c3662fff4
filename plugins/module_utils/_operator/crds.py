"""CustomResourceDefinitions, from the declarations that also validate manifests.

They hold no defaults, which OLM would not let a later release change.
"""

from __future__ import annotations

import dataclasses
import typing
from typing import Any

from .._core.objects import Json, present
from .._core.spec import Section
from .._core.spec_checks.declarations import alternatives, is_section
from .._kube.api_types import CRD
from .catalog import NAME, Served

PART_OF = {"app.kubernetes.io/part-of": NAME}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_LIMITS = {"ge": "minimum", "gt": "minimum", "le": "maximum", "pattern": "pattern"}
_ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_RULES = "x-kubernetes-validations"
# The API server prices a rule by the longest list that it can be in.
_MOST_CHECKED_ITEMS = 256


def schema_of(annotation: Any) -> Json:
    """Returns the OpenAPI schema for a type in a spec's declaration."""
    choices = alternatives(annotation)
    if set(choices) == {str, int}:
        return {"x-kubernetes-int-or-string": True}
    if len(choices) > 1:
        return dict(_ANYTHING)

    declared = choices[0]
    origin = typing.get_origin(declared)
    arguments = typing.get_args(declared)
    if is_section(declared):
        return _section_schema(declared)
    if origin is typing.Literal:
        return {"type": _TYPES[type(arguments[0])], "enum": list(arguments)}
    if origin is tuple:
        return _list_schema(item_type=arguments[0])
    if origin is dict:
        return _map_schema(value_type=arguments[1])
    if declared in _TYPES:
        return {"type": _TYPES[declared]}
    return dict(_ANYTHING)


def _list_schema(item_type: Any) -> Json:
    items = schema_of(item_type)
    if items == _ANYTHING:
        items["nullable"] = True
    schema: Json = {"type": "array", "items": items}
    if _has_rules(items):
        schema["maxItems"] = _MOST_CHECKED_ITEMS
    return schema


def _map_schema(value_type: Any) -> Json:
    values = schema_of(value_type)
    if values == _ANYTHING:
        return {"type": "object", **_ANYTHING}
    return {"type": "object", "additionalProperties": values}


def _has_rules(schema: Json) -> bool:
    return _RULES in schema or any(_has_rules(inner) for inner in schema.get("properties", {}).values())


def _is_required(field: dataclasses.Field[Any]) -> bool:
    return field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING


def _section_schema(section: type[Section]) -> Json:
    fields = section.fields_by_name()
    types = typing.get_type_hints(section)
    content = {
        "properties": {name: _field_schema(field, types[field.name]) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if _is_required(field)],
        _RULES: [{"message": message, "rule": rule} for message, rule in section.admission.items()],
    }
    schema = {"type": "object", **present(content)}
    if section.takes_any_key:
        schema.update(_ANYTHING)
    return schema


def _field_schema(field: dataclasses.Field[Any], annotation: Any) -> Json:
    schema = schema_of(annotation)
    if schema.get("type") in _TYPES.values():
        schema.update(_limits(field))
    if schema.get("type") == "string" and not _is_required(field):
        _allow_empty_text(schema)
    if description := _description(field):
        return {"description": description, **schema}
    return schema


def _limits(field: dataclasses.Field[Any]) -> Json:
    limits = {keyword: field.metadata[name] for name, keyword in _LIMITS.items() if name in field.metadata}
    if "gt" in field.metadata:
        limits["exclusiveMinimum"] = True
    return limits


def _allow_empty_text(schema: Json) -> None:
    """Widens the schema of an optional field, in which empty text means that it is not set."""
    if "pattern" in schema:
        schema["pattern"] = f"^$|{schema['pattern']}"
    if "enum" in schema and "" not in schema["enum"]:
        schema["enum"] = ["", *schema["enum"]]


def _description(field: dataclasses.Field[Any]) -> str | None:
    unsupported = field.metadata.get("unsupported")
    if not unsupported:
        return field.metadata.get("description")
    effect = "Not supported" if unsupported.fatal else "No effect"
    return f"{effect}: {unsupported.why}."


def _status_schema() -> Json:
    condition = {
        "type": "object",
        "required": ["type", "status"],
        "properties": {
            "type": {"type": "string"},
            "status": {"type": "string"},
            "reason": {"type": "string"},
            "message": {"type": "string"},
            "lastTransitionTime": {"type": "string"},
            "observedGeneration": {"type": "integer"},
        },
    }
    properties = {
        "phase": {"type": "string"},
        "message": {"type": "string"},
        "observedGeneration": {"type": "integer"},
        "conditions": {"type": "array", "items": condition},
    }
    return {"type": "object", "properties": properties, **_ANYTHING}


def _resource_schema(served: Served) -> Json:
    spec = schema_of(served.kind.declaration) if served.kind else {"type": "object"}
    schema: Json = {"type": "object"}
    if "required" in spec:
        schema["required"] = ["spec"]
    schema["properties"] = {"spec": spec, "status": _status_schema()}
    return schema


def _columns(served: Served) -> list[Json]:
    paths = {"Phase": ".status.phase", **served.columns}
    columns: list[Json] = [{"name": name, "type": "string", "jsonPath": path} for name, path in paths.items()]
    columns.append({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"})
    columns.append({"name": "Message", "type": "string", "jsonPath": ".status.message", "priority": 1})
    return columns


def crd(served: Served) -> Json:
    version = {
        "name": served.version,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": _columns(served),
        "schema": {"openAPIV3Schema": _resource_schema(served)},
    }
    names = {
        "kind": served.name,
        "plural": served.api.plural,
        "singular": served.singular or served.name.lower(),
        "categories": ["daytwo"],
        **present({"shortNames": list(served.short_names)}),
    }
    content = {"group": served.group, "scope": "Namespaced", "names": names, "versions": [version]}
    return CRD.build("", served.crd_name, dict(PART_OF), spec=content)
