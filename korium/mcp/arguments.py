"""Tool schemas that every client can read, and the loose forms in which clients send arguments."""

import json
from typing import Any

from pydantic import BaseModel

from orgs.http.parsers import require_few_values

# Every chat pays for the schemas in tokens, and a refusal names any size limit. Some model providers also refuse a
# tool over a `format` that they do not know.
_LEFT_OUT = {"title", "format", "additionalProperties", "minLength", "maxLength", "minItems", "maxItems"}
_EMPTY_DEFAULTS: tuple[object, ...] = (None, False, "", [])
_LARGEST_STATED_MAXIMUM = 100_000
# A path may hold a comma. No tag, type, id or workspace that an agent names does.
_NOT_SPLIT_AT_COMMAS = {"files", "turns"}


def plain_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Returns the shape's JSON Schema without `$ref` or `anyOf`. An optional argument is simply not required."""
    whole = shape.model_json_schema()
    definitions = whole.pop("$defs", {})
    for schema in (whole, *definitions.values()):
        schema.pop("description", None)  # Docstrings, which are for developers.

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        schema = dict(schema)
        if choices := schema.pop("anyOf", None):
            [only] = (choice for choice in choices if choice != {"type": "null"})
            schema = only | schema
        if reference := schema.pop("$ref", None):
            schema = definitions[reference.rpartition("/")[2]] | schema
        if "items" in schema:
            schema["items"] = plain(schema["items"])
        if "properties" in schema:
            schema["properties"] = {name: plain(field) for name, field in schema["properties"].items()}
        return {keyword: value for keyword, value in schema.items() if _is_worth_stating(keyword, value)}

    return plain(whole)


def _is_worth_stating(keyword: str, value: Any) -> bool:
    if keyword == "default":
        return value not in _EMPTY_DEFAULTS
    return value <= _LARGEST_STATED_MAXIMUM if keyword == "maximum" else keyword not in _LEFT_OUT


def normalise_arguments(sent: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Drops nulls, and reads a list or an object that came as a string: as JSON, or as items between commas."""
    kinds = {name: field["type"] for name, field in schema["properties"].items()}
    return {name: _as_kind(name, value, kinds.get(name)) for name, value in sent.items() if value is not None}


def _as_kind(name: str, value: Any, kind: str | None) -> Any:
    if kind not in ("array", "object") or not isinstance(value, str):
        return value
    require_few_values(value.encode(errors="replace"))
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        decoded = None
    if isinstance(decoded, list if kind == "array" else dict):
        return decoded
    if kind == "object":
        return value
    items = [value] if name in _NOT_SPLIT_AT_COMMAS else value.split(",")
    return [item.strip() for item in items if item.strip()]
