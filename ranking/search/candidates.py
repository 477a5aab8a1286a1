"""Which memories compete for a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memories.index.hit import Hit
from memories.index.lookup import Intent, Lookup, each_once
from orgs.models import Workspace
from ranking.formulas.formula import TrackRecord
from ranking.score import PAGES_KEPT, Candidate, Origin
from ranking.search.fusion import Fusion
from ranking.search.reading import Reading
from ranking.search.timeliness import searched_spans
from ranking.search.understood import Understood


@dataclass(frozen=True, slots=True)
class Retrieval:
    """All that a query found. It depends on no setting, so one retrieval serves every strength and model."""

    workspaces: list[Workspace]
    query: str
    reading: Reading
    understood: Understood
    limit: int
    candidates: list[Candidate]
    links: list[tuple[UUID, UUID]]
    """Every link from a memory that a half kept."""
    words_only: bool
    track_records: dict[UUID, TrackRecord] = field(default_factory=dict, compare=False)
    """Empty until a ranking model needs them."""

    @property
    def tags(self) -> Sequence[str]:
        return self.reading.filters.tags

    @property
    def lists_period(self) -> bool:
        """The query is only a period. Its order is by importance and date, whatever the setting."""
        return not self.reading.subject

    def slug_of(self, candidate: Candidate) -> str:
        return next(workspace.slug for workspace in self.workspaces if workspace.id == candidate.hit.workspace_id)


def look_up(workspaces: Sequence[Workspace], reading: Reading) -> Lookup:
    period = searched_spans(reading.period) if reading.period else ()
    intent = Intent(period, reading.latest, reading.asks_for_version, reading.minor_terms, guess=not reading.literal)
    ids = [workspace.id for workspace in workspaces]
    return Lookup(ids, reading.subject, filters=reading.filters, intent=intent)


def gather(lookup: Lookup, reading: Reading, limit: int) -> tuple[list[Candidate], list[tuple[UUID, UUID]]]:
    """Returns the candidates, and the links from their memories."""
    if reading.period and not reading.subject:
        listed = lookup.most_important_in(reading.period.named, limit)
        return [Candidate(hit, Origin.FIRST_PAGE, 1.0) for hit in listed], []
    # Always three pages, since an approximate index answers differently at different depths.
    halves = lookup.halves(PAGES_KEPT * limit)
    fusion = Fusion(lookup, reading, halves)
    halves = fusion.ranked(halves, PAGES_KEPT * limit)
    word_ranks = {hit.key: rank for rank, hit in enumerate(halves.by_words, 1)}
    meaning_ranks = {hit.key: rank for rank, hit in enumerate(halves.by_meaning, 1)}

    def candidate(hit: Hit, origin: Origin) -> Candidate:
        key = hit.key
        return Candidate(hit, origin, fusion.score(hit), word_ranks.get(key), meaning_ranks.get(key), fusion.weak(hit))

    kept_keys = word_ranks.keys() | meaning_ranks.keys()
    kept = each_once((hit for hit in halves.passages if hit.key in kept_keys), fusion.score)
    first_keys = {hit.key for hit in halves.by_words[:limit] + halves.by_meaning[:limit]}
    first_memories = {memory_id for memory_id, _ in first_keys}
    links = lookup.links(kept)
    linked = {target for source, target in links if source in first_memories} - first_memories
    candidates = [
        candidate(hit, Origin.FIRST_PAGE if hit.key in first_keys else Origin.BELOW_PAGE)
        for hit in kept
        if hit.memory_id not in linked
    ]
    best_of_linked = each_once(lookup.best_passages(linked, fusion.of_parts), fusion.score)
    return [*candidates, *(candidate(hit, Origin.LINKED) for hit in best_of_linked)], links
