"""The search box of the support lists. It takes ids and names, never a query or a memory's text."""

from uuid import UUID

from django.db.models import Q


def matching(words: str, person_field: str) -> Q:
    """Each word is an id, an email address, ORG or ORG/WORKSPACE, and all must hold."""
    return Q(*(_condition(word, person_field) for word in words.lower().split()))


def _condition(word: str, person_field: str) -> Q:
    try:
        return Q(id=UUID(word))
    except ValueError:
        organization, _, workspace = word.partition("/")
    if "@" in word:
        return Q(**{f"{person_field}__email": word})
    return Q(workspace__organization__slug=organization) & (Q(workspace__slug=workspace) if workspace else Q())
