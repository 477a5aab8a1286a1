"""How far a memory can be believed, computed from its timestamps."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from memories.age import age_days
from memories.types import Durability, durability_of

STALE_BELOW = 0.3
_STARTS_AT = {"Written": 0.5, "Confirmed": 0.6, "Approved": 1.0}
_DAYS_TO_FALL = {Durability.EPISODIC: 183, Durability.VOLATILE: 30}


class TrustFacts(Protocol):
    """What a memory row and a search hit both know."""

    @property
    def type(self) -> str: ...
    @property
    def fresh_from(self) -> datetime: ...
    @property
    def given_durability(self) -> str: ...
    @property
    def open(self) -> bool: ...
    @property
    def closed_at(self) -> datetime | None: ...
    @property
    def confirmed_at(self) -> datetime | None: ...
    @property
    def approved_at(self) -> datetime | None: ...
    @property
    def conflict_at(self) -> datetime | None: ...
    @property
    def pinned_trust(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Trust:
    value: float
    explanation: str

    @property
    def stale(self) -> bool:
        return self.value < STALE_BELOW


def trust_of(memory: TrustFacts, today: date) -> Trust:
    if memory.pinned_trust is not None:
        flag = f", though it was contradicted on {memory.conflict_at:%Y-%m-%d}" if memory.conflict_at else ""
        return Trust(memory.pinned_trust, f"Pinned, so it holds at {memory.pinned_trust:g}{flag}.")
    act, since = _latest_act(memory)
    trust = _after(memory, act, since, today)
    if memory.fresh_from > since:
        # Saving it again is a newer act too, but one that must not cost a memory its approval.
        return max(trust, _after(memory, "Written", memory.fresh_from, today), key=lambda trust: trust.value)
    return trust


def _latest_act(memory: TrustFacts) -> tuple[str, datetime]:
    if memory.approved_at and memory.approved_at >= (memory.confirmed_at or memory.approved_at):
        return "Approved", memory.approved_at
    if memory.confirmed_at:
        return "Confirmed", memory.confirmed_at
    return "Written", memory.fresh_from


def _after(memory: TrustFacts, act: str, since: datetime, today: date) -> Trust:
    start = _STARTS_AT[act]
    opening = f"{act} on {since:%Y-%m-%d}"
    if memory.open:
        return Trust(start, f"{opening} and still open, so it holds at {start:g}.")
    durability = durability_of(memory.type, memory.given_durability)
    if durability != Durability.STABLE:
        opening += f" and {durability}"
    elif memory.conflict_at:
        # From that day, whatever came later: only an edit, an approval or a withdrawal ends a conflict.
        durability, since = Durability.EPISODIC, memory.conflict_at
        opening += f" and contradicted on {since:%Y-%m-%d}"
    else:
        return Trust(start, f"{opening} and stable, so it holds at {start:g}.")
    if memory.closed_at and memory.closed_at > since:
        since = memory.closed_at
        opening += f", closed on {since:%Y-%m-%d}"
    floor, days = (0.2, 365) if act == "Approved" else (0.01, _DAYS_TO_FALL[durability])
    passed = min(days, age_days(since, today))
    return Trust(
        start - (start - floor) * passed / days,
        f"{opening}, so it falls from {start:g} to {floor:g} over {days} days, of which {passed} have passed.",
    )
