"""Ranking candidates by a formula: what all four have in common. Like them, it needs neither Django nor a clock."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from uuid import UUID

from memories.age import age_days
from memories.forgetting_curve import curve_of
from ranking.formulas.formula import Facts, Formula, TrackRecord
from ranking.score import Candidate, Origin, Scored, best_first, freshness

# No age is negative, so on this day every age is 0.
AGELESS = date.min


def rank(
    formula: Formula,
    candidates: Sequence[Candidate],
    *,
    enabled: bool,
    today: date,
    links: Iterable[tuple[UUID, UUID]] = (),
    tags: Iterable[str] = (),
    records: Mapping[UUID, TrackRecord] | None = None,
) -> list[Scored]:
    """Score everything that competes, best first, with weak results last."""
    best = max((candidate.fused_score for candidate in candidates if not _only_linked(candidate)), default=0.0)
    relevances = [0.0 if _only_linked(each) or not best else each.fused_score / best for each in candidates]
    linked = _linked_relevance(candidates, relevances, links)
    wanted_tags = set(tags)

    def scored(candidate: Candidate, relevance: float) -> Scored:
        hit = candidate.hit
        facts = Facts(
            hit,
            (records or {}).get(hit.memory_id) or TrackRecord(curve_of(hit.type)),
            relevance,
            # It applies to every candidate or to none: in a mean, a link would otherwise pull a good match down.
            linked.get(hit.memory_id, 0.0) if linked else None,
            len(wanted_tags.intersection(hit.tags)) / len(wanted_tags) if wanted_tags else None,
        )
        new = formula.score(facts, AGELESS)
        aged = formula.score(facts, today) if enabled else new
        age = age_days(hit.fresh_from, today)
        return Scored(
            candidate,
            age,
            freshness(hit.type, age),
            match=relevance,
            base_score=new.score,
            fade_part=aged.score - new.score,
            final_score=aged.score,
            parts=tuple(aged.parts.items()),
        )

    return sorted(best_first(map(scored, candidates, relevances)), key=lambda result: result.candidate.weak)


def _only_linked(candidate: Candidate) -> bool:
    return candidate.origin is Origin.LINKED and not (candidate.word_rank or candidate.meaning_rank)


def _linked_relevance(
    candidates: Sequence[Candidate], relevances: Sequence[float], links: Iterable[tuple[UUID, UUID]]
) -> dict[UUID, float]:
    """For each memory that is linked to a candidate, the highest relevance among those."""
    by_memory: dict[UUID, float] = {}
    for candidate, relevance in zip(candidates, relevances, strict=True):
        by_memory[candidate.hit.memory_id] = max(relevance, by_memory.get(candidate.hit.memory_id, 0.0))
    highest: dict[UUID, float] = {}
    for source, target in links:
        if source in by_memory and target in by_memory:
            highest[source] = max(by_memory[target], highest.get(source, 0.0))
            highest[target] = max(by_memory[source], highest.get(target, 0.0))
    return highest
