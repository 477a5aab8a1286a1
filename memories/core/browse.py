"""The filters and the order of a list of memories."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.utils.timezone import now
from pydantic import AfterValidator, BeforeValidator, Field

from memories.core.drafts import MAX_TAGS, Key, Scope, Tag
from memories.core.staleness import stale_on
from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.types import MemoryType, Status
from orgs.http.paging import PageQuery
from orgs.inputs import STORABLE
from orgs.models import User

_FEW = 1000


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _date_or_time(text: str) -> date | datetime:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return datetime.fromisoformat(text.upper())


def _iso(text: str) -> str:
    try:
        if 1000 <= _date_or_time(text).year < 9999:
            return text
    except ValueError:
        pass
    raise ValueError("Write the date in ISO 8601, such as 2025-03-04 or 2025-03-04T09:30:00Z.")


def _zone_name(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("Give an IANA time zone, such as Europe/Paris.") from None


Bound = Annotated[str, AfterValidator(_iso)]


class Browse(PageQuery):
    status: Status = Field(Status.CURRENT, description="By default, the memories that are searched.")
    type: Annotated[list[MemoryType], BeforeValidator(_as_list)] = Field(
        [], description="Only memories of any of these types."
    )
    tag: Annotated[list[Tag], Field(max_length=MAX_TAGS), BeforeValidator(_as_list)] = Field(
        [], description="Only memories with any of these tags, in any letter case."
    )
    scope: Scope = Field("", description="Only memories of this scope.")
    key: Key = Field("", description="Only memories with this key.")
    author: Annotated[str, Field(max_length=254), STORABLE] | None = Field(None, description="An email address.")
    since: Bound | None = Field(None, description="Only memories first saved on or after this ISO date or time.")
    until: Bound | None = Field(None, description="Only memories first saved before this time, or up to this date.")
    timezone: Annotated[str, Field(max_length=100), AfterValidator(_zone_name)] = Field(
        "UTC", description="The IANA zone in which `since` and `until` are read."
    )
    pinned: bool = Field(False, description="Only pinned memories.")
    stale: bool = Field(False, description="Only memories whose trust is under 0.3.")
    order: Literal["newest", "oldest"] = Field("newest", description="Which come first.")

    @property
    def ordering(self) -> tuple[str, str]:
        return ("-saved_at", "-id") if self.order == "newest" else ("saved_at", "id")

    def narrow(self, memories: MemoryQuerySet) -> MemoryQuerySet:
        """Returns those of the memories that pass every filter."""
        wanted = {"status": self.status, "type__in": self.type, "scope": self.scope, "key": self.key}
        memories = memories.filter(**{lookup: value for lookup, value in wanted.items() if value})
        if self.author:
            # By id, of which the planner has statistics.
            authors = User.objects.filter(email=self.author.strip().lower()).values_list("id", flat=True)
            memories = memories.filter(author__in=list(authors))
        if self.since:
            memories = memories.filter(self._saved_from(self.since, days_later=0))
        if self.until:
            memories = memories.exclude(self._saved_from(self.until, days_later=1))
        if self.pinned:
            memories = memories.filter(pinned_trust__isnull=False)
        if self.stale:
            memories = memories.filter(stale_on(now().date()))
        if self.tag:
            memories = memories.tagged(self.tag)
            # PostgreSQL overrates a rare tag, and would walk the whole workspace newest first to fill one page.
            few = list(memories.values_list("id", flat=True)[: _FEW + 1])
            if len(few) <= _FEW:
                return Memory.objects.filter(id__in=few)
        return memories

    def _saved_from(self, bound: str, days_later: int) -> Q:
        """Matches what was saved from a time on, or from the start of the day `days_later` after a date."""
        zone, start = ZoneInfo(self.timezone), _date_or_time(bound)
        if isinstance(start, datetime):
            return Q(saved_at__gte=start if start.tzinfo else start.replace(tzinfo=zone))
        day = start + timedelta(days=days_later)
        # A date without a time is stored as midnight UTC, and is that date in every zone.
        return Q(saved_at__gte=datetime.combine(day, time(), zone)) | Q(saved_at=datetime.combine(day, time(), UTC))
