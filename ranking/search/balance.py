"""How much say each half has in one search. A half that has nothing to go on gives way to the other."""

from typing import NamedTuple

from memories.index.languages import ENGLISH, language_of
from memories.index.lookup import Halves, Lookup

# The words have their full say once one text holds this share of the query. Below it their say falls with the square.
ENOUGH_HELD, LEAST_SAY = 0.5, 0.05
# A cosine's share of the score where the model cannot read the texts. It still tells like spellings.
UNREAD_SHARE = 0.1
# An English model sorts other texts by their language, so the nearest few tell that of a query too short to tell.
NEAREST, FOREIGN_SHARE = 5, 0.4


class Shares(NamedTuple):
    """What the best word score and the best cosine are each worth."""

    words: float
    meaning: float


class Balance(NamedTuple):
    """Each pair is indexed by `Hit.foreign`."""

    reads: tuple[bool, bool]
    """Whether the model can compare the query with such a hit."""
    shares: tuple[Shares, Shares]


def balance_of(lookup: Lookup, halves: Halves) -> Balance:
    model = lookup.embedder
    if model is None or not (model.multilingual or _may_be_english(lookup.query, halves)):
        by_words = Shares(1 - UNREAD_SHARE, UNREAD_SHARE)
        return Balance((False, False), (by_words, by_words))
    held = max([hit.held for hit in halves.by_words], default=0.0) / (sum(lookup.statistics.worth.values()) or 1)
    say = max(LEAST_SAY, min(1.0, held / ENOUGH_HELD) ** 2)
    both = Shares(say / (1 + say), 1 / (1 + say))
    if model.multilingual:
        return Balance((True, True), (both, both))
    # A foreign text competes with those that the model reads, and has only its words to go on.
    return Balance((True, False), (both, Shares(say * (1 - UNREAD_SHARE), say * UNREAD_SHARE)))


def _may_be_english(query: str, halves: Halves) -> bool:
    if language := language_of(query):
        return language == ENGLISH
    nearest = [hit.foreign for hit in halves.by_meaning[:NEAREST]]
    return sum(nearest) < FOREIGN_SHARE * len(nearest)
