"""Which memories compete for a page."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from memories.index.hit import Hit
from memories.index.lookup import Lookup
from orgs.models import Workspace
from ranking.formulas.formula import TrackRecord
from ranking.score import PAGES_KEPT, Candidate, Origin
from ranking.search.fusion import Fusion
from ranking.search.understood import Understood


@dataclass(frozen=True, slots=True)
class Retrieval:
    """All that a query found. It depends on no setting, so one retrieval serves every strength and model."""

    workspaces: list[Workspace]
    query: str
    tags: list[str]
    limit: int
    candidates: list[Candidate]
    links: list[tuple[UUID, UUID]]
    """Every link from a memory that a half kept."""
    words_only: bool
    types: list[str] = field(default_factory=list)
    understood: Understood = field(default_factory=Understood)
    lists_period: bool = False
    """The query is only a period. Its order is by importance and date, whatever the setting."""
    track_records: dict[UUID, TrackRecord] = field(default_factory=dict, compare=False)
    """Empty until a ranking model needs them."""

    def slug_of(self, candidate: Candidate) -> str:
        return next(workspace.slug for workspace in self.workspaces if workspace.id == candidate.hit.workspace_id)


def gather(lookup: Lookup, limit: int) -> tuple[list[Candidate], list[tuple[UUID, UUID]]]:
    # Always three pages, since an approximate index answers differently at different depths.
    halves = lookup.halves(PAGES_KEPT * limit)
    fusion = Fusion.of(lookup, halves)
    halves = fusion.reranked(halves)
    word_ranks = {hit.key: rank for rank, hit in enumerate(halves.by_words, 1)}
    meaning_ranks = {hit.key: rank for rank, hit in enumerate(halves.by_meaning, 1)}

    def best_of_each(hits: Iterable[Hit], group: Callable[[Hit], Hashable]) -> list[tuple[float, Hit]]:
        best: dict[Hashable, tuple[float, Hit]] = {}
        fused = [(fusion.score(hit), hit) for hit in hits]
        for score, hit in sorted(fused, key=lambda pair: (-pair[0], pair[1].digest, pair[1].text)):
            best.setdefault(group(hit), (score, hit))
        return list(best.values())

    def candidate(score: float, hit: Hit, origin: Origin) -> Candidate:
        return Candidate(hit, origin, score, word_ranks.get(hit.key), meaning_ranks.get(hit.key), fusion.weak(hit))

    kept = best_of_each(
        (hit for hit in halves.passages if hit.key in word_ranks or hit.key in meaning_ranks), lambda hit: hit.key
    )
    first_keys = {hit.key for hit in halves.by_words[:limit] + halves.by_meaning[:limit]}
    first_memories = {memory_id for memory_id, _ in first_keys}
    links = lookup.links(hit for _, hit in kept)
    linked = {target for source, target in links if source in first_memories} - first_memories

    candidates = [
        candidate(score, hit, Origin.FIRST_PAGE if hit.key in first_keys else Origin.BELOW_PAGE)
        for score, hit in kept
        if hit.memory_id not in linked
    ]
    for score, hit in best_of_each(lookup.passages_of(linked), lambda hit: hit.memory_id):
        candidates.append(candidate(score, hit, Origin.LINKED))
    return candidates, links
