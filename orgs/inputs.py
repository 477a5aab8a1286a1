"""Validation of input, the same for every entrance."""

import re
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from orgs.errors import Invalid

MAX_PROBLEMS = 50

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_PLAINER_MESSAGES = {
    "extra_forbidden": "Unknown field.",
    "missing": "This field is required.",
    "model_type": "Send a JSON object.",
    "uuid_parsing": "Must be a valid id, such as the last part of a memory's address.",
    "string_unicode": "Contains a lone surrogate, which is not valid Unicode.",
}


def storable(value: Any) -> Any:
    """Refuses the characters that PostgreSQL cannot store, naming the first."""
    if isinstance(value, str) and _is_unstorable(value) and (found := _UNSTORABLE.search(value)):
        name = "a NUL character" if found.group() == "\x00" else "a lone surrogate"
        raise ValueError(f"Contains {name} at position {found.start() + 1}. Remove it.")
    return value


def _is_unstorable(text: str) -> bool:
    """Many times quicker than the search, during which no other request runs."""
    return "\x00" in text or (not text.isascii() and len(text.encode(errors="ignore").decode()) < len(text))


def _filled(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        raise ValueError("Must not be empty.")
    return storable(value)


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Must be a number, not true or false.")
    return value


# Markers for Annotated[...]. Put them after any Field(...), so that its limits stay in the JSON Schema.
STORABLE = BeforeValidator(storable)
FILLED = BeforeValidator(_filled)
NUMBER = BeforeValidator(_not_boolean)

Fraction = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), NUMBER]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_unknown_fields(cls, data: Any) -> Any:
        # pydantic spends about a kilobyte on each error, and would report one for every unknown field.
        if isinstance(data, dict) and len(data) > MAX_PROBLEMS:
            known = {name: data[name] for name in cls.model_fields if name in data}
            return dict(islice(data.items(), MAX_PROBLEMS)) | known
        return data


class Write(Input):
    """The body of any write."""

    session: Annotated[str, Field(max_length=100), FILLED] | None = Field(
        None, description="A name that groups writes in the audit log, so that they can be undone together."
    )


InputT = TypeVar("InputT", bound=BaseModel)


def parse(shape: type[InputT], data: Any) -> InputT:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fields: dict[str, list[str]] = {}
        for problem in error.errors(include_url=False, include_input=False)[:MAX_PROBLEMS]:
            field, *within = problem["loc"] or ("non_field_errors",)
            message = _PLAINER_MESSAGES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
            place = ", ".join(f"item {step + 1}" if isinstance(step, int) else step for step in within)
            fields.setdefault(str(field), []).append((f"{place}: " if place else "") + message.rstrip(".") + ".")
        raise Invalid(fields) from None
