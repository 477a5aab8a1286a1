from collections.abc import Sequence

from django.conf import settings
from django.db import models
from django.db.models import Func, Q, QuerySet

from memories.models import Memory
from orgs.models import Workspace
from ranking.queries import MAX_QUERY_CHARACTERS


class SearchRecord(models.Model):
    """One search, as it was answered. It points at memories and never copies their text."""

    id = models.UUIDField(primary_key=True, editable=False)
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    # No constraint or index, so that deleting a token need not scan the records.
    token = models.ForeignKey(
        "orgs.Token", models.DO_NOTHING, null=True, blank=True, related_name="+", db_constraint=False, db_index=False
    )
    automatic = models.BooleanField(default=False, help_text="Sent by a hook. No query is kept.")
    created_at = models.DateTimeField(db_index=True)
    query = models.TextField(help_text="With credentials masked. Empty if automatic, or erased by forgetting.")
    options = models.JSONField(help_text="The other fields of the query, with `also` as workspace ids.")
    understood = models.JSONField(default=dict, blank=True, help_text="What was read into the query.")
    setting = models.JSONField(help_text="The setting in force: enabled, strength, model and version.")
    results = models.JSONField(help_text="Each result's parts, in order.")
    without_fade = models.JSONField(
        default=dict, blank=True, help_text="`first`, `first_changed` and `brought`; empty if the Fade changed neither."
    )
    counted = models.BooleanField(default=False, help_text="Whether its results have been counted as recalls.")

    class Meta:
        indexes = [
            models.Index(name="search_newest", fields=["workspace", "-created_at"]),
            models.Index(name="search_uncounted", fields=["created_at"], condition=Q(counted=False)),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @classmethod
    def traces_of(cls, workspace: Workspace, memories: Sequence[Memory]) -> QuerySet["SearchRecord"]:
        """Searches whose query or tags may repeat a forgotten memory's words: it quotes the memory, or found it."""
        found = [
            Q(results__contains=[{"memory_id": str(memory.id), "weak": False}])
            | Q(results__contains=[{"memory_id": str(memory.id)}]) & ~Q(options__tags=[])
            for memory in memories
        ]
        quoting = [Q(query__icontains=m.text.strip()) for m in memories if 0 < len(m.text) <= MAX_QUERY_CHARACTERS]
        through_also = Q(workspace__organization=workspace.organization_id, options__also__contains=[workspace.id])
        here = cls.objects.filter(Q(workspace=workspace) | through_also)
        return here.filter(Q(*found, *quoting, _connector=Q.OR)).exclude(query="", options__tags=[])

    @classmethod
    def erase_traces(cls, rows: QuerySet["SearchRecord"]) -> None:
        rows.update(
            query="",
            options=Func("options", template="""%(expressions)s || '{"tags": [], "scope": ""}'"""),
            understood=Func("understood", template="""%(expressions)s || '{"corrections": {}}'"""),
        )
