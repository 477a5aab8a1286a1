from django.conf import settings
from django.db import models
from django.db.models import Func, Q, QuerySet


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
    def erase_traces(cls, rows: QuerySet["SearchRecord"]) -> None:
        rows.update(
            query="",
            options=Func("options", template="""%(expressions)s || '{"tags": [], "scope": ""}'"""),
            understood=Func("understood", template="""%(expressions)s || '{"corrections": {}}'"""),
        )
