"""Extraction jobs and entities."""

import uuid
from collections.abc import Sequence

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.models.background_job import BackgroundJob
from memories.models.memory import Memory


class Extraction(BackgroundJob):
    """A job that proposes facts from a stored memory, or from a chat that is deleted when the job ends."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    source = models.ForeignKey(Memory, models.CASCADE, null=True, blank=True, related_name="+")
    chat = models.JSONField(default=list, blank=True, help_text="[speaker, text] for each turn.")
    scope = models.CharField(max_length=200, blank=True, default="", db_default="", help_text="Given to each fact.")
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


class EntityKind(models.TextChoices):
    PERSON = "person"
    PROJECT = "project"
    SERVICE = "service"
    PREFERENCE = "preference"
    DECISION = "decision"
    TOPIC = "topic"
    PLACE = "place"


class EntityQuerySet(QuerySet["Entity"]):
    def mentioned_only_by(self, memories: Sequence[Memory | uuid.UUID]) -> "EntityQuerySet":
        """The spellings that these memories use and no others do, with their unused aliases."""
        mentioned = list(Mention.objects.filter(memory__in=memories).values_list("entity", flat=True))
        elsewhere = Mention.objects.filter(entity=OuterRef("pk")).exclude(memory__in=memories)
        unused = self.filter(~Exists(elsewhere))
        orphans = list(unused.filter(id__in=mentioned).values_list("id", flat=True))
        return unused.filter(Q(id__in=orphans) | Q(merged_into__in=orphans))


class Entity(models.Model):
    """One spelling of something that memories mention. A merged one is kept as an alias, for later mentions."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    key = models.TextField(db_collation="C", help_text="The spelling, folded. Renaming leaves it alone.")
    name = models.TextField()
    kind = models.CharField(max_length=10, choices=EntityKind)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="aliases")

    objects = EntityQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entities"
        constraints = [models.UniqueConstraint(name="entity_once", fields=["workspace", "key"])]

    def __str__(self) -> str:
        return self.name


class Mention(models.Model):
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions")
    by_model = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="mention_once", fields=["entity", "memory"])]

    def __str__(self) -> str:
        return f"{self.memory_id} mentions {self.entity_id}"


class EntityScan(models.Model):
    """The cursor of a workspace's scan for entities: the number of the first index entry that it has not read."""

    index = models.OneToOneField("IndexState", models.CASCADE, primary_key=True, related_name="entity_scan")
    next_number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"entity scan of workspace {self.index_id}"
