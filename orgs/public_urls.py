from typing import Any

from django.conf import settings
from django.urls import reverse


def public_url(name: str, **kwargs: Any) -> str:
    """A page's address as people outside reach it. A request's Host header has no say in it."""
    return settings.KORIUM_PUBLIC_URL + reverse(name, kwargs=kwargs)
