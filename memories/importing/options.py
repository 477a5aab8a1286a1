"""The options of an import, the same on the command, the page and REST."""

from typing import Annotated

from pydantic import AfterValidator, Field

from memories.core.drafts import MAX_TAGS, PastMoment, Scope, Tag
from memories.importing.dates import DateOrder
from memories.importing.reading import COLUMN_ROLES
from memories.types import MemoryType
from orgs.inputs import STORABLE, Write


def _sync_name(name: str) -> str:
    if not name.strip("/ \t"):
        raise ValueError("Give a name, such as docs.")
    return name.strip("/ \t")


def _column_choice(choice: str) -> str:
    role, has_heading, _ = choice.partition("=")
    if role not in COLUMN_ROLES or not has_heading:
        raise ValueError(f"Write ROLE=HEADING, where the role is one of {', '.join(COLUMN_ROLES)}.")
    return choice


ColumnChoice = Annotated[str, Field(max_length=1000), AfterValidator(_column_choice), STORABLE]


class ImportOptions(Write):
    sync: Annotated[str, Field(max_length=100), AfterValidator(_sync_name), STORABLE] = Field(
        "", description="Keep the memories of this name in step with the folder or zip."
    )
    force: bool = Field(False, description="Let a sync archive more than half of its memories.")
    type: MemoryType | None = Field(None, description="The type of rows that state none.")
    tag: Annotated[list[Tag], Field(max_length=MAX_TAGS)] = Field([], description="A tag for rows that state none.")
    scope: Scope = Field("", description="The scope of rows that state none.")
    date: PastMoment | None = Field(None, description="The date of rows that have none. By default, today.")
    date_order: DateOrder | None = Field(None, description="How to read a date such as 03/04/2024.")
    column: Annotated[list[ColumnChoice], Field(max_length=len(COLUMN_ROLES))] = Field(
        [], description="Which of a table's columns to read, as ROLE=HEADING, such as text=Description."
    )
    preview: bool = Field(False, description="Say what would happen, and store nothing.")
    scan: bool = Field(False, description="Afterwards, have the worker look for duplicates.")

    @property
    def columns(self) -> dict[str, str]:
        """The chosen heading of each role. An empty heading means that no column has the role."""
        return {role: heading for role, _, heading in (choice.partition("=") for choice in self.column)}

    def stored(self) -> dict[str, object]:
        """Returns the options as a job keeps them."""
        return self.model_dump(mode="json", include=set(ImportOptions.model_fields), exclude_defaults=True)
