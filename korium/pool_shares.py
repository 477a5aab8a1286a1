"""Keeps one organization from holding all of a web process's database connections. Its other requests wait."""

import asyncio
import re
from weakref import WeakValueDictionary

from django.conf import settings

_ORGANIZATION = re.compile(r"/(?:api/v1/orgs|w)/([-\w]+)/")
# A semaphore lives only while a request holds or awaits it.
_shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()


def organization_in(path: str) -> str:
    """Returns the organization's slug. All other addresses, such as the sign-in page, share the empty one."""
    return found[1] if (found := _ORGANIZATION.match(path)) else ""


def share_of(organization: str) -> asyncio.Semaphore:
    """Hold it, in the event loop, for as long as the request may hold a connection."""
    if (share := _shares.get(organization)) is None:
        share = _shares[organization] = asyncio.Semaphore(max(1, settings.KORIUM_DATABASE_POOL // 3))
    return share
