"""Memories, their turns, their links and their use."""

import uuid
from collections.abc import Iterable
from datetime import date, datetime

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q, Value
from django.db.models.functions import MD5, Cast

from memories.models.expressions import BTreeExclusionConstraint, FoldedTags
from memories.types import CognitiveType, Durability, MemoryType, Status, importance_of
from orgs.models import Workspace

RECENT_DAYS = 30


class MemoryQuerySet(models.QuerySet["Memory"]):
    def current(self) -> "MemoryQuerySet":
        return self.filter(status=Status.CURRENT)

    def current_in(self, workspace: Workspace | int) -> "MemoryQuerySet":
        """The memories that a search of the workspace covers."""
        return self.current().filter(workspace=workspace)

    def notes(self) -> "MemoryQuerySet":
        return self.filter(turn_count=0)

    def in_scope(self, scope: str) -> "MemoryQuerySet":
        """The memories of that scope and those that have none. An empty scope covers everything."""
        return self.filter(scope__in=[scope, ""]) if scope else self

    def tagged(self, tags: Iterable[str]) -> "MemoryQuerySet":
        """The memories with any of the tags, in any letter case and with or without `#`."""
        wanted = Cast(Value(list(tags)), ArrayField(models.TextField()))
        return self.alias(folded_tags=FoldedTags("tags")).filter(folded_tags__overlap=FoldedTags(wanted))


class Memory(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="memories", db_index=False)
    title = models.CharField(max_length=300, blank=True, default="", db_default="")
    key = models.CharField(max_length=500, db_collation="C", blank=True, default="", db_default="")
    scope = models.CharField(max_length=200, db_collation="C", blank=True, default="", db_default="")
    text = models.TextField(blank=True, help_text="Empty for a transcript.")
    turn_count = models.PositiveIntegerField(default=0, help_text="0 for a note.")
    digest = models.CharField(max_length=32, db_collation="C")
    wording_digest = models.CharField(max_length=32, db_collation="C", blank=True)

    type = models.CharField(max_length=20, choices=MemoryType.choices())
    given_importance = models.FloatField(null=True, blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    by_agent = models.BooleanField(default=False)
    source = models.TextField(blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    status = models.CharField(max_length=10, choices=Status.choices(), default=Status.CURRENT.value)
    # One successor at most, so a history cannot fork. A merge gives several memories the same one.
    replaced_by = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, blank=True, related_name="predecessors", db_index=False
    )
    indexed = models.BooleanField(default=True, help_text="False while a current memory waits for its vectors.")
    indexing_failed = models.BooleanField(default=False)

    saved_at = models.DateTimeField()
    current_since = models.DateTimeField()
    labelled_at = models.DateTimeField()
    saved_again_at = models.DateTimeField()

    given_durability = models.CharField(max_length=10, choices=Durability.choices(), blank=True)
    cognitive_type = models.CharField(max_length=10, choices=CognitiveType.choices(), blank=True)
    files = ArrayField(models.TextField(), default=list, blank=True)
    open = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True, blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    approved_at = models.DateTimeField(null=True, blank=True)
    conflict_at = models.DateTimeField(null=True, blank=True, help_text="When a newer claim was judged against it.")
    pinned_trust = models.FloatField(null=True, blank=True, help_text="Set while it is pinned.")
    conflicts_won = models.PositiveIntegerField(default=0)
    conflicts_lost = models.PositiveIntegerField(default=0)

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            models.CheckConstraint(
                name="memory_importance_from_0_to_1", condition=Q(given_importance__gte=0, given_importance__lte=1)
            ),
            models.CheckConstraint(
                name="memory_pinned_trust_from_0_to_1", condition=Q(pinned_trust__gte=0, pinned_trust__lte=1)
            ),
            models.CheckConstraint(
                name="memory_with_successor_is_replaced",
                condition=Q(replaced_by=None) | Q(status="replaced") & ~Q(replaced_by=F("id")),
            ),
            # Deferred, so that a write may store a key's new version before it retires the old one.
            # The scope is hashed because the longest key and scope together would not fit an index row.
            BTreeExclusionConstraint(
                name="memory_one_current_per_key",
                expressions=[("key", "="), (MD5("scope"), "="), ("workspace", "=")],
                condition=Q(status="current") & ~Q(key=""),
                deferrable=models.Deferrable.DEFERRED,
            ),
        ]
        indexes = [
            # The digest leads, or stale statistics let the planner pick another index that starts with the workspace.
            models.Index(name="memory_by_digest", fields=["digest", "workspace"]),
            models.Index(name="memory_by_wording", fields=["wording_digest", "workspace"]),
            models.Index(name="memory_newest", fields=["workspace", "status", "-saved_at", "-id"]),
            models.Index(name="memory_newest_of_type", fields=["workspace", "status", "type", "-saved_at", "-id"]),
            models.Index(name="memory_by_author", fields=["author", "workspace"], condition=Q(author__isnull=False)),
            models.Index(name="memory_by_successor", fields=["replaced_by"], condition=Q(replaced_by__isnull=False)),
            models.Index(name="memory_unindexed", fields=["workspace"], condition=Q(indexed=False)),
            models.Index(name="memory_pinned", fields=["workspace"], condition=Q(pinned_trust__isnull=False)),
            models.Index(name="memory_by_key", fields=["key", "workspace"], condition=~Q(key="")),
            models.Index(
                name="memory_newest_in_scope",
                fields=["workspace", "scope", "status", "-saved_at", "-id"],
                condition=~Q(scope=""),
            ),
            models.Index(
                name="memory_for_briefs",
                fields=["workspace", "type", "scope", "-saved_at", "-id"],
                condition=Q(
                    status="current", type__in=["decision", "preference", "rejection", "handoff", "correction"]
                ),
            ),
            GinIndex(FoldedTags("tags"), name="memory_by_folded_tag"),
            GinIndex(name="memory_by_file", fields=["files"], condition=~Q(files=[])),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def importance(self) -> float:
        return importance_of(self.type, self.given_importance)

    @property
    def fresh_from(self) -> datetime:
        return max(self.saved_at, self.current_since, self.labelled_at, self.saved_again_at)

    @property
    def pinned(self) -> bool:
        return self.pinned_trust is not None

    @property
    def protected(self) -> bool:
        return self.pinned or self.approved_at is not None or (self.given_importance or 0) >= 0.9


class Turn(models.Model):
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="turns", db_index=False)
    number = models.PositiveIntegerField(help_text="Counted from 1.")
    speaker = models.TextField()
    text = models.TextField()
    opening_digest = models.CharField(max_length=32, db_collation="C", help_text="Of the transcript up to here.")
    saved_at = models.DateTimeField()
    saved_again_at = models.DateTimeField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(name="turn_number_once", fields=["memory", "number"])]
        indexes = [models.Index(name="turn_by_opening", fields=["opening_digest"])]

    def __str__(self) -> str:
        return f"turn {self.number} of {self.memory_id}"

    @property
    def fresh_from(self) -> datetime:
        return max(self.saved_at, self.memory.current_since, self.memory.labelled_at, self.saved_again_at)


