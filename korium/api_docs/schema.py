"""Teaching drf-spectacular our routes: pydantic shapes, bearer tokens and the workspace in every path."""

import re
from typing import Any

from drf_spectacular.drainage import set_override, warn
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry, ResolvedComponent
from drf_spectacular.utils import Direction
from pydantic.json_schema import GenerateJsonSchema

from orgs.inputs import Write

# A route is listed under the first of these that its path holds.
TAGS = {
    "Search": ("search", "searches", "answer", "brief", "recall"),
    "Memories": ("memories", "changed-files", "scopes", "chats"),
    "Imports": ("imports",),
    "Review": ("review", "audit"),
    "Extraction": ("extract", "extractions", "entities", "language-model"),
    "Tuning": ("questions", "tuning", "usage"),
    "Ranking": ("fade", "ranking"),
    "People": ("members", "invitations", "people"),
    "Workspaces": ("orgs",),
}
PATH_PARAMETERS = {
    "org": "The organization's slug.",
    "workspace": "The workspace's slug. The top workspace has the organization's, and `me` is your personal one.",
}
# The page would otherwise offer a body with every field, which some routes refuse.
EXAMPLE_BODIES = {
    "save_memory": {"text": "Deploys freeze on Fridays.", "type": "decision", "tags": ["ops"]},
    "search": {"query": "When can we deploy?"},
    "answer": {"query": "When can we deploy?"},
    "create_workspace": {"slug": "design", "name": "Design"},
    "invite_member": {"email": "new@example.com", "role": "member"},
    "copy_memory": {"workspace": "me"},
    "extract": {"text": "We decided to sign every release."},
    "undo": {"session": "stand-up"},
    "give_feedback": {"helpful": True},
    "keep_chat": {"key": "chat-42", "turns": [{"speaker": "user", "text": "Why is the build slow?"}]},
    "recall": {"query": "When can we deploy?"},
    "change_fade": {"strength": 0.3},
}


class RouteSchema(AutoSchema):
    def get_tags(self) -> list[str]:
        steps = set(self.path.split("/"))
        return [next(tag for tag, words in TAGS.items() if steps.intersection(words))]

    def get_summary(self) -> str:
        return re.split(r"[.:]\s|\.$", " ".join(self.get_description().split()), maxsplit=1)[0]

    def get_override_parameters(self) -> list[Any]:
        # A DELETE has no body, so its session comes in the query.
        return [Write] if self.method == "DELETE" else []

    def _get_request_body(self, direction: Direction = "request") -> dict[str, Any] | None:
        body = super()._get_request_body(direction)
        if example := EXAMPLE_BODIES.get(self.get_operation_id()):
            body["content"]["application/json"]["example"] = example
        return body

    def _get_parameters(self) -> list[dict[str, Any]]:
        parameters = super()._get_parameters()
        for parameter in parameters:
            if parameter["in"] == "path" and parameter["name"] in PATH_PARAMETERS:
                parameter["description"] = PATH_PARAMETERS[parameter["name"]]
            # A query cannot say null. It leaves the parameter out.
            schema = {key: value for key, value in parameter["schema"].items() if value is not None}
            if len(choices := [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]) == 1:
                del schema["anyOf"]
                schema |= choices[0]
            parameter["schema"] = schema
        return parameters


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "orgs.http.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        where = "A personal token from your account page, or an agent token from Connect an agent."
        return {"type": "http", "scheme": "bearer", "description": where}


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class PydanticShape(OpenApiSerializerExtension):
    """The library's own reads inputs as replies, and lets two shapes of one name pass for each other."""

    target_class = "pydantic.BaseModel"
    match_subclasses = True
    priority = 1

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        # The library compares classes, and knows a nested shape by its name only. This compares schemas.
        set_override(self.target, "suppress_collision_warning", True)
        name = re.sub(r"\W", "", self.target.__name__)
        _warn_if_taken(auto_schema.registry, name, self.map_serializer(auto_schema, direction))
        return name

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        schema = self.target.model_json_schema(
            ref_template="#/components/schemas/{model}",
            schema_generator=_WithoutFieldTitles,
            mode="validation" if direction == "request" else "serialization",
        )
        # Enumerations have short names, such as Kind, that several packages use.
        words = {name: nested for name, nested in schema.get("$defs", {}).items() if "enum" in nested}
        schema = _inlined(schema, words)
        for name, nested in schema.pop("$defs", {}).items():
            if name in words:
                continue
            _warn_if_taken(auto_schema.registry, name, nested)
            auto_schema.registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, nested, name))
        return schema


def _inlined(schema: Any, shapes: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(part, shapes) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if shape := shapes.get(schema.get("$ref", "").rpartition("/")[2]):
        return {key: value for key, value in (shape | schema).items() if key != "$ref"}
    return {key: _inlined(part, shapes) for key, part in schema.items()}


def _warn_if_taken(registry: ComponentRegistry, name: str, schema: dict[str, Any]) -> None:
    try:
        held = registry[name, ResolvedComponent.SCHEMA].schema
    except KeyError:
        return
    if held and held.get("properties", held) != schema.get("properties", schema):
        warn(f'Two different shapes are named "{name}". Rename one.')
