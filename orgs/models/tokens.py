from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from orgs.models.workspaces import Workspace


class Token(models.Model):
    class Kind(models.TextChoices):
        PERSONAL = "personal"
        AGENT = "agent"

    owner = models.ForeignKey("User", models.PROTECT, related_name="tokens")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100)
    hash = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=12, help_text="The secret's first characters, to recognise it by.")
    # A personal token with no organization reaches all of its owner's.
    organization = models.ForeignKey("Organization", models.CASCADE, null=True, blank=True, related_name="tokens")
    # Except these, which the owner has left since it was made. Rejoining does not bring them back.
    left_organization_ids = ArrayField(models.BigIntegerField(), default=list, blank=True)
    workspace = models.ForeignKey(Workspace, models.CASCADE, null=True, blank=True, related_name="+")
    read_only = models.BooleanField(default=False)
    default_workspace = models.ForeignKey(Workspace, models.SET_NULL, null=True, blank=True, related_name="+")
    # Ids in the row itself, so that authenticating stays one query.
    default_also_ids = ArrayField(models.BigIntegerField(), default=list, blank=True)
    memory_enabled = models.BooleanField(default=True)
    review_first = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(organization__isnull=False) | Q(kind="personal", workspace__isnull=True),
                name="limited_token_has_organization",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def default_also(self) -> list[Workspace]:
        if not self.default_also_ids:
            return []  # The ORM takes a millisecond to find that out, on every search.
        return list(Workspace.objects.filter(pk__in=self.default_also_ids).select_related("organization"))
