from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

PERSONAL_SLUG = "me"
PERSONAL_NAME = "Personal"


class Organization(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ("view",)
        permissions = [("administer_organization", "Can change its settings, Memories Fade among them")]

    def __str__(self) -> str:
        return self.name

    @property
    def top_workspace(self) -> "Workspace":
        return self.workspaces.get(kind=Workspace.Kind.TOP)


class Workspace(models.Model):
    class Kind(models.TextChoices):
        TOP = "top"
        INNER = "inner"
        PERSONAL = "personal"

    organization = models.ForeignKey(Organization, models.CASCADE, related_name="workspaces")
    # Every personal workspace has the slug "me", so no address names another person's.
    slug = models.SlugField(db_index=False)
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.INNER)
    owner = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="personal_workspaces")
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ("view",)
        permissions = [
            ("viewer", "Can search, browse and export"),
            ("member", "Can also save, correct, link and review"),
            ("admin", "Can also manage members, pin, forget and undo"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["organization", "slug", "owner"], nulls_distinct=False, name="workspace_slug_unique"
            ),
            models.UniqueConstraint(fields=["organization"], condition=Q(kind="top"), name="workspace_one_top"),
            models.CheckConstraint(
                condition=Q(kind="personal", owner__isnull=False, slug=PERSONAL_SLUG)
                | (Q(kind__in=["top", "inner"], owner__isnull=True) & ~Q(slug=PERSONAL_SLUG)),
                name="workspace_personal_has_owner",
            ),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def path(self) -> str:
        return f"{self.organization.slug}/{self.slug}"

    @property
    def url_kwargs(self) -> dict[str, Any]:
        return {"org": self.organization.slug, "workspace": self.slug}

    @property
    def is_top(self) -> bool:
        return self.kind == self.Kind.TOP

    @property
    def is_personal(self) -> bool:
        return self.kind == self.Kind.PERSONAL

    @property
    def is_archived(self) -> bool:
        return self.archived_at is not None
