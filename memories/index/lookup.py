"""One query against the indexes of one or more workspaces."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from uuid import UUID

import numpy as np
from django.utils.functional import cached_property
from numpy.typing import NDArray

from memories.index.connection import reading_connection
from memories.index.embedding import Embedder, Vector, embedder_of, preload
from memories.index.english import stem
from memories.index.facets import NO_FILTERS, Filters, Span
from memories.index.form_postings import read_in_all_forms
from memories.index.hit import Hit
from memories.index.hit_rows import Row, entries_of, most_important, newest_first, read_links, read_rows
from memories.index.meaning import MeaningHalf
from memories.index.query_embedding import QueryEmbedding
from memories.index.snapshot import Snapshot, holders_of, read_snapshots
from memories.index.spelling import doubtful_ending, guess_words, may_be_real, unknown_among, with_guesses
from memories.index.terms import VERSION_TERM, speaker_term
from memories.index.words import QueryWords, WordStatistics, best_by_words, score_words

# In a workspace with a graph, a period with more entries than this is searched by words and not scanned by meaning.
LARGEST_PERIOD_SCANNED = 500
# The newest entries are taken from those that hold this share of what the best entry holds of the query.
NEWEST_HOLD_AT_LEAST = 0.7
# Of those, the best so many are compared by date.
MOST_DATED = 1000

_COSINE, _WORD_SCORE = attrgetter("cosine"), attrgetter("word_score")
_NUMBER = itemgetter(Hit._fields.index("number"))


@dataclass(frozen=True, slots=True)
class Halves:
    """Each half's results, best first and each once, and every passage that was read on the way."""

    by_words: list[Hit]
    by_meaning: list[Hit]
    passages: list[Hit]


@dataclass(frozen=True, slots=True)
class Intent:
    """What a query asks for besides its words. Each part only adds to the passages that are read."""

    period: Sequence[Span] = ()
    """The best matches of these spans are read too."""
    newest: bool = False
    """So are the newest good matches."""
    version: bool = False
    """Of the newest, those that state a version are preferred."""
    minor_terms: Collection[str] = ()
    guess: bool = False
    """Words that no entry holds are tried as slips."""


AS_TYPED = Intent()


