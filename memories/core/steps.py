"""The steps of a write, as the audit log stores them for undo. A step never holds a memory's text."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from orgs.models import AuditEntry


class _Step(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class _AboutOne(_Step):
    memory: str

    @property
    def memories(self) -> list[str]:
        return [self.memory]


class _AboutSeveral(_Step):
    memories: list[str]


class Created(_AboutSeveral):
    step: Literal["create"] = "create"


class Updated(_AboutOne):
    step: Literal["update"] = "update"
    before: dict[str, Any]
    after: dict[str, Any]


class Grew(_AboutOne):
    step: Literal["grow"] = "grow"
    first_turn: int = Field(validation_alias="from", serialization_alias="from")


class Freshened(_AboutOne):
    step: Literal["freshen"] = "freshen"
    before: list[tuple[int, int, str]]
    """Runs of first turn, last turn and date."""
    after: str


class Linked(_AboutSeveral):
    step: Literal["link"] = "link"


class Unlinked(_AboutSeveral):
    step: Literal["unlink"] = "unlink"


class Derived(_AboutSeveral):
    step: Literal["derive"] = "derive"


class Held(_AboutSeveral):
    """An import found these memories already stored."""

    step: Literal["hold"] = "hold"


class Raised(_AboutSeveral):
    step: Literal["raise"] = "raise"
    item: str


class Settled(_AboutSeveral):
    step: Literal["settle"] = "settle"
    item: str
    before: str
    after: str


class LiftedTombstones(_AboutOne):
    step: Literal["lift"] = "lift"
    tombstones: list[tuple[int, str]]
    """Each one's key id and digest."""


Step = Created | Updated | Grew | Freshened | Linked | Unlinked | Derived | Held | Raised | Settled | LiftedTombstones

_STEPS: TypeAdapter[list[Step]] = TypeAdapter(list[Annotated[Step, Field(discriminator="step")]])


def dump_steps(steps: Iterable[Step]) -> list[dict[str, Any]]:
    return _STEPS.dump_python(list(steps), mode="json")


def steps_of(entry: AuditEntry) -> list[Step]:
    return _STEPS.validate_python(entry.details.get("steps", []))
