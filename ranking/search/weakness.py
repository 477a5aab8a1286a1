"""Whether a result is `weak`: probably not what was asked for."""

import math
import re
from collections.abc import Callable, Collection, Mapping

from memories.index.closeness import closeness
from memories.index.english import COMMON_WORDS, stem
from memories.index.hit import Hit
from memories.index.lookup import Lookup
from memories.index.terms import other_spelling, query_terms

# A result is weak if its closeness in meaning, plus WORDS_WEIGHT times its share of the query's words, is under a
# threshold. That rises with the number of entries, as does the closeness that the nearest reaches by chance.
FEW_ENTRIES, LOWEST_THRESHOLD = 30, 0.8
MANY_ENTRIES, HIGHEST_THRESHOLD = 3000, 1.2
WORDS_WEIGHT = 0.6
# This share of the words is enough for an entry without a vector, or one that holds an uncommon name from the query.
WORDS_ALONE = 0.5
# Where the model cannot read the texts, less is enough in a small workspace, in which most of any query is unknown.
UNREAD_IN_FEW = 0.35
WHOLE_QUERY = 0.999
# A word is uncommon if at most this share of the entries hold it, or at most this many.
UNCOMMON_SHARE, UNCOMMON_HOLDERS = 0.1, 20

# A prompt made only of these steers a conversation, and asks memory nothing.
_SMALL_TALK = COMMON_WORDS | {
    stem(word)
    for word in """
    actually afternoon agree ahead alright anyway awesome back bit bye carry cheers continue cool done evening exactly
    excellent fine get go good great hello hey hi hmm hold idea instead leave let like look make mean mind morning much
    never next nice nope now off oh ok okay one oops out over perfect please proceed really retry right say see seem
    sense sorry sound start stop sure thank thanks thing think time today try undo up wait want way well work wow wrong
    yeah yep yes keep help know need explain clarify repeat
    """.split()  # noqa: SIM905
}


def weakness(
    lookup: Lookup, reads: tuple[bool, bool], minor_terms: Collection[str], in_period: Callable[[Hit], bool] | None
) -> Callable[[Hit], bool]:
    """Returns the test of whether a hit of this lookup is weak. `reads` is the `Balance`'s."""
    statistics = lookup.statistics
    if statistics.worth.keys() <= _SMALL_TALK and not in_period:
        phrase = _bare(lookup.query)
        return lambda hit: phrase.isspace() or phrase not in _bare(f"{hit.title} {hit.text} {' '.join(hit.tags)}")
    size = _size(statistics.entry_count)
    threshold = LOWEST_THRESHOLD + size * (HIGHEST_THRESHOLD - LOWEST_THRESHOLD)
    enough_unread = UNREAD_IN_FEW + size * (WORDS_ALONE - UNREAD_IN_FEW)
    whole_query = sum(statistics.worth[term] for term in _required(statistics.holders) if term not in minor_terms)
    guessed = {term for word in lookup.guesses.values() for term in query_terms(word)} & statistics.worth.keys()
    # In a longer query, a guess may be a real word that merely looks like a slip.
    doubtful = {term: lookup.holds_any([term]) for term in guessed if not lookup.rests_on_guess}
    most_holders = max(UNCOMMON_SHARE * statistics.entry_count, UNCOMMON_HOLDERS)
    uncommon = {term for term, holders in statistics.holders.items() if holders <= most_holders} - {
        *doubtful,
        *minor_terms,
    }
    # The first word has a capital anyway.
    names = uncommon.intersection(lookup.names) - {stem(lookup.query.strip().partition(" ")[0].casefold())}
    holds_name = lookup.holds_any(names) if names else None
    holds_uncommon = lookup.holds_any(uncommon) if in_period else None

    model = lookup.embedder

    def weak(hit: Hit) -> bool:
        certain = hit.held
        if doubtful:
            certain -= sum(statistics.worth[term] for term, holds in doubtful.items() if holds(hit))
        if certain > 1e-4 and hit.held >= WHOLE_QUERY * whole_query:
            return False
        if in_period and holds_uncommon and in_period(hit) and holds_uncommon(hit):
            return False
        covered = min(1.0, certain / whole_query) if whole_query else 0.0
        if model and not reads[hit.foreign]:
            return covered < enough_unread
        if not (model and hit.cosine) or (holds_name and holds_name(hit) and covered >= WORDS_ALONE):
            return covered < WORDS_ALONE
        return closeness(model, hit.cosine) + WORDS_WEIGHT * covered < threshold

    return weak


def _size(entry_count: int) -> float:
    """From 0 for few entries to 1 for many."""
    return math.log(min(max(entry_count, FEW_ENTRIES), MANY_ENTRIES) / FEW_ENTRIES, MANY_ENTRIES / FEW_ENTRIES)


def _required(holders: Mapping[str, int]) -> list[str]:
    """Returns the query's terms, with only the commoner of a version's two spellings."""
    return [
        term
        for term, count in holders.items()
        if not (other := other_spelling(term)) or (count, term) > (holders.get(other, -1), other)
    ]


def _bare(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