class Lookup:
    def __init__(
        self,
        workspace_ids: Sequence[int],
        query: str,
        *,
        filters: Filters = NO_FILTERS,
        meaning: Callable[[Embedder], Vector] | None = None,
        intent: Intent = AS_TYPED,
    ) -> None:
        """`meaning` gives a vector to search by, in place of the query's."""
        self._intent = intent
        self._database = reading_connection()
        self.query = query
        self.guesses: dict[str, str] = {}
        self.rests_on_guess = False
        """The query's only significant word was guessed."""
        words = QueryWords.of(query, intent.minor_terms)

        def read(terms: Iterable[str]) -> list[Snapshot]:
            return read_snapshots(
                self._database, workspace_ids, [*terms, *[VERSION_TERM] * intent.version], filters, intent.period
            )

        ending = doubtful_ending(query) if intent.guess else []
        # Only now: the model's thread first needs the interpreter, which is free while the postings are read.
        self._embedding = meaning or (QueryEmbedding(query, workspace_ids[0]) if query else None)
        snapshots = read_in_all_forms(read, query, words.weights, [*words.terms, *ending])
        if intent.guess and (unknown := unknown_among([*words.weights, *ending], snapshots)):
            self.guesses = guess_words(self._database, workspace_ids, query, unknown)
        if self.guesses:
            meant = QueryWords.of(with_guesses(query, self.guesses))
            both = " ".join([query, *self.guesses.values()])
            snapshots = read_in_all_forms(read, both, {**words.weights, **meant.weights}, [*words.terms, *meant.terms])
            words = self._take_guesses(words, snapshots)
            # A guess that was dropped can change the query's language, and so its terms.
            if any(term not in snapshot.postings for snapshot in snapshots for term in words.terms):
                snapshots = read_in_all_forms(read, self.query, words.weights, words.terms)
        self._snapshots = {snapshot.workspace_id: snapshot for snapshot in snapshots}
        # The workspaces are one organization's, whose indexes switch models together.
        self._model_id = snapshots[0].model_id if snapshots else None
        for model_id in {snapshot.next_model_id for snapshot in snapshots if snapshot.next_model_id}:
            preload(model_id)
        self.names = words.names
        self._speakers = [name for name in words.names if holders_of(speaker_term(name), snapshots)]
        self.statistics = WordStatistics.of(words, snapshots)
        scored = {snapshot.workspace_id: score_words(snapshot, words, self.statistics) for snapshot in snapshots}
        self._scores = {key: scores for key, (scores, _) in scored.items()}
        self._held = {key: held for key, (_, held) in scored.items()}

    def _take_guesses(self, typed: QueryWords, snapshots: list[Snapshot]) -> QueryWords:
        """Puts the guesses into the query, except one for a real word that no entry has beside the other words."""
        others = [term for term, weight in typed.weights.items() if weight == 1 and holders_of(term, snapshots)]
        real = {word for word in self.guesses if may_be_real(word, self.query)}
        self.guesses = {
            word: meant
            for word, meant in self.guesses.items()
            if word not in real or any(snapshot.holds_together([*others, stem(meant)]) for snapshot in snapshots)
        }
        # In a longer query the other words give the meaning, and a wrong guess would mislead the model.
        self.rests_on_guess = len(typed.weights.keys() - self._intent.minor_terms) == 1 and (
            not real or len(self.query.split()) == 1
        )
        self.query = with_guesses(self.query, self.guesses)
        if self.rests_on_guess:
            self._embedding = QueryEmbedding(self.query, snapshots[0].workspace_id)
        return QueryWords.of(self.query, self._intent.minor_terms)

    @cached_property
    def embedder(self) -> Embedder | None:
        """The model that the hits' cosines come from. None if there are none: without an entry, or by words alone."""
        return embedder_of(self._model_id) if self._model_id else None

    @property
    def words_only(self) -> bool:
        """Whether this process lacks the model that serves the workspaces."""
        return self._model_id is not None and self.embedder is None

    @cached_property
    def _meaning(self) -> dict[int, MeaningHalf]:
        """By workspace. It waits for the query's vector, and is empty without a model or a subject."""
        if self.embedder is None or self._embedding is None:
            return {}
        if isinstance(self._embedding, QueryEmbedding):
            vector = self._embedding.vector(self.embedder, self._speakers)
        else:
            vector = self._embedding(self.embedder)
        return {key: MeaningHalf(self._database, snapshot, vector) for key, snapshot in self._snapshots.items()}

    def holds_any(self, terms: Collection[str]) -> Callable[[Hit], bool]:
        """Returns a test of whether a hit holds one of these terms of the query."""
        masks = {key: snapshot.holding(terms) for key, snapshot in self._snapshots.items()}
        return lambda hit: bool(self._at(masks, hit.workspace_id, hit.number))

    def halves(self, count: int) -> Halves:
        parts = [self._halves_of(snapshot, count) for snapshot in self._snapshots.values()]
        if len(parts) == 1:
            return Halves(parts[0].by_words[:count], parts[0].by_meaning[:count], parts[0].passages)
        return Halves(
            each_once((hit for part in parts for hit in part.by_words), _WORD_SCORE)[:count],
            each_once((hit for part in parts for hit in part.by_meaning), _COSINE)[:count],
            [hit for part in parts for hit in part.passages],
        )

    def links(self, hits: Collection[Hit]) -> list[tuple[UUID, UUID]]:
        return read_links(self._database, hits)

    def best_passages(
        self, memory_ids: Collection[UUID], score: Callable[[float, float], float], *, each_turn: bool = False
    ) -> list[Hit]:
        """Returns each memory's best passage that passes the filters, by a score of its word score and cosine."""
        entries, hits = entries_of(self._database, memory_ids), []
        for key, snapshot in self._snapshots.items() if entries else ():
            results = {
                number: (memory_id, turn if each_turn else None)
                for workspace_id, number, memory_id, turn in entries
                if workspace_id == key and snapshot.allows(number)
            }
            scores = self._scores_of(key, list(results))
            best: dict[tuple[UUID, int | None], int] = {}
            for number in sorted(results, key=lambda number: -score(scores[number][1], scores[number][0])):
                best.setdefault(results[number], number)
            hits += self._read(key, best.values())
        return hits

    def most_important_in(self, span: Span, count: int) -> list[Hit]:
        """Lists what was saved in a span of the period: each memory once, by importance and then newest first."""
        hits = []
        for key, snapshot in self._snapshots.items():
            numbers = np.flatnonzero(snapshot.passing(snapshot.saved_in([span]))) + snapshot.numbers.start
            hits += self._read(key, most_important(self._database, key, numbers.tolist(), count))
        return sorted(hits, key=lambda hit: (-hit.importance, -hit.said_at.timestamp(), hit.digest))[:count]

    def _halves_of(self, snapshot: Snapshot, count: int) -> Halves:
        words = set(best_by_words(self._database, snapshot, self._scores[snapshot.workspace_id], count))
        timely = self._newest_matches(snapshot, count) if self._intent.newest else []
        # Reading in two statements costs more in all, but the first takes only time that would be spent waiting.
        early = words if isinstance(self._embedding, QueryEmbedding) and self._embedding.is_running else set()
        rows = read_rows(self._database, snapshot.workspace_id, early)
        meaning = set(self._meaning[snapshot.workspace_id].nearest(count) if self._meaning else ())
        if self._intent.period:
            timely += self._best_of_period(snapshot, count)
        passages = self._read(snapshot.workspace_id, {*words, *meaning, *timely} - early, rows)
        by_words = each_once((hit for hit in passages if hit.number in words), _WORD_SCORE)
        return Halves(by_words, each_once(_meaning_half(passages, meaning), _COSINE), passages)

    def _best_of_period(self, snapshot: Snapshot, count: int) -> list[int]:
        """Searches the first span, and then the others together, with fewer places."""
        numbers = []
        for spans, places in ((self._intent.period[:1], count), (self._intent.period[1:], count // 2)):
            inside = snapshot.passing(snapshot.saved_in(spans))
            if size := np.count_nonzero(inside):
                scores = self._scores[snapshot.workspace_id] * inside
                numbers += best_by_words(self._database, snapshot, scores, places)
                if self._meaning and (
                    not snapshot.graph_dimensions or (places == count and size <= LARGEST_PERIOD_SCANNED)
                ):
                    numbers += self._meaning[snapshot.workspace_id].nearest(places // 2 + 1, among=inside)
        return numbers

    def _newest_matches(self, snapshot: Snapshot, count: int) -> list[int]:
        held = self._held[snapshot.workspace_id] * (self._scores[snapshot.workspace_id] > 0)
        good = held > NEWEST_HOLD_AT_LEAST * held.max()
        if self._intent.period and (inside := good & snapshot.saved_in(self._intent.period[:1])).any():
            good = inside
        if self._intent.version and (stating := good & snapshot.holding([VERSION_TERM])).any():
            good = stating
        places = np.flatnonzero(good)
        best = places[np.argsort(-self._scores[snapshot.workspace_id][places], kind="stable")[:MOST_DATED]]
        numbers = newest_first(self._database, snapshot.workspace_id, (best + snapshot.numbers.start).tolist())
        return snapshot.each_once(numbers, count)

    def _read(self, workspace_id: int, numbers: Collection[int], read_already: Sequence[Row] = ()) -> list[Hit]:
        rows = sorted([*read_already, *read_rows(self._database, workspace_id, numbers)], key=_NUMBER)
        scores = self._scores_of(workspace_id, list(map(_NUMBER, rows)))
        return [Hit._make(row + scores[_NUMBER(row)]) for row in rows]

    def _scores_of(self, workspace_id: int, numbers: Sequence[int]) -> dict[int, tuple[float, float, float]]:
        """Returns each entry's cosine, word score and `held`."""
        cosines = self._meaning[workspace_id].cosines(numbers) if numbers and self._meaning else {}
        known, words, held = self._snapshots[workspace_id].numbers, self._scores[workspace_id], self._held[workspace_id]
        # An entry that was added after the postings were read holds no word, as far as this search knows.
        return {
            number: (cosines.get(number, 0.0), words.item(number - known.start), held.item(number - known.start))
            if number in known
            else (cosines.get(number, 0.0), 0.0, 0.0)
            for number in numbers
        }

    def _at(self, arrays: Mapping[int, NDArray[np.generic]], workspace_id: int, number: int) -> float:
        """Returns 0 for an entry that was added after the postings were read."""
        numbers = self._snapshots[workspace_id].numbers
        return arrays[workspace_id].item(number - numbers.start) if number in numbers else 0.0


def _meaning_half(passages: Sequence[Hit], found: Collection[int]) -> list[Hit]:
    """Adds the near entries that the graph missed and the word half read. An entry without a vector is never near."""
    farthest = min((hit.cosine for hit in passages if hit.number in found), default=0.0)
    return [hit for hit in passages if hit.number in found or hit.cosine > max(farthest, 0.0)]


def each_once(hits: Iterable[Hit], score: Callable[[Hit], float]) -> list[Hit]:
    """Returns the best passage of each note or turn, best first."""
    best: dict[tuple[UUID, int | None], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-score(hit), hit.tiebreak, hit.memory_digest, hit.text)):
        best.setdefault((hit.memory_id, hit.turn), hit)
    return list(best.values())
