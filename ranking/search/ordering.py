"""Scoring a retrieval under a setting."""

from datetime import date
from uuid import UUID

from memories.core.recalls import usage_of
from memories.forgetting_curve import curve_of
from memories.models import Memory
from ranking.fade.setting import Setting
from ranking.formulas.formula import TrackRecord
from ranking.formulas.registry import FORMULAS
from ranking.formulas.scoring import rank
from ranking.score import Scored, fade
from ranking.search.candidates import Retrieval


def order(retrieval: Retrieval, setting: Setting, today: date) -> list[Scored]:
    """Scores everything that competes, best first. The page is the first `retrieval.limit`."""
    scored = _scored(retrieval, setting, today)
    if retrieval.lists_period:
        places = {candidate.hit.key: place for place, candidate in enumerate(retrieval.candidates)}
        scored.sort(key=lambda result: places[result.candidate.hit.key])
    return scored


def _scored(retrieval: Retrieval, setting: Setting, today: date) -> list[Scored]:
    if setting.model == "fade":
        return fade(retrieval.candidates, enabled=setting.enabled, strength=setting.strength, today=today)
    formula = FORMULAS[setting.model]
    return rank(
        formula,
        retrieval.candidates,
        enabled=setting.enabled,
        today=today,
        links=retrieval.links,
        tags=retrieval.tags,
        records=_track_records(retrieval) if formula.reads_track_record else None,
    )


def _track_records(retrieval: Retrieval) -> dict[UUID, TrackRecord]:
    """Reads the candidates' track records once, however many settings and days the retrieval is ordered for."""
    if not retrieval.track_records:
        memories = Memory.objects.filter(id__in={candidate.hit.memory_id for candidate in retrieval.candidates})
        found = memories.select_related("usage").defer("text", "metadata", "tags", "files", "source", "usage__recent")
        retrieval.track_records.update((memory.id, _track_record(memory)) for memory in found)
    return retrieval.track_records


def _track_record(memory: Memory) -> TrackRecord:
    usage = usage_of(memory)
    return TrackRecord(
        curve_of(memory.type, memory.cognitive_type, usage),
        usage.recall_count,
        usage.last_seen,
        memory.conflicts_won - memory.conflicts_lost,
        memory.protected,
    )
