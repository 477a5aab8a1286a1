"""Running totals of the search records, so that the Usage page costs the same at any size; and feedback.

None of these holds a query. They point at a search record, with no constraint, so that old records go in one DELETE.
"""

from datetime import date
from typing import Any

from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField

from ranking.models.records import SearchRecord


def _search_record(**options: Any) -> Any:
    return models.ForeignKey(SearchRecord, models.DO_NOTHING, related_name="+", db_constraint=False, **options)


class UsageCursor(models.Model):
    """The last of a workspace's search records that the totals include."""

    workspace = models.OneToOneField("orgs.Workspace", models.CASCADE, primary_key=True, related_name="usage_cursor")
    created_at = models.DateTimeField()
    record_id = models.UUIDField()

    def __str__(self) -> str:
        return f"usage cursor of workspace {self.workspace_id}"


class DailySearches(models.Model):
    """One day's searches by one agent, or by all people together."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    agent = models.ForeignKey("orgs.Token", models.CASCADE, null=True, blank=True, related_name="+")
    searches = models.PositiveIntegerField(default=0)
    automatic = models.PositiveIntegerField(default=0, help_text="Of the searches. The counts below leave these out.")
    unanswered = models.PositiveIntegerField(default=0)
    first_changed = models.PositiveIntegerField(default=0)
    brought_onto_page = models.PositiveIntegerField(default=0)
    fade_example = _search_record(null=True, blank=True, db_index=False)

    class Meta:
        verbose_name_plural = "daily searches"
        constraints = [
            models.UniqueConstraint(
                name="daily_searches_once", fields=["workspace", "day", "agent"], nulls_distinct=False
            )
        ]

    def __str__(self) -> str:
        return f"searches in workspace {self.workspace_id} on {self.day}"


class RollingCount(models.Model):
    """A count over the last days, kept by day so that the oldest can be taken off again."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    by_day = models.JSONField(default=dict)
    count = models.PositiveIntegerField(default=0)
    first_day = models.DateField(db_index=True)

    class Meta:
        abstract = True

    def count_on(self, day: date) -> None:
        self._keep(self.by_day | {day.isoformat(): self.by_day.get(day.isoformat(), 0) + 1})

    def drop_days_before(self, day: date) -> None:
        self._keep({key: count for key, count in self.by_day.items() if key >= day.isoformat()})

    def _keep(self, by_day: dict[str, int]) -> None:
        self.by_day, self.count = by_day, sum(by_day.values())
        self.first_day = date.fromisoformat(min(by_day)) if by_day else self.first_day


class RecallCount(RollingCount):
    memory = models.OneToOneField("memories.Memory", models.CASCADE, primary_key=True, related_name="+")

    class Meta:
        indexes = [models.Index(name="most_recalled", fields=["workspace", "-count"])]

    def __str__(self) -> str:
        return f"recalls of {self.memory_id}"


class UnansweredQuestion(RollingCount):
    """Searches of about the same meaning that found nothing relevant."""

    latest = _search_record(help_text="Its query stands for them all.")
    embedding = HalfVectorField(help_text="Of that query.")
    model = models.TextField(help_text="The embedding model.")
    asked_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(name="commonest_unanswered", fields=["workspace", "-count", "-asked_at"]),
            models.Index(name="newest_unanswered", fields=["workspace", "-asked_at"]),
        ]

    def __str__(self) -> str:
        return f"unanswered question {self.id}"


class SearchFeedback(models.Model):
    """Whether a search, or one of its results, helped."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    search = _search_record(db_index=False)
    memory = models.ForeignKey("memories.Memory", models.CASCADE, null=True, blank=True, related_name="+")
    helpful = models.BooleanField()
    is_shown = models.BooleanField(help_text="False if the search covered a personal workspace.")
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="feedback_once", fields=["search", "memory"], nulls_distinct=False)]
        indexes = [models.Index(name="newest_feedback", fields=["workspace", "-given_at"])]

    def __str__(self) -> str:
        return f"feedback on search {self.search_id}"
