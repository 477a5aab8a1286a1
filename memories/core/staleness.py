"""Staleness as a database filter, for lists. A test holds it equal to `trust_of`."""

from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Q

from memories.core.trust import CONTRADICTED_SHARE, DAYS_TO_FALL, STALE_BELOW, slope_of, trust_of
from memories.models import Memory
from memories.types import Durability, MemoryType, durability_of

_ACT_DATES = {
    "Written": ["saved_at", "current_since", "labelled_at", "saved_again_at"],
    "Confirmed": ["confirmed_at"],
    "Approved": ["approved_at"],
}


def stale_on(today: date) -> Q:
    """Matches the memories that `trust_of` calls stale."""
    contradicted = Q(conflict_at__isnull=False)
    stale = _lasting(Durability.STABLE) & contradicted & _fallen(today, Durability.EPISODIC, 1, ["conflict_at"])
    for durability in DAYS_TO_FALL:
        halved = contradicted & _fallen(today, durability, CONTRADICTED_SHARE)
        stale |= _lasting(durability) & (_fallen(today, durability, 1) | halved)
    return Q(pinned_trust__lt=STALE_BELOW) | Q(pinned_trust=None, open=False) & stale


def _lasting(durability: Durability) -> Q:
    types = [label for label in MemoryType if durability_of(label, "") == durability]
    return Q(given_durability=durability) | Q(given_durability="", type__in=types)


def _fallen(today: date, durability: Durability, share: float, counted_from: list[str] | None = None) -> Q:
    """Matches memories whose every act has fallen below stale, counted from its own dates unless others are named."""
    fallen = Q()
    for act, dates in _ACT_DATES.items():
        slope = slope_of(act, durability)
        if days := next(n for n in range(slope.days + 1) if share * slope.after(n) < STALE_BELOW):
            cutoff = datetime.combine(today - timedelta(days=days - 1), time(), UTC)
            old = Q(**{f"{name}__lt": cutoff for name in counted_from or dates})
            fallen &= Q(**{dates[0]: None}) | old & (Q(closed_at=None) | Q(closed_at__lt=cutoff))
    return fallen


def trust_has_expired(memory: Memory, today: date) -> bool:
    """Whether to badge a memory as stale.

    Nearly every note is stale after ten weeks, which its date already shows. The badge is for one that was saved as
    short-lived, or whose check by a person has run out.
    """
    volatile = durability_of(memory.type, memory.given_durability) == Durability.VOLATILE
    checked = memory.confirmed_at or memory.approved_at
    return bool(volatile or checked) and trust_of(memory, today).stale
