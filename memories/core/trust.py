"""How far a memory can be believed, computed from its timestamps."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from memories.age import age_days
from memories.types import Durability, durability_of

STALE_BELOW = 0.3
_STARTS_AT = {"Written": 0.5, "Confirmed": 0.6, "Approved": 1.0}
DAYS_TO_FALL = {Durability.EPISODIC: 183, Durability.VOLATILE: 30}
# What a conflict leaves of a trust that is falling already. A stable memory starts to fall instead.
CONTRADICTED_SHARE = 0.5


class TrustFacts(Protocol):
    """The fields that trust is computed from. A memory and a search hit both have them."""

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


@dataclass(frozen=True, slots=True)
class Slope:
    start: float
    floor: float
    days: int

    def after(self, days: int) -> float:
        return self.start - (self.start - self.floor) * days / self.days


def trust_of(memory: TrustFacts, today: date) -> Trust:
    """Returns the highest trust that any act on the memory still gives, so that no later act lowers it."""
    if memory.pinned_trust is not None:
        flag = f", though it was contradicted on {memory.conflict_at:%Y-%m-%d}" if memory.conflict_at else ""
        return Trust(memory.pinned_trust, f"Pinned, so it holds at {memory.pinned_trust:g}{flag}.")
    acts = {"Approved": memory.approved_at, "Confirmed": memory.confirmed_at, "Written": memory.fresh_from}
    trusts = (_after(memory, act, since, today) for act, since in acts.items() if since)
    return max(trusts, key=lambda trust: trust.value)


def _after(memory: TrustFacts, act: str, since: datetime, today: date) -> Trust:
    start = _STARTS_AT[act]
    opening = f"{act} on {since:%Y-%m-%d}"
    if memory.open:
        return Trust(start, f"{opening} and still open, so it holds at {start:g}.")
    durability = durability_of(memory.type, memory.given_durability)
    share, closing = 1.0, ""
    if durability != Durability.STABLE:
        opening += f" and {durability}"
        if memory.conflict_at:
            share, closing = CONTRADICTED_SHARE, f" Contradicted on {memory.conflict_at:%Y-%m-%d}, which halves it."
    elif memory.conflict_at:
        # From that day, whatever came later: only an edit, an approval or a withdrawal ends a conflict.
        durability, since = Durability.EPISODIC, memory.conflict_at
        opening += f" and contradicted on {since:%Y-%m-%d}"
    else:
        return Trust(start, f"{opening} and stable, so it holds at {start:g}.")
    if memory.closed_at and memory.closed_at > since:
        since = memory.closed_at
        opening += f", closed on {since:%Y-%m-%d}"
    slope = slope_of(act, durability)
    passed = min(slope.days, age_days(since, today))
    falls = f"so it falls from {start:g} to {slope.floor:g} over {slope.days} days, of which {passed} have passed."
    return Trust(share * slope.after(passed), f"{opening}, {falls}{closing}")


def slope_of(act: str, durability: Durability) -> Slope:
    if act == "Approved":
        return Slope(_STARTS_AT[act], 0.2, 365)
    return Slope(_STARTS_AT[act], 0.01, DAYS_TO_FALL[durability])
