"""The word half: BM25 over packed postings, scored in NumPy."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memories.index.connection import Connection, run
from memories.index.form_postings import FORM_POSTING
from memories.index.forms import DOUBTFUL_SHARE
from memories.index.passages import OWN_WORDS
from memories.index.snapshot import Snapshot, holders_of
from memories.index.terms import listener_term, names_in, query_terms, speaker_term

Scores = NDArray[np.float32]

# Memories are short, so a repeated word adds little and length counts strongly.
K1 = 0.5 * OWN_WORDS
B = 0.75
# When a query names a speaker, the turns of those who were talking with them keep this share of their score.
LISTENER_SHARE = 0.5
MINOR_WEIGHT = 0.15
# More ties at the cut than this are settled by the database, before their rows are read.
SPARE_TIES = 8
GROUP_SIZE = 64

_FIRST_OF_TIED = """
    SELECT number FROM memories_entry WHERE workspace_id = %s AND number = ANY(%b::integer[]) ORDER BY tiebreak LIMIT %s
"""


@dataclass(frozen=True, slots=True)
class QueryWords:
    weights: Mapping[str, float]
    names: Sequence[str]
    speakers: Sequence[str]
    listeners: Sequence[str]

    @classmethod
    def of(cls, query: str, minor_terms: Collection[str] = ()) -> "QueryWords":
        names, weights = names_in(query), query_terms(query)
        weights |= {term: MINOR_WEIGHT * weights[term] for term in minor_terms if term in weights}
        return cls(weights, names, list(map(speaker_term, names)), list(map(listener_term, names)))

    @property
    def terms(self) -> list[str]:
        return [*self.weights, *self.speakers, *self.listeners]


@dataclass(frozen=True, slots=True)
class WordStatistics:
    """Shared by all the searched workspaces, so that they rank as if they were one."""

    entry_count: int
    mean_length: float
    holders: Mapping[str, int]
    worth: Mapping[str, float]
    """Each term's weight in the query times its rarity. A term that no entry holds is the rarest."""

    @classmethod
    def of(cls, words: QueryWords, snapshots: Collection[Snapshot]) -> "WordStatistics":
        entry_count = sum(snapshot.entry_count for snapshot in snapshots)
        mean_length = max(1, sum(snapshot.total_length for snapshot in snapshots) / max(1, entry_count))
        holders = {term: holders_of(term, snapshots) for term in words.weights}
        worth = {term: weight * _rarity(holders[term], entry_count) for term, weight in words.weights.items()}
        return cls(entry_count, mean_length, holders, worth)


def _rarity(holders: int, entry_count: int) -> float:
    return math.log(1 + (max(entry_count - holders, 0) + 0.5) / (holders + 0.5))


def score_words(snapshot: Snapshot, words: QueryWords, statistics: WordStatistics) -> tuple[Scores, Scores]:
    """Returns each entry's score, and the summed worth of the query's terms that it holds.

    The score is BM25, times the square root of the entry's share of the worth that any entry holds.
    """
    scores, held = np.zeros((2, len(snapshot.numbers)), dtype=np.float32)
    known = {term: worth for term, worth in statistics.worth.items() if statistics.holders[term]}
    scale = (K1 + 1) / math.sqrt(sum(known.values()) or 1)
    for term, worth in known.items():
        postings = snapshot.postings[term]
        places, counts = snapshot.places(postings), postings["count"].astype(np.float32)
        damping = postings["length"] * np.float32(K1 * B / statistics.mean_length) + np.float32(K1 * (1 - B))
        gains, holding = np.float32(worth * scale) * counts / (counts + damping), np.float32(worth)
        if postings.dtype == FORM_POSTING:
            gains, holding = gains * postings["share"], holding * np.minimum(1, postings["share"] / DOUBTFUL_SHARE)
        np.add.at(scores, places, gains)
        np.add.at(held, places, holding)
    scores *= np.sqrt(held)
    if any(len(snapshot.postings[term]) for term in words.listeners):
        scores[snapshot.holding(words.listeners) & ~snapshot.holding(words.speakers)] *= LISTENER_SHARE
    if snapshot.allowed is not None:
        scores *= snapshot.allowed
    return scores, held


def best_by_words(database: Connection, snapshot: Snapshot, scores: Scores, count: int) -> list[int]:
    """Returns the best entry of each of the `count` best notes or turns, and perhaps a few that tie with the last."""
    reach = count
    while True:
        floor = _reached_by(scores, reach)
        places = _best_pieces(snapshot, scores, np.flatnonzero(scores >= floor if floor else scores > 0))
        if len(places) >= count or not floor:
            break
        # No row is read here, and the floor is zero once the reach nears the size of the index.
        reach *= 8
    numbers = places + snapshot.numbers.start
    if len(places) <= count:
        return numbers.tolist()
    kept = scores[places]
    cut = np.partition(kept, -count)[-count]
    better, tied = numbers[kept > cut].tolist(), numbers[kept == cut].tolist()
    if len(better) + len(tied) > count + SPARE_TIES:
        rows = run(database, _FIRST_OF_TIED, [snapshot.workspace_id, tied, count - len(better)])
        tied = [number for (number,) in rows]
    return better + tied


def _best_pieces(snapshot: Snapshot, scores: Scores, places: NDArray[np.intp]) -> NDArray[np.intp]:
    """Leaves out every piece of a note or turn but its best."""
    if not len(snapshot.pieces):
        return places
    best_first = places[np.argsort(-scores[places], kind="stable")]
    numbers = snapshot.each_once((best_first + snapshot.numbers.start).tolist())
    return np.array(numbers, dtype=np.intp) - snapshot.numbers.start


def _reached_by(scores: Scores, count: int) -> float:
    """Returns a score that at least `count` entries reach and few others do, or zero. It avoids a full sort."""
    if len(scores) < count * GROUP_SIZE:
        return 0.0
    best_of_groups = scores[len(scores) % GROUP_SIZE :].reshape(GROUP_SIZE, -1).max(axis=0)
    return np.partition(best_of_groups, -count).item(-count)
