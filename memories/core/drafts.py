"""What a save may contain, and the limits on it."""

import json
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Self
from uuid import UUID

import regex
from django.utils import timezone
from pydantic import AfterValidator, BeforeValidator, Field, SkipValidation, model_validator

from memories.types import CognitiveType, Durability, MemoryType
from orgs.inputs import FILLED, STORABLE, Fraction, Input, Write, storable

MAX_TEXT_BYTES = 1024**2
MAX_TITLE = 300
MAX_KEY = 500
MAX_SCOPE = 200
MAX_TURNS = 5000
MAX_IN_BATCH = 100
MAX_TAGS = 50
MAX_LINKS = 100
MAX_FILES = 100
MAX_METADATA_BYTES = 16 * 1024
MAX_METADATA_LEVELS = 8
# Unicode normalization takes quadratic time in the length of a run of combining marks.
MAX_STACKED_MARKS = 300

_MARK = r"[\p{M}\uff9e\uff9f]"
_TOO_MANY_MARKS = regex.compile(f"(?<!{_MARK}){_MARK}{{{MAX_STACKED_MARKS + 1}}}")


def within_text_limit(text: str) -> str:
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise ValueError("A memory holds at most 1 MB of text. Split it.")
    if not text.isascii() and _TOO_MANY_MARKS.search(text):
        raise ValueError(f"A character carries more than {MAX_STACKED_MARKS} combining marks. Remove them.")
    return text


def _iso_moment(value: Any) -> Any:
    if isinstance(value, datetime):
        return value
    try:
        return datetime.fromisoformat(value.strip().upper())
    except (AttributeError, ValueError):
        raise ValueError("Write the date in ISO 8601, such as 2025-03-04 or 2025-03-04T09:30:00Z.") from None


def _not_ahead(moment: datetime) -> datetime:
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment > timezone.now() + timedelta(days=1):
        raise ValueError("The date is more than a day ahead.")
    if moment.year < 1000:
        raise ValueError("The date is before the year 1000.")
    return moment.astimezone(UTC)


def _check_nested(value: Any, level: int) -> None:
    if not isinstance(value, dict | list):
        storable(value)
        return
    if level > MAX_METADATA_LEVELS:
        raise ValueError(f"Metadata nests at most {MAX_METADATA_LEVELS} levels deep.")
    for child in [*value, *value.values()] if isinstance(value, dict) else value:
        _check_nested(child, level + 1)


def within_metadata_limits(metadata: dict[str, Any]) -> dict[str, Any]:
    _check_nested(metadata, 1)
    try:
        written = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError):
        raise ValueError("Metadata must be plain JSON, with finite numbers.") from None
    if len(written.encode()) > MAX_METADATA_BYTES:
        raise ValueError("Metadata holds at most 16 KB.")
    return metadata


def _distinct(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


def _one_line(title: str) -> str:
    return " ".join(title.split())


def _identifier(name: str) -> str:
    # Read as absent, a blank scope would file one end user's memory under everyone.
    if name.isspace():
        raise ValueError("Holds only white space. Leave it out, or give a name.")
    return name.strip()


def _empty_if_null(value: Any) -> Any:
    return "" if value is None else value


_OPTIONAL = BeforeValidator(_empty_if_null)

Title = Annotated[str, Field(max_length=MAX_TITLE), AfterValidator(_one_line), STORABLE, _OPTIONAL]
Key = Annotated[str, Field(max_length=MAX_KEY), AfterValidator(_identifier), STORABLE, _OPTIONAL]
Scope = Annotated[str, Field(max_length=MAX_SCOPE), AfterValidator(_identifier), STORABLE, _OPTIONAL]
Text = Annotated[str, Field(min_length=1), AfterValidator(within_text_limit), FILLED]
Tag = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(str.strip), FILLED]
Tags = Annotated[list[Tag], Field(max_length=MAX_TAGS), AfterValidator(_distinct)]
Source = Annotated[str, Field(max_length=500), STORABLE]
Metadata = Annotated[dict[str, Any], AfterValidator(within_metadata_limits)]
FilePath = Annotated[str, Field(min_length=1, max_length=500), FILLED]
PastMoment = Annotated[datetime, AfterValidator(_not_ahead), BeforeValidator(_iso_moment)]


class DraftTurn(Input):
    speaker: Annotated[str, Field(min_length=1, max_length=100), FILLED] = Field(description="Who said it.")
    text: Text = Field(description="What was said.")


class Draft(Write):
    """A note (`text`) or a transcript (`turns`) to save."""

    text: Text | None = Field(None, description="The note. Send this or `turns`.")
    turns: Annotated[list[DraftTurn], Field(min_length=1, max_length=MAX_TURNS)] | None = Field(
        None, description="A transcript, in order. Send this or `text`."
    )
    title: Title = Field("", description="Its name, which is searched and shown with it.")
    key: Key = Field("", description="Your own id for it. A different text under the same key replaces the old one.")
    scope: Scope = Field("", description="What or whom it is about, such as a repository or an end user.")
    type: MemoryType | None = Field(None, description="Its label, which sets how it fades. By default, insight.")
    importance: Fraction | None = Field(None, description="From 0 to 1. By default it follows the type.")
    tags: Tags = Field(default_factory=list, description="Words to filter by.")
    saved_at: PastMoment | None = Field(None, description="When it was first known, if not now. UTC without a zone.")
    source: Source = Field("", description="Where it came from.")
    metadata: Metadata = Field(default_factory=dict, description="Any JSON object, up to 16 KB.")
    replaces: UUID | None = Field(None, description="The id of the memory that this one corrects.")
    links: Annotated[list[UUID], Field(max_length=MAX_LINKS), AfterValidator(_distinct)] = Field(
        default_factory=list, description="Ids of related memories."
    )
    durability: Durability | None = Field(None, description="How long it stays trusted. By default, by its type.")
    open: bool = Field(False, description="True for a problem or an intent, whose trust holds until it is closed.")
    files: Annotated[list[FilePath], Field(max_length=MAX_FILES), AfterValidator(_distinct)] = Field(
        default_factory=list, description="Paths of the files that it is about."
    )
    cognitive_type: CognitiveType | None = Field(None, description="Used by the forgetting model alone.")
    extract: bool = Field(False, description="Also propose the facts that it states, for a person to review.")

    @model_validator(mode="after")
    def _one_body(self) -> Self:
        if (self.text is None) == (self.turns is None):
            raise ValueError("Send either text, for a note, or turns, for a transcript.")
        if self.turns:
            within_text_limit("".join(turn.text for turn in self.turns))
        return self


class Batch(Write):
    # Validated one by one, so that a bad memory costs only itself.
    memories: Annotated[list[SkipValidation[Draft]], Field(min_length=1, max_length=MAX_IN_BATCH)] = Field(
        description="Each is the body of one save."
    )
