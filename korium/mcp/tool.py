"""What every tool shares: its definition, its arguments and its workspace."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints
from uuid import UUID

from django.db.models import QuerySet
from django.utils.functional import cached_property
from mcp import types
from pydantic import BaseModel, Field

from korium.mcp.arguments import normalise_arguments, plain_schema
from orgs.access import Actor, Right, access_path, readable_workspaces, require
from orgs.errors import Forbidden, Invalid, NotFound
from orgs.inputs import STORABLE, Input, parse
from orgs.models import Workspace
from ranking.brief.quoted_data import quoted

WORKSPACES_NAMED = 30

MemoryId = Annotated[UUID, Field(description="The memory's id.")]
Handler = Callable[[Actor, Workspace, Any], dict[str, Any] | str]


class WorkspaceArgument(Input):
    workspace: Annotated[str, Field(max_length=200), STORABLE] | None = Field(
        None, description="ORG/WORKSPACE, if not the default."
    )


@dataclass(frozen=True)
class Tool:
    """A tool. Its handler's name, docstring and `arguments` annotation become the definition that a client sees."""

    title: str
    right: Right
    read_only: bool
    handler: Handler

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def shape(self) -> type[BaseModel]:
        return get_type_hints(self.handler)["arguments"]

    @cached_property
    def definition(self) -> types.Tool:
        schema = plain_schema(self.shape)
        if "session" in schema["properties"]:
            schema["properties"]["session"]["description"] = "Groups writes, to undo together."
        schema["properties"] |= plain_schema(WorkspaceArgument)["properties"]
        return types.Tool(
            name=self.name,
            title=self.title,
            description=" ".join((inspect.getdoc(self.handler) or "").split()),
            input_schema=schema,
            annotations=types.ToolAnnotations(
                read_only_hint=self.read_only,
                # A replaced memory stays readable, so no tool destroys anything.
                destructive_hint=None if self.read_only else False,
                open_world_hint=False,
            ),
        )

    def call(self, actor: Actor, sent: dict[str, Any]) -> str:
        given = normalise_arguments(sent, self.definition.input_schema)
        workspace = _workspace(actor, parse(WorkspaceArgument, {"workspace": given.pop("workspace", None)}).workspace)
        require(actor, workspace, self.right)
        arguments = parse(self.shape, given)
        reply = self.handler(actor.in_session(getattr(arguments, "session", None)), workspace, arguments)
        return reply if isinstance(reply, str) else quoted(reply)


def tool(title: str, right: Right, *, writes: bool = False) -> Callable[[Handler], Tool]:
    """Makes a handler a tool. Set `writes` for one that stores something with no more than the right to read."""
    return lambda handler: Tool(title, right, right is Right.READ and not writes, handler)


def _workspace(actor: Actor, name: str | None) -> Workspace:
    token = actor.token
    assert token
    if not name:
        return token.default_workspace or token.workspace or _only_workspace(actor)
    if "/" not in name and token.organization:
        # A search result names its workspace by the slug alone.
        name = f"{token.organization.slug}/{name}"
    try:
        return access_path(actor, name, Right.READ)
    except (Invalid, NotFound) as error:
        raise NotFound(f"{error.message} {_choices(readable_workspaces(actor))}") from None


def _only_workspace(actor: Actor) -> Workspace:
    reached = readable_workspaces(actor)
    if reached[1:].exists():
        raise Invalid.of("workspace", f"Name one, as there is no default. {_choices(reached)}")
    if not reached:
        for workspace in readable_workspaces(Actor(actor.user))[:1]:
            require(actor, workspace, Right.READ)  # Raises with the reason, such as memory being switched off.
        raise Forbidden(_choices(reached))
    return reached[0]


def _choices(reached: QuerySet[Workspace]) -> str:
    if not (count := reached.count()):
        return "This token reaches no workspace. Ask a person for a new one."
    more = f" and {count - WORKSPACES_NAMED} more" if count > WORKSPACES_NAMED else ""
    return f"This token reaches: {', '.join(workspace.path for workspace in reached[:WORKSPACES_NAMED])}{more}."
