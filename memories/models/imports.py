"""Imports under way, their staged rows, and the reports of finished ones."""

import uuid
from collections.abc import Sequence

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.models.memory import Memory
from orgs.models import Workspace

# A file is often named after its text, so a forgotten text's file is not named.
UNNAMED_FILE = "a file"


class ImportState(models.TextChoices):
    CHECKING = "checking", "Being checked"
    ASKING = "asking", "Needs an answer"
    READY = "ready", "Ready to import"
    RUNNING = "running", "Importing"
    DONE = "done", "Finished"
    PREVIEWED = "previewed", "Previewed"
    FAILED = "failed", "Failed"
    STOPPED = "stopped", "Stopped"


UNFINISHED = (ImportState.CHECKING, ImportState.ASKING, ImportState.READY, ImportState.RUNNING)


class RowOutcome(models.TextChoices):
    """What an import does with one row. The labels are the preview's."""

    ADD = "add", "New"
    RESTORE = "restore", "Returned"
    GROW = "grow", "Gains turns"
    REPLACE = "replace", "Changed"
    PROPOSE = "propose", "Goes to Review"
    UPDATE = "update", "Properties changed"
    MOVE = "move", "Moved"
    ADOPT = "adopt", "Already there"
    KEEP = "keep", "Already there"
    REFUSE = "refuse", "Refused"


