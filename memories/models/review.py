"""The review queue, the origins of derived memories, and tombstones."""

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memories.models.memory import Memory


class Kind(models.TextChoices):
    PENDING = "pending"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    OVERLAP = "overlap"
    STALE = "stale"
    DIGEST = "digest"


class Reason(models.TextChoices):
    """Why an item was raised. The label is what the reviewer reads."""

    NUMBER = "number", "They differ in a number."
    NEGATION = "negation", "One denies what the other says."
    ORDER = "order", "They say the same things in another order."
    NAME = "name", "They differ in a name."
    CHANGE = "change", "The newer one says that something changed, and the other states the old value."
    CONTAINED = "contained", "One holds every sentence of the other."
    SIMILAR = "similar", "They seem to say the same thing."
    NOMINATED = "nominated", "The language model thinks that they disagree."
    REPORTED = "reported", "They were marked as conflicting."
    PINNED = "pinned", "It would replace a pinned memory, so an admin decides."
    PROTECTED = "protected", "It carries on a transcript that is pinned or protected."
    RETURNED = "returned", "This earlier version was saved again, so the fact may have changed back."
    REVIEW_FIRST = "review_first", "It came through a token marked “review first”."
    EDIT = "edit", "This edit came through a token marked “review first”."
    EXTRACTED = "extracted", "It was extracted from a chat."
    IMPORTED = "imported", "It was imported as pending."
    MERGE = "merge", "It would replace the notes that it merges."
    DIGEST = "digest", "It sums up several notes, which stay and are linked to it."
    LOW_TRUST = "low_trust", "Searches still return it, but nobody has confirmed it for a while."
    FILE_CHANGED = "file_changed", "A file that it is about has changed."
    FILE_GONE = "file_gone", "A file that it is about is gone."


class Outcome(models.TextChoices):
    OPEN = "open"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    KEPT = "kept"
    CONFLICT = "conflict"
    ARCHIVED = "archived"


class ReviewItem(models.Model):
    """A question for a person. The row stays once it is settled, so that the same pair is not raised again."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    reason = models.CharField(max_length=20, choices=Reason)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+", help_text="The newcomer.")
    other = models.ForeignKey(Memory, models.CASCADE, null=True, blank=True, related_name="+")
    cosine = models.FloatField(null=True, blank=True)
    group = models.UUIDField(help_text="Shared by related items, which are shown together.")
    link_ids = ArrayField(models.UUIDField(), default=list, blank=True, help_text="Linked once it is confirmed.")
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(name="review_pair_is_two_memories", condition=~Q(memory=F("other")))]
        indexes = [models.Index(name="review_open", fields=["workspace", "group"], condition=Q(outcome="open"))]

    def __str__(self) -> str:
        return f"{self.kind} {self.memory_id}"


class Origin(models.Model):
    """Records that a memory was made from another, so that forgetting the source finds it."""

    class Relation(models.TextChoices):
        FACT = "fact"
        DIGEST = "digest"
        MERGE = "merge"

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="origins", db_index=False)
    source = models.ForeignKey(Memory, models.CASCADE, related_name="derived")
    turn = models.PositiveIntegerField(null=True, blank=True)
    relation = models.CharField(max_length=10, choices=Relation)

    class Meta:
        constraints = [models.UniqueConstraint(name="origin_once", fields=["memory", "source"])]

    def __str__(self) -> str:
        return f"{self.memory_id} from {self.source_id}"


class TombstoneKey(models.Model):
    """A workspace has one of its own, and one more for each workspace whose backup was restored into it."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    secret = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="tombstone_key_once", fields=["workspace", "secret"])]

    def __str__(self) -> str:
        return f"tombstone key of workspace {self.workspace_id}"


class Tombstone(models.Model):
    key = models.ForeignKey(TombstoneKey, models.CASCADE, related_name="tombstones", db_index=False)
    digest = models.CharField(max_length=32, db_collation="C")

    class Meta:
        constraints = [models.UniqueConstraint(name="tombstone_once", fields=["key", "digest"])]

    def __str__(self) -> str:
        return self.digest


class ReviewSetting(models.Model):
    """A missing row means the defaults."""

    workspace = models.OneToOneField("orgs.Workspace", models.CASCADE, primary_key=True, related_name="+")
    reconcile_automatically = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"review setting of workspace {self.workspace_id}"


class DuplicateScan(models.Model):
    """A workspace's latest scan. Its cursor is stored here, so that any worker can resume it."""

    workspace = models.OneToOneField("orgs.Workspace", models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    session = models.CharField(max_length=100)
    last_saved_at = models.DateTimeField(null=True, blank=True)
    last_id = models.UUIDField(null=True, blank=True)
    total = models.PositiveIntegerField(default=0)
    checked = models.PositiveIntegerField(default=0)
    raised = models.PositiveIntegerField(default=0)
    running = models.BooleanField(default=True)
    finished = models.BooleanField(default=False, help_text="False if it stopped early, with the queue full.")

    def __str__(self) -> str:
        return f"scan of workspace {self.workspace_id}"
