from django.db import models


class OAuthGrant(models.Model):
    """One consent. It ties django-oauth-toolkit's code and tokens to the Token row that holds the rights."""

    token = models.OneToOneField("Token", models.CASCADE, related_name="oauth_grant")
    client = models.ForeignKey("oauth2_provider.Application", models.CASCADE, related_name="consents")
    # Kept after the code is exchanged, so that a second use is recognised.
    code_hash = models.CharField(max_length=64, unique=True)
    # The toolkit's id for a chain of rotated refresh tokens. Null until the code is exchanged.
    token_family = models.UUIDField(null=True, blank=True, unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"OAuth grant {self.pk}"