class Link(models.Model):
    """Stored once in each direction, so that either end finds it with one lookup."""

    source = models.ForeignKey(Memory, models.CASCADE, related_name="links", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="link_once", fields=["source", "target"]),
            models.CheckConstraint(name="link_joins_two_memories", condition=~Q(source=F("target"))),
        ]

    def __str__(self) -> str:
        return f"{self.source_id} to {self.target_id}"


class Usage(models.Model):
    """A memory's recall statistics. They have their own table so that a search writes no memory row."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="usage")
    recall_count = models.PositiveIntegerField(default=0)
    last_seen = models.DateTimeField(null=True, blank=True)
    recall_days = models.PositiveIntegerField(default=0, help_text="Days on which it was recalled at least once.")
    strength = models.FloatField(null=True, blank=True, help_text="On the forgetting curve; empty until it moves.")
    retention = models.FloatField(null=True, blank=True)
    recent = models.JSONField(default=dict, blank=True, help_text="Recalls by day, for the last 30 days.")

    def __str__(self) -> str:
        return f"use of {self.memory_id}"

    def count_recall_on(self, day: date) -> None:
        self.recent = self._recent_on(day) | {day.isoformat(): self.recent.get(day.isoformat(), 0) + 1}

    def recent_recalls(self, today: date) -> int:
        return sum(self._recent_on(today).values())

    def _recent_on(self, today: date) -> dict[str, int]:
        return {day: n for day, n in self.recent.items() if (today - date.fromisoformat(day)).days < RECENT_DAYS}
