"""Saved questions and sweeps."""

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import MD5
from django.utils import timezone


class Question(models.Model):
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+", db_index=False)
    query = models.TextField()
    contest = models.JSONField(null=True, blank=True, help_text="A cache of its candidates' scores. It holds no text.")

    class Meta:
        # By digest, since a long query would not fit in an index.
        constraints = [models.UniqueConstraint("workspace", MD5("query"), name="question_once")]

    def __str__(self) -> str:
        return f"question {self.id}"


class Answer(models.Model):
    """It stays on the memory that was marked. Successors are followed on reading, so an undo needs no repair here."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="answers", db_index=False)
    memory = models.ForeignKey("memories.Memory", models.CASCADE, related_name="+")
    turn = models.PositiveIntegerField(null=True, blank=True, help_text="Empty for a note, or for any turn.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="answer_once", fields=["question", "memory", "turn"], nulls_distinct=False)
        ]

    def __str__(self) -> str:
        return f"answer to question {self.question_id}"


class Sweep(models.Model):
    """A sweep of too many questions for one request. Only the person who started it can read it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+")
    token = models.ForeignKey("orgs.Token", models.CASCADE, null=True, blank=True, related_name="+")
    strength = models.FloatField(help_text="The strength in force when it started.")
    model = models.CharField(max_length=30, default="fade", help_text="The ranking model in force when it started.")
    started_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.id)


class SweptQuestion(models.Model):
    sweep = models.ForeignKey(Sweep, models.CASCADE, related_name="questions")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    ranks = ArrayField(
        models.PositiveSmallIntegerField(null=True), null=True, help_text="At each strength. Null until it is asked."
    )
    rank_in_force = models.PositiveSmallIntegerField(
        null=True, help_text="Under the model in force. Null off the page."
    )

    def __str__(self) -> str:
        return f"question {self.question_id} in sweep {self.sweep_id}"
