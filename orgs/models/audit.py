from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """One change. `details` points at memories by id, and never holds their text."""

    organization = models.ForeignKey("Organization", models.CASCADE, related_name="audit_entries", db_index=False)
    workspace = models.ForeignKey(
        "Workspace", models.CASCADE, null=True, blank=True, related_name="audit_entries", db_index=False
    )
    # No user means the operator: a command or a job.
    user = models.ForeignKey("User", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    token = models.ForeignKey("Token", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    session = models.CharField(max_length=100)
    session_is_automatic = models.BooleanField(default=False)
    action = models.CharField(max_length=60)
    details = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["workspace", "-id"], name="audit_by_workspace"),
            models.Index(fields=["workspace", "session", "-id"], name="audit_by_session"),
            models.Index(fields=["workspace", "user", "-id"], name="audit_by_user"),
            models.Index(fields=["workspace", "token", "-id"], name="audit_by_token"),
            models.Index(fields=["organization", "action", "-id"], name="audit_by_action"),
            models.Index(
                fields=["organization", "user", "token", "-created_at"],
                condition=models.Q(session_is_automatic=True),
                name="audit_automatic_sessions",
            ),
        ]

    def __str__(self) -> str:
        return self.action
