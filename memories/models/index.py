"""The tables of the two indexes."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from memories.models.memory import Memory


class Language(models.TextChoices):
    ENGLISH = "english", "English"
    MANY = "many", "Many languages"


class EmbeddingModel(models.Model):
    """A model's whole recipe, so that any process can load it, whatever its own settings say."""

    id = models.BigIntegerField(primary_key=True, help_text="A digest of what determines its vectors.")
    name = models.TextField()
    weights = models.TextField()
    pooling = models.TextField()
    text_prefix = models.TextField(blank=True)
    query_prefix = models.TextField(blank=True)
    revision = models.TextField(blank=True, help_text="A digest of the weights. Release 0.1.0 recorded none.")

    def __str__(self) -> str:
        return self.name


class ModelChoice(models.Model):
    """An organization's language and model, as chosen and as in use. One without a row has saved nothing yet."""

    organization = models.OneToOneField("orgs.Organization", models.CASCADE, primary_key=True, related_name="+")
    language = models.CharField(max_length=10, choices=Language, default=Language.ENGLISH)
    wanted = models.ForeignKey(
        EmbeddingModel, models.PROTECT, null=True, related_name="+", help_text="Null until a worker has fetched it."
    )
    serving_language = models.CharField(max_length=10, choices=Language, default=Language.ENGLISH)
    serving = models.ForeignKey(EmbeddingModel, models.PROTECT, related_name="+")
    switched_at = models.DateTimeField(null=True, blank=True)
    failure = models.TextField(blank=True, help_text="Why the wanted model did not load.")
    failed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.get_language_display()

    @property
    def ready(self) -> bool:
        return (self.language, self.wanted_id) == (self.serving_language, self.serving_id)


class IndexState(models.Model):
    """A workspace's totals. Its row is also the lock that every write to the workspace takes."""

    workspace = models.OneToOneField("orgs.Workspace", models.CASCADE, primary_key=True, related_name="index_state")
    first_number = models.PositiveIntegerField(default=0)
    next_number = models.PositiveIntegerField(default=0)
    entry_count = models.IntegerField(default=0)
    total_length = models.BigIntegerField(default=0)
    format = models.PositiveSmallIntegerField(default=0, help_text="Of its oldest entries. See index/version.py.")
    rebuild_to = models.TextField(blank=True, help_text="While it is being rebuilt, the format to reach.")
    rebuild_first_number = models.PositiveIntegerField(default=0, help_text="Entries from here on are rebuilt ones.")
    rebuild_after = models.UUIDField(null=True, blank=True, help_text="The last memory that the rebuild has done.")
    foreign_count = models.IntegerField(default=0, help_text="Of its entries, those that are plainly not English.")
    model = models.ForeignKey(
        EmbeddingModel,
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The one that serves its organization. Null until its first entry.",
    )
    graph_dimensions = models.PositiveIntegerField(default=0, help_text="0 without an HNSW graph.")
    loading_until = models.DateTimeField(null=True, blank=True, help_text="No graph is built during a bulk load.")
    spare_model = models.ForeignKey(
        EmbeddingModel,
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="Of its second set of vectors, which is about to serve or to be deleted.",
    )
    spare_filled_to = models.PositiveIntegerField(default=0, help_text="Each entry below it has a spare vector.")
    spare_count = models.PositiveIntegerField(default=0, help_text="The entries filled so far, to show progress.")
    spare_graph_dimensions = models.PositiveIntegerField(default=0)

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
    foreign = models.BooleanField(default=False, help_text="Its text is plainly not English.")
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


class Embedding(models.Model):
    """An entry's vector by one model. It never changes, and a foreign key in SQL deletes it with the entry."""

    pk = models.CompositePrimaryKey("index", "number", "model")
    index = models.ForeignKey(
        IndexState, models.DO_NOTHING, db_column="workspace_id", related_name="+", db_index=False, db_constraint=False
    )
    number = models.PositiveIntegerField()
    model = models.ForeignKey(EmbeddingModel, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    # No fixed dimension, since models differ. Migration 0002 imports the field's class from this module.
    vector = HalfVectorField()

    def __str__(self) -> str:
        return f"vector of entry {self.number} of workspace {self.index_id}"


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