class ImportJob(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    token = models.ForeignKey("orgs.Token", models.CASCADE, null=True, blank=True, related_name="+")
    file_name = models.TextField()
    file_modified = models.DateTimeField(null=True, blank=True, help_text="As the browser reported it.")
    fingerprint = models.TextField(blank=True, help_text="Of a command's file, to resume it by. Empty for an upload.")
    options = models.JSONField(default=dict, blank=True)
    unattended = models.BooleanField(default=False, help_text="It asks nothing, and starts without a preview.")
    state = models.CharField(max_length=10, choices=ImportState.choices, default=ImportState.CHECKING)
    message = models.TextField(blank=True, help_text="The question that it waits on, or why it ended early.")
    is_staged = models.BooleanField(default=False)
    summary = models.JSONField(default=dict, blank=True, help_text="What reading the file found. No memory's text.")

    cursor = models.BigIntegerField(default=0, help_text="The number of the last row that is planned, or stored.")
    attempts = models.PositiveIntegerField(default=0, help_text="Workers that took it up since it last moved.")
    added = models.BigIntegerField(default=0)
    changed = models.BigIntegerField(default=0)
    moved = models.BigIntegerField(default=0)
    removed = models.BigIntegerField(default=0)
    already_there = models.BigIntegerField(default=0)
    refused = models.BigIntegerField(default=0)
    loose_links = models.BigIntegerField(default=0, help_text="Links with an end that was not imported.")

    created_at = models.DateTimeField(default=timezone.now)
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "unfinished import"
        indexes = [models.Index(name="import_unfinished", fields=["state"], condition=Q(state__in=UNFINISHED))]

    def __str__(self) -> str:
        return self.session

    @property
    def session(self) -> str:
        return self.options.get("session") or f"import-{self.created_at:%Y-%m-%d}-{self.id.hex[:8]}"

    @property
    def sync_name(self) -> str:
        return self.options.get("sync", "")

    @property
    def rows_done(self) -> int:
        return self.added + self.changed + self.moved + self.already_there + self.refused

    @property
    def rows_in_all(self) -> int:
        return self.summary.get("rows", 0) + self.summary.get("refused", 0)

    @transaction.atomic
    def end(self, state: ImportState, message: str = "") -> None:
        """Ends the import. Its report stays, and everything that could hold a memory's text is deleted."""
        self.refresh_from_db(from_queryset=ImportJob.objects.select_for_update())
        if self.state not in UNFINISHED:
            return
        if state != ImportState.PREVIEWED:
            self.drop_forecast()
        self.state, self.message, self.touched_at = state, message, timezone.now()
        self.summary = {**self.summary, "columns": None}
        self.save()
        for related in (self.chunks, self.rows, self.keys, self.relations):
            related.all().delete()

    def drop_forecast(self) -> None:
        """Deletes the refusals and notices that the preview predicted."""
        self.refusals.filter(is_forecast=True).delete()
        self.notices.filter(is_forecast=True).delete()

    @transaction.atomic
    def erase_rows(self, rows: "QuerySet[ImportRow]") -> None:
        """Blanks staged rows that hold a forgotten text, and deletes the upload. The other rows stay."""
        self.refresh_from_db(from_queryset=ImportJob.objects.select_for_update())
        if not self.is_staged:
            self.end(ImportState.STOPPED, "The file holds a text that was forgotten meanwhile, so it was deleted.")
            return
        mine = rows.filter(job=self)
        documents = mine.filter(is_document=True)
        self.notices.filter(path__in=documents.values("path")).update(path=UNNAMED_FILE)
        documents.update(place=UNNAMED_FILE, path="", key="")
        mine.update(content="", title="", scope="", digest="", digests=[], outcome=RowOutcome.REFUSE)
        self.chunks.all().delete()

    @classmethod
    def unfinished_uploads(cls) -> "QuerySet[ImportJob]":
        return cls.objects.filter(state__in=UNFINISHED, fingerprint="").order_by("created_at")

    @classmethod
    def traces_of(cls, workspace: Workspace, memories: Sequence[Memory]) -> "QuerySet[ImportJob]":
        """Returns the unfinished imports that have staged one of these memories."""
        staged = ImportRow.holding(memories).filter(job=OuterRef("pk"))
        return cls.objects.filter(Exists(staged), workspace=workspace, state__in=UNFINISHED)

    @classmethod
    def erase_traces(cls, rows: "QuerySet[ImportJob]", memories: Sequence[Memory]) -> None:
        for job in rows:
            job.erase_rows(ImportRow.holding(memories))

    @classmethod
    def erase_scope(cls, workspace: Workspace, scope: str) -> None:
        """Removes a forgotten scope's name and rows from every import of the workspace."""
        for job in cls.objects.filter(workspace=workspace, options__scope=scope):
            job.end(ImportState.STOPPED, "Its scope was forgotten meanwhile, so the file was deleted.")
            cls.objects.filter(pk=job.pk).update(options={**job.options, "scope": ""})
        staged = ImportRow.objects.filter(scope=scope)
        unfinished = cls.objects.filter(workspace=workspace, state__in=UNFINISHED)
        for job in unfinished.filter(Exists(staged.filter(job=OuterRef("pk")))):
            job.erase_rows(staged)


class UploadChunk(models.Model):
    """A part of an uploaded file. It is kept here because the web process and the worker may share no disk."""

    pk = models.CompositePrimaryKey("job", "number")
    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.number} of {self.job_id}"


