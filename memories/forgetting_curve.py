"""A memory's place on the forgetting curve. Recalls move it under every ranking model; only `forgetting` reads it."""

import math
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from memories.age import age_days
from memories.types import CognitiveType, MemoryType

SLOWEST_RETENTION = 0.999

# Each type's starting strength, and the share of it that is left after a day.
_STARTS: dict[str, tuple[float, float]] = {
    MemoryType.INSIGHT: (0.90, 0.997),
    MemoryType.REFLECTION: (0.90, 0.997),
    MemoryType.DECISION: (0.85, 0.995),
    MemoryType.REJECTION: (0.85, 0.995),
    MemoryType.SEED: (0.80, 0.993),
    MemoryType.HANDOFF: (0.75, 0.985),
    MemoryType.LESSON: (0.70, 0.990),
    MemoryType.PATTERN: (0.70, 0.990),
    MemoryType.CORRECTION: (0.70, 0.990),
    MemoryType.PREFERENCE: (0.60, 0.998),
    MemoryType.DRIFT: (0.40, 0.950),
}
_HEAD_STARTS: dict[str, float] = {CognitiveType.EPISODIC: 0.10, CognitiveType.PROCEDURAL: -0.10}


class Learned(Protocol):
    """The fields of `Usage` that the curve reads. Each is None until a recall or upkeep has set it."""

    @property
    def strength(self) -> float | None: ...
    @property
    def retention(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Curve:
    strength: float
    retention: float

    def effective_strength(self, idle_days: int) -> float:
        return self.strength * self.retention**idle_days

    def recalled(self, idle_days: int, earlier_recalls: int) -> "Curve":
        gain = 0.05 * min(3, 1 + math.log2(1 + idle_days)) / (1 + 0.1 * earlier_recalls)
        return Curve(min(1.0, self.strength + gain), self.retention + (SLOWEST_RETENTION - self.retention) / 10)


def curve_of(label: str, cognitive_type: str = "", learned: Learned | None = None) -> Curve:
    strength, retention = _STARTS[label]
    return Curve(
        learned.strength
        if learned and learned.strength is not None
        else min(1.0, strength + _HEAD_STARTS.get(cognitive_type, 0.0)),
        learned.retention if learned and learned.retention is not None else retention,
    )


def idle_days(fresh_from: datetime, last_seen: datetime | None, today: date) -> int:
    """Counts the days since the memory was last recalled or freshened, whichever is later."""
    return age_days(max(fresh_from, last_seen or fresh_from), today)
