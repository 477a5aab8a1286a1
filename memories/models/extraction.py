"""Extraction jobs and entities."""

import uuid
from collections.abc import Sequence

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.models.background_job import BackgroundJob
from memories.models.memory import Memory
from orgs.models import Workspace


class Extraction(BackgroundJob):
    """Facts being taken from a stored memory, or from a chat that is kept only until the job ends."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    source = models.ForeignKey(Memory, models.CASCADE, null=True, blank=True, related_name="+")
    chat = models.JSONField(default=list, blank=True, help_text="[speaker, text] for each turn.")
    parts_done = models.PositiveIntegerField(default=0)
    fact_ids = models.JSONField(default=list, blank=True)
    notices = models.JSONField(default=list, blank=True)
    done = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "chat awaiting extraction"
        verbose_name_plural = "chats awaiting extraction"
        indexes = [models.Index(name="extraction_waiting", fields=["workspace"], condition=Q(done=False))]

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def traces_of(cls, workspace: Workspace, memories: Sequence[Memory]) -> QuerySet["Extraction"]:
        return cls.objects.filter(workspace=workspace, done=False, source=None)

    @classmethod
    def erase_traces(cls, rows: QuerySet["Extraction"]) -> None:
        notice = "A memory was forgotten meanwhile, so the chat was deleted in case it held a copy. Send it again."
        rows.update(chat=[], done=True, notices=[notice])


class EntityKind(models.TextChoices):
    PERSON = "person"
    PROJECT = "project"
    SERVICE = "service"
    PREFERENCE = "preference"
    DECISION = "decision"
    TOPIC = "topic"
    PLACE = "place"


class Entity(models.Model):
    """One spelling of something that memories mention. A merged one stays, so that later mentions follow the merge."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    key = models.TextField(db_collation="C", help_text="The spelling, folded. Renaming leaves it alone.")
    name = models.TextField()
    kind = models.CharField(max_length=10, choices=EntityKind)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="aliases")

    class Meta:
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(name="entity_once", fields=["workspace", "key"])]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def traces_of(cls, workspace: Workspace, memories: Sequence[Memory]) -> QuerySet["Entity"]:
        """The spellings that no other memory uses."""
        mentioned = list(Mention.objects.filter(memory__in=memories).values_list("entity", flat=True))
        elsewhere = Mention.objects.filter(entity=OuterRef("pk")).exclude(memory__in=memories)
        unused = cls.objects.filter(~Exists(elsewhere))
        return unused.filter(Q(id__in=mentioned) | Q(merged_into__in=unused.filter(id__in=mentioned)))


class Mention(models.Model):
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions")
    by_model = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="mention_once", fields=["entity", "memory"])]

    def __str__(self) -> str:
        return f"{self.memory_id} mentions {self.entity_id}"


class EntityScan(models.Model):
    """How far a workspace has been read for entities. Index entries are numbered as they arrive, by any entrance."""

    index = models.OneToOneField("IndexState", models.CASCADE, primary_key=True, related_name="entity_scan")
    next_number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"entity scan of workspace {self.index_id}"