class ImportRow(models.Model):
    """A parsed and validated row that waits to be stored, so that the file is read only once."""

    pk = models.CompositePrimaryKey("job", "number")
    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="rows", db_index=False)
    number = models.PositiveIntegerField(help_text="Its position in the file, counted from 1 with the refused rows.")
    place = models.TextField()
    path = models.TextField()
    content = models.TextField(help_text="JSON. Empty once its text has been forgotten.")
    size = models.PositiveIntegerField(help_text="What it costs to embed and store, in characters.")
    status = models.CharField(max_length=10)
    title = models.TextField()
    key = models.TextField(db_collation="C")
    scope = models.TextField(db_collation="C")
    dated_by = models.TextField(help_text="Where its date came from. Empty if it has none.")
    link_keys = ArrayField(models.UUIDField(), help_text="Digests of the names by which other rows refer to it.")

    digest = models.CharField(max_length=32, db_collation="C")
    digests = ArrayField(models.TextField(), help_text="Of its wording, or of a chat's openings. For forgetting.")
    identity = models.CharField(max_length=32, db_collation="C", help_text="Equal for rows that are one memory.")
    fingerprint = models.CharField(max_length=32, help_text="Of all that its file says. Only in a sync.")

    is_document = models.BooleanField(help_text="It is a whole file.")
    is_repeat = models.BooleanField(default=False, help_text="An earlier row has its identity.")
    has_twin = models.BooleanField(default=False, help_text="A different row has its title and text.")
    is_outdated = models.BooleanField(default=False, help_text="The last row with its key is a different one.")
    has_known_path = models.BooleanField(default=False, help_text="A current memory came from a file of its path.")

    outcome = models.CharField(max_length=10, choices=RowOutcome.choices, blank=True, help_text="As previewed.")
    claimed_id = models.UUIDField(null=True, blank=True, help_text="The memory that it moves or adopts, as previewed.")

    class Meta:
        indexes = [
            models.Index(name="import_row_by_key", fields=["key", "job"], condition=~Q(key="")),
            models.Index(name="import_row_by_claim", fields=["claimed_id"], condition=Q(claimed_id__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"row {self.number} of {self.job_id}"

    @classmethod
    def holding(cls, memories: Sequence[Memory]) -> "QuerySet[ImportRow]":
        """Returns the rows with one of these texts, and the chats in which a transcript's author carries it on."""
        wordings = [memory.wording_digest for memory in memories if not memory.turn_count]
        carried_on = [
            Q(job__user=memory.author_id, digests__contains=[memory.digest]) for memory in memories if memory.turn_count
        ]
        same = Q(digest__in=[memory.digest for memory in memories]) | Q(digests__overlap=wordings)
        return cls.objects.filter(Q(same, *carried_on, _connector=Q.OR))


class ImportRefusal(models.Model):
    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="refusals")
    number = models.PositiveIntegerField(default=0, help_text="Its position in the file.")
    place = models.TextField()
    cause = models.TextField()
    path = models.TextField(blank=True, default="", help_text="The file that could not be read, wholly or in part.")
    is_forecast = models.BooleanField(default=False, help_text="Predicted by the preview.")

    class Meta:
        ordering = ["number", "id"]

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class ImportNotice(models.Model):
    """Something that the report says about a file, such as why it was passed over. It is not a refusal."""

    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="notices")
    text = models.TextField()
    path = models.TextField(blank=True)
    places = models.TextField(blank=True, help_text="The first few rows of the file that it is about.")
    count = models.PositiveIntegerField(default=1)
    is_passed_over = models.BooleanField(default=False)
    is_forecast = models.BooleanField(default=False, help_text="Predicted by the preview.")

    class Meta:
        verbose_name = "line of an import's report"
        verbose_name_plural = "lines of import reports"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text

    @classmethod
    def traces_of(cls, workspace: Workspace, memories: Sequence[Memory]) -> "QuerySet[ImportNotice]":
        """Returns the notices that name one of these memories' files."""
        paths = [path for memory in memories if isinstance(path := memory.metadata.get("file"), str)]
        return cls.objects.filter(job__workspace=workspace, path__in=paths)


class ImportKey(models.Model):
    """Which memory a file's own id or name became. It is kept in the database so that memory use stays level."""

    pk = models.CompositePrimaryKey("job", "key")
    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="keys", db_index=False)
    key = models.UUIDField(help_text="A digest, as a name may be part of a memory's text.")
    memory_id = models.UUIDField()
    added = models.BooleanField()
    is_unchanged = models.BooleanField(default=False, help_text="A sync left its memory as it was.")

    class Meta:
        indexes = [models.Index(name="import_key_by_memory", fields=["memory_id"])]

    def __str__(self) -> str:
        return f"key of {self.memory_id}"


class ImportRelation(models.Model):
    """A link or other tie between two rows. It waits until both are stored."""

    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="relations", db_index=False)
    source = models.UUIDField()
    target = models.UUIDField()
    kind = models.CharField(max_length=10)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        indexes = [models.Index(name="import_relation_in_order", fields=["job", "id"])]

    def __str__(self) -> str:
        return f"{self.kind} in {self.job_id}"
