"""Guessing what a word that no memory holds was meant to be, from the searched workspaces' own vocabulary."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from memories.index.connection import Connection, run
from memories.index.embedding import embedder
from memories.index.english import stem
from memories.index.folding import fold
from memories.index.form_postings import met_in_other_forms
from memories.index.languages import is_foreign, is_small, language_of
from memories.index.snapshot import Snapshot, holders_of
from memories.index.terms import PLAIN_WORD, SPELLING, query_terms

SHORTEST_WORD = 5
TWO_SLIPS_FROM = 9
# There is no list of other languages' words. One shorter than this is often a slip away from another, as "Miete" is
# from "Mitte".
SELDOM_ALIKE_FROM = 7
# A pasted prompt can hold hundreds of unknown words, and each one tried costs a few hundred index probes.
MOST_WORDS_TRIED = 6
# A search for two slips assumes that the word's first letters hold at most one of them.
OPENING = 5
# The letters of an alphabet lie in one block of this many code points.
BLOCK = 128

_USES = """
    SELECT substr(term, 2), sum(length(postings)) FROM memories_postingblock
    WHERE workspace_id = ANY(%s::bigint[]) AND term = ANY(%b::text[]) GROUP BY term
"""
_USES_BY_PREFIX = """
    SELECT substr(term, 2), sum(size) FROM unnest(%s::bigint[]) AS searched (id), unnest(%b::text[]) AS wanted (prefix),
    LATERAL (
        SELECT term, length(postings) AS size FROM memories_postingblock
        WHERE workspace_id = searched.id AND term > prefix COLLATE "C" AND term < (prefix || chr(1114111)) COLLATE "C"
        OFFSET 0
    ) AS found GROUP BY term
"""


def doubtful_ending(query: str) -> list[str]:
    """Returns the vocabulary term of a last word that may be half typed although its stem is known, like "depende"."""
    word = fold(query.split()[-1]) if query else ""
    # An inflection or a camelCase name is a whole word.
    looks_unfinished = PLAIN_WORD.fullmatch(word) and word[1:].islower() and not word.endswith(("s", "ed", "ing"))
    is_doubtful = looks_unfinished and len(word) >= SHORTEST_WORD and not embedder().knows(word)
    return [SPELLING + word.casefold()] if is_doubtful and not is_small(word, language_of(query)) else []


def unknown_among(terms: Iterable[str], snapshots: Collection[Snapshot]) -> set[str]:
    """Returns the terms that no entry holds. A word that entries have in another form is not half typed."""
    return {
        term
        for term in terms
        if not holders_of(term, snapshots) and not met_in_other_forms(stem(term.removeprefix(SPELLING)), snapshots)
    }


def may_be_real(word: str, query: str) -> bool:
    """Whether a word of the query that no entry holds may be spelled right all the same."""
    return embedder().knows(word) or (len(word) < SELDOM_ALIKE_FROM and is_foreign(query))


def guess_words(
    database: Connection, workspace_ids: Sequence[int], query: str, unknown_terms: Collection[str]
) -> dict[str, str]:
    """Maps each word of the query that is probably a slip, or half typed, to the word that was meant."""
    unknown = {}
    for match in PLAIN_WORD.finditer(query):
        word = fold(match[0]).casefold()
        if len(word) >= SHORTEST_WORD and (stem(word) in unknown_terms or SPELLING + word in unknown_terms):
            unknown[match[0]] = word, not any(map(str.isalnum, query[match.end() :]))
    vocabulary = _Vocabulary(database, list(workspace_ids))
    guesses = {}
    for typed, (word, is_last) in list(unknown.items())[-MOST_WORDS_TRIED:]:
        uses = vocabulary.starting_with([word]) if is_last else {}
        if not uses and stem(word) in unknown_terms:
            uses = vocabulary.among(_one_slip_from(word))
            if not uses and len(word) >= TWO_SLIPS_FROM and not is_foreign(query):
                uses = _two_slips_from(word, vocabulary)
        if likely := [meant for meant in uses if not is_small(meant, language_of(query))]:
            guesses[typed] = min(likely, key=lambda meant: (-uses[meant], meant))
    # A guess may change the query's language, and so become a small word, which is not looked up.
    while guesses:
        sought = query_terms(with_guesses(query, guesses))
        if (kept := {typed: meant for typed, meant in guesses.items() if stem(meant) in sought}) == guesses:
            break
        guesses = kept
    return guesses


def with_guesses(query: str, guesses: dict[str, str]) -> str:
    """Returns the query with each guessed word in place. A capital is kept, since it can mark a speaker's name."""

    def meant(typed: str) -> str:
        guess = guesses.get(typed, typed)
        return guess.capitalize() if typed in guesses and typed[0].isupper() else guess

    return PLAIN_WORD.sub(lambda match: meant(match[0]), query)


class _Vocabulary:
    """Each lookup returns the words found, with a measure of how many entries use each."""

    def __init__(self, database: Connection, workspace_ids: list[int]) -> None:
        self._database, self._workspace_ids = database, workspace_ids

    def among(self, words: Collection[str]) -> dict[str, int]:
        return self._uses(_USES, words)

    def starting_with(self, prefixes: Collection[str]) -> dict[str, int]:
        return self._uses(_USES_BY_PREFIX, prefixes)

    def _uses(self, statement: str, words: Collection[str]) -> dict[str, int]:
        return dict(run(self._database, statement, [self._workspace_ids, [SPELLING + word for word in words]]))


def _one_slip_from(word: str) -> set[str]:
    """Returns every string that is one dropped, added, changed or swapped letter away."""
    alphabet = _alphabet(ord(word[0]) // BLOCK) | set(word)
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return {
        *(head + tail[1:] for head, tail in splits),
        *(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in splits),
        *(head + letter + tail[skipped:] for head, tail in splits for letter in alphabet for skipped in (0, 1)),
    }


@lru_cache(maxsize=32)
def _alphabet(block: int) -> frozenset[str]:
    letters = map(chr, range(block * BLOCK, (block + 1) * BLOCK))
    return frozenset(letter for letter in letters if PLAIN_WORD.match(letter * 4) and fold(letter).casefold() == letter)


def _two_slips_from(word: str, vocabulary: _Vocabulary) -> dict[str, int]:
    openings = {variant[:OPENING] for variant in _one_slip_from(word[: OPENING + 1])}
    letters, halfway = Counter(word), _one_slip_from(word)
    return {
        other: uses
        for other, uses in vocabulary.starting_with(openings).items()
        if abs(len(other) - len(word)) <= 2
        and (letters - Counter(other)).total() <= 2
        and not halfway.isdisjoint(_one_slip_from(other))
    }
