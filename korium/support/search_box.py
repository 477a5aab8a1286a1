"""The search box of the support lists. It takes ids and names, never a query or a memory's text."""

import re

from django.db.models import Q

_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")


def matching(words: str, person_field: str) -> Q:
    """Finds the ids in whatever was pasted. Without one, each word is an email address, ORG or ORG/WORKSPACE."""
    if ids := _ID.findall(words.lower()):
        return Q(id__in=ids)
    return Q(*(_condition(word, person_field) for word in words.lower().split()))


def _condition(word: str, person_field: str) -> Q:
    if "@" in word:
        return Q(**{f"{person_field}__email": word})
    organization, _, workspace = word.partition("/")
    return Q(workspace__organization__slug=organization) & (Q(workspace__slug=workspace) if workspace else Q())
