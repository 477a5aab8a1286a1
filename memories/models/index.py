"""The tables of the two indexes."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from memories.models.memory import Memory


class IndexState(models.Model):
    """A workspace's totals. Its row is also the lock that every write to the workspace takes."""

    workspace = models.OneToOneField("orgs.Workspace", models.CASCADE, primary_key=True, related_name="index_state")
    first_number = models.PositiveIntegerField(default=0)
    next_number = models.PositiveIntegerField(default=0)
    entry_count = models.IntegerField(default=0)
    total_length = models.BigIntegerField(default=0)
    format = models.PositiveSmallIntegerField(default=0, help_text="Of its oldest entries. See index/version.py.")
    rebuild_to = models.TextField(blank=True, help_text="While it is being rebuilt, the format and model to reach.")
    rebuild_first_number = models.PositiveIntegerField(default=0, help_text="Entries from here on are rebuilt ones.")
    rebuild_after = models.UUIDField(null=True, blank=True, help_text="The last memory that the rebuild has done.")
    model = models.TextField(blank=True, help_text="The model that made every vector; empty if several did.")
    graph_dimensions = models.PositiveIntegerField(default=0, help_text="0 without an HNSW graph.")
    loading_until = models.DateTimeField(null=True, blank=True, help_text="No graph is built during a bulk load.")

    def __str__(self) -> str:
        return f"index of workspace {self.workspace_id}"


class Entry(models.Model):
    """One searchable passage of a current memory."""

    pk = models.CompositePrimaryKey("workspace", "number")
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="entries")
    turn = models.PositiveIntegerField(null=True)
    start = models.PositiveIntegerField()
    stop = models.PositiveIntegerField()
    # An entry of format 0 has no text or date until the rebuild reaches it.
    text = models.TextField(null=True, help_text="So that a search never reads a whole memory.")
    truncated = models.BooleanField(default=False)
    heading = models.TextField(null=True)
    saved_at = models.DateTimeField(null=True, help_text="Of its note or turn.")
    series = models.BigIntegerField(null=True, help_text="Shared by notes that state successive values of one thing.")
    length = models.PositiveIntegerField()
    tiebreak = models.BigIntegerField()
    words_digest = models.BigIntegerField()
    meaning_digest = models.BigIntegerField()
    # No fixed dimension, since the model can change. Migration 0002 imports the field's class from this module.
    embedding = HalfVectorField(null=True)
    terms = ArrayField(models.TextField(), help_text="Kept so that its postings can be removed.")

    class Meta:
        indexes = [
            models.Index(
                name="entry_in_series",
                fields=["series", "workspace", "saved_at"],
                condition=models.Q(series__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"entry {self.number} of workspace {self.workspace_id}"


class PostingBlock(models.Model):
    """The packed postings of one term, for one run of entry numbers."""

    pk = models.CompositePrimaryKey("workspace", "term", "block")
    workspace = models.ForeignKey(
        "orgs.Workspace", models.CASCADE, related_name="+", db_index=False, db_constraint=False
    )
    term = models.TextField(db_collation="C")
    block = models.PositiveIntegerField()
    postings = models.BinaryField()

    def __str__(self) -> str:
        return f"block {self.block} in workspace {self.workspace_id}"
