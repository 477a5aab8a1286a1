"""What a search may ask."""

from typing import Annotated

from pydantic import Field

from memories.core.drafts import MAX_TAGS, Tag
from memories.types import MemoryType
from orgs.inputs import FILLED, NUMBER, Input

MAX_QUERY_CHARACTERS = 2000
MAX_PAGE = 100
MAX_ALSO = 20

QueryText = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), FILLED]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE), NUMBER]


class Query(Input):
    query: QueryText = Field(description="Plain text. No character in it is syntax.")
    limit: PageSize = Field(10, description="How many results to return.")
    types: Annotated[list[MemoryType], Field(max_length=50)] = Field(
        default_factory=list, description="Only memories of any of these types."
    )
    tags: Annotated[list[Tag], Field(max_length=MAX_TAGS)] = Field(
        default_factory=list, description="Only memories with any of these tags."
    )
    also: Annotated[list[Annotated[str, Field(max_length=200), FILLED]], Field(max_length=MAX_ALSO)] | None = Field(
        None, description="Other workspaces of the organization to search as one. By default, the token's own list."
    )
    explain: bool = Field(False, description="Also list everything that competed, with each half's rank.")
