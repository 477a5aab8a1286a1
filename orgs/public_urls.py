from typing import Any

from django.conf import settings
from django.urls import reverse


def public_url(name: str, **kwargs: Any) -> str:
    """Returns a route's absolute URL, built from KORIUM_PUBLIC_URL and never from a Host header."""
    return settings.KORIUM_PUBLIC_URL + reverse(name, kwargs=kwargs)
