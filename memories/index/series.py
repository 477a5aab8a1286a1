"""Notes that state successive values of one thing, such as "Update ruff to 0.5" and "Update ruff to 0.6"."""

import re
from collections.abc import Collection
from uuid import UUID

from django.db.models import OuterRef, Subquery

from memories.index.english import COMMON_WORDS, first_sentence, stem
from memories.index.folding import fold
from memories.models import Entry
from memories.sameness import short_digest

_TOKEN = re.compile(r"[\w$€£]+(?:[./:@,-]\w+)*|[:=]")
_VERSION = re.compile(r"v\d+|v?\d+(?:\.\d+){2}(?:-\w+)?|v\d+\.\d+")
_NUMBER = re.compile(r"[$€£]?\d[\d.,:]*[a-z]{0,3}")
# After another word, as in "node 3" or "ticket 4821", a number says which thing is meant.
_BEFORE_A_VALUE = {"is", "are", "now", "to", "from", "at", "costs", ":", "="}
_FILLER = COMMON_WORDS | {"now", ":", "="}
_UPDATING = {"bump", "updat", "upgrad"}


def series_of(text: str, title: str, scope: str) -> int | None:
    """Returns a digest of the first sentence without its values, or None if it states no value."""
    tokens = _TOKEN.findall(first_sentence(fold(text).casefold()))
    subject: list[str] = []
    states_a_value = False
    for previous, token in zip(["", *tokens], tokens, strict=False):
        is_version = bool(_VERSION.fullmatch(token))
        if is_version or (previous in _BEFORE_A_VALUE and _NUMBER.fullmatch(token)):
            states_a_value = True
            # What follows the version in an update is commentary, which differs each time.
            if "updat" in subject and (is_version or "." in token):
                break
        elif token not in _FILLER or token in {"no", "not"}:
            subject.append("updat" if stem(token) in _UPDATING else stem(token))
    return short_digest(scope, title, *subject) if states_a_value and {*subject} - {"updat"} else None


def latest_in_series(memory_ids: Collection[UUID]) -> dict[UUID, UUID]:
    """Maps each of the notes that has later ones in its series to the newest of those."""
    later = Entry.objects.filter(
        series=OuterRef("series"), workspace=OuterRef("workspace"), saved_at__gt=OuterRef("saved_at")
    )
    newest = Subquery(later.order_by("-saved_at").values("memory_id")[:1])
    pairs = Entry.objects.filter(memory__in=memory_ids, series__isnull=False).values_list("memory_id", newest)
    return {memory_id: newer for memory_id, newer in pairs if newer}
