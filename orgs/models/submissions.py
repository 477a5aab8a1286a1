from django.db import models


class FormSubmission(models.Model):
    """The last form sent from one rendering of a page. See orgs.http.repeats."""

    page = models.CharField(max_length=64, primary_key=True, help_text="A digest of the page's masked CSRF token.")
    fingerprint = models.CharField(max_length=64, help_text="A keyed digest of what was sent.")
    reply = models.BinaryField(help_text="Encrypted with a key that only the same request yields.")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.page
