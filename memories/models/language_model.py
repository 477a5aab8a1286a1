from django.db import models

from memories.models.background_job import BackgroundJob
from memories.models.memory import Memory


class LanguageModelSetting(models.Model):
    """An organization without a row sends nothing to the language model."""

    organization = models.OneToOneField("orgs.Organization", models.CASCADE, primary_key=True, related_name="+")
    enabled = models.BooleanField(default=False)
    failure = models.TextField(blank=True, help_text="Why the latest call failed. Empty if it did not.")
    failed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"language model of organization {self.organization_id}"


class Examination(BackgroundJob):
    """A new note that the language model has yet to read."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"examination of {self.memory_id}"
