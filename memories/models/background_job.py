from typing import Any, Self

from django.conf import settings
from django.db import models

from orgs.access import Actor
from orgs.jobs import wake
from orgs.models import Token, Workspace


class BackgroundJob(models.Model):
    """Work that a worker does later on a caller's behalf, with the rights that the caller has then."""

    workspace = models.ForeignKey("orgs.Workspace", models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    token = models.ForeignKey(Token, models.CASCADE, null=True, blank=True, related_name="+")
    agent = models.BooleanField(default=False)
    session = models.CharField(max_length=100, blank=True)

    class Meta:
        abstract = True

    @classmethod
    def start(cls, actor: Actor, workspace: Workspace, **fields: Any) -> Self:
        caller = {"user": actor.user, "token": actor.token, "agent": actor.agent, "session": actor.session or ""}
        job = cls._default_manager.create(workspace=workspace, **caller, **fields)
        wake(workspace.organization_id)
        return job

    @property
    def actor(self) -> Actor:
        return Actor.stored(self.user, self.token, self.session or None, self.agent)
