from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from orgs.models import CacheEntry, FormSubmission


@shared_task
def clear_expired_sign_ins() -> None:
    """Deletes expired sessions, counts of sign-in attempts and records of sent forms."""
    SessionStore.clear_expired()
    CacheEntry.objects.filter(expires__lt=timezone.now()).delete()
    FormSubmission.objects.filter(expires_at__lt=timezone.now()).delete()
