"""The input of a search, and its limits."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, model_validator

from memories.core.drafts import MAX_TAGS, Tag
from memories.types import MemoryType
from orgs.inputs import FILLED, NUMBER, STORABLE, Input

MAX_QUERY_CHARACTERS = 2000
MAX_PAGE = 100
MAX_ALSO = 20

_zone_names = cache(available_timezones)


def _known_zone(name: str) -> str:
    if name not in _zone_names():
        raise ValueError("Give an IANA time zone, such as Europe/Paris.")
    return name


def _moment(written: str, zone: tzinfo, *, end_of_day: bool = False) -> datetime:
    """Reads an ISO date or time. One without a zone of its own is in `zone`."""
    try:
        return datetime.combine(date.fromisoformat(written) + timedelta(days=end_of_day), time(), zone)
    except ValueError:
        moment = datetime.fromisoformat(written)
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _iso(written: str) -> str:
    written = written.strip().upper()
    try:
        _moment(written, UTC, end_of_day=True)
    except (ValueError, OverflowError):
        raise ValueError("Write the date in ISO 8601, such as 2025-03-04 or 2025-03-04T09:30:00Z.") from None
    return written


QueryText = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS), FILLED]
PageSize = Annotated[int, Field(ge=1, le=MAX_PAGE), NUMBER]
IsoTime = Annotated[str, AfterValidator(_iso)]
ZoneName = Annotated[str, AfterValidator(_known_zone)]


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
    scope: Annotated[str, Field(max_length=200), AfterValidator(str.strip), STORABLE] = Field(
        "", description="Only this scope and the memories that have none."
    )
    since: IsoTime | None = Field(None, description="Only what was saved from this ISO date or time on.")
    until: IsoTime | None = Field(None, description="Only what was saved before this time, or by this date's end.")
    timezone: ZoneName | None = Field(None, description="IANA zone in which dates are read. By default, UTC.")
    literal: bool = Field(False, description='Read no period, "latest" or typing slip into the query.')
    automatic: bool = Field(False, description="Sent by a hook: the search is counted, and its query is not stored.")

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else UTC

    @property
    def saved_since(self) -> datetime | None:
        return _moment(self.since, self.zone) if self.since else None

    @property
    def saved_until(self) -> datetime | None:
        """Exclusive."""
        return _moment(self.until, self.zone, end_of_day=True) if self.until else None

    @model_validator(mode="after")
    def _since_precedes_until(self) -> Self:
        if self.saved_since and self.saved_until and self.saved_since >= self.saved_until:
            raise ValueError("`since` must be earlier than `until`.")
        return self
