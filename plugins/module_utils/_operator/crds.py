"""CustomResourceDefinitions, from the declarations that also validate manifests.

They hold no defaults, which OLM would not let a later release change.
"""

from __future__ import annotations

import dataclasses
import typing
from typing import Any

from .._core.objects import Json, present
from .._core.spec import Section
from .._core.validation import alternatives, is_section
from .._kube.api_types import ApiType
from .catalog import NAME, Served

CRD = ApiType("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)
PART_OF = {"app.kubernetes.io/part-of": NAME}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_LIMITS = {"ge": "minimum", "gt": "minimum", "le": "maximum", "pattern": "pattern"}
_ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_RULES = "x-kubernetes-validations"
# The API server prices a rule by the longest list that it can be in.
_MOST_CHECKED_ITEMS = 256


def schema_of(annotation: Any) -> Json:
    choices = alternatives(annotation)
    if len(choices) > 1:
        return {"x-kubernetes-int-or-string": True} if set(choices) == {str, int} else dict(_ANYTHING)
    origin, arguments = typing.get_origin(choices[0]), typing.get_args(choices[0])
    if is_section(choices[0]):
        return _section(choices[0])
    if origin is typing.Literal:
        return {"type": _TYPES[type(arguments[0])], "enum": list(arguments)}
    if origin is tuple:
        items = schema_of(arguments[0])
        items = items if items != _ANYTHING else {**items, "nullable": True}
        return {"type": "array", "items": items, **({"maxItems": _MOST_CHECKED_ITEMS} if _has_rules(items) else {})}
    if origin is dict:
        values = schema_of(arguments[1])
        return {"type": "object", **(values if values == _ANYTHING else {"additionalProperties": values})}
    return {"type": _TYPES[choices[0]]} if choices[0] in _TYPES else dict(_ANYTHING)


def _has_rules(schema: Json) -> bool:
    return _RULES in schema or any(map(_has_rules, schema.get("properties", {}).values()))


def _is_required(field: dataclasses.Field[Any]) -> bool:
    return field.default is field.default_factory is dataclasses.MISSING


def _section(section: type[Section]) -> Json:
    fields, types = section.fields_by_name(), typing.get_type_hints(section)
    content = {
        "properties": {name: _field(field, types[field.name]) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if _is_required(field)],
        _RULES: [{"message": message, "rule": rule} for message, rule in section.admission.items()],
    }
    return {"type": "object", **present(content), **(_ANYTHING if section.takes_any_key else {})}


def _field(field: dataclasses.Field[Any], annotation: Any) -> Json:
    schema, metadata = schema_of(annotation), field.metadata
    if schema.get("type") in _TYPES.values():
        schema |= {keyword: metadata[name] for name, keyword in _LIMITS.items() if name in metadata}
        schema |= present({"exclusiveMinimum": "gt" in metadata})
    if schema.get("type") == "string" and not _is_required(field):  # empty text means that it is not set
        if "pattern" in schema:
            schema["pattern"] = f"^$|{schema['pattern']}"
        if "enum" in schema and "" not in schema["enum"]:
            schema["enum"] = ["", *schema["enum"]]
    known = metadata.get("unsupported")
    text = f"{'Not supported' if known.fatal else 'No effect'}: {known.why}." if known else metadata.get("description")
    return {**present({"description": text}), **schema}


def _status() -> Json:
    texts = {name: {"type": "string"} for name in ("type", "status", "reason", "message", "lastTransitionTime")}
    generation = {"observedGeneration": {"type": "integer"}}
    condition = {"type": "object", "required": ["type", "status"], "properties": texts | generation}
    conditions = {"type": "array", "items": condition}
    properties = {"phase": {"type": "string"}, "message": {"type": "string"}, **generation, "conditions": conditions}
    return {"type": "object", "properties": properties, **_ANYTHING}


def _columns(served: Served) -> list[Json]:
    paths = {"Phase": ".status.phase", **served.columns}
    return [
        *({"name": name, "type": "string", "jsonPath": path} for name, path in paths.items()),
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        {"name": "Message", "type": "string", "jsonPath": ".status.message", "priority": 1},
    ]


def crd(served: Served) -> Json:
    spec = schema_of(served.kind.component().declaration) if served.kind else {"type": "object"}
    required = present({"required": ["spec"] if "required" in spec else []})
    version = {
        "name": served.version,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": _columns(served),
        "schema": {
            "openAPIV3Schema": {"type": "object", **required, "properties": {"spec": spec, "status": _status()}}
        },
    }
    names = {
        "kind": served.name,
        "plural": served.api.plural,
        "singular": served.api.plural.removesuffix("s"),
        "categories": ["daytwo"],
        **present({"shortNames": list(served.short_names)}),
    }
    content = {"group": served.group, "scope": "Namespaced", "names": names, "versions": [version]}
    return CRD.build("", served.crd_name, dict(PART_OF), spec=content)
