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
    length = models.PositiveIntegerField()
    tiebreak = models.BigIntegerField()
    words_digest = models.BigIntegerField()
    meaning_digest = models.BigIntegerField()
    # No fixed dimension, since the model can change. Migration 0002 imports the field's class from this module.
    embedding = HalfVectorField(null=True)
    terms = ArrayField(models.TextField(), help_text="Kept so that its postings can be removed.")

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
