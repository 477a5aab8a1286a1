"""The words that describe a memory: its type, status and durability."""

from enum import StrEnum
from typing import Self


class _Word(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """Accepts a name in any letter case."""
        return next((word for word in cls if isinstance(value, str) and word == value.strip().lower()), None)

    @classmethod
    def choices(cls) -> list[tuple[str, str]]:
        return [(word.value, word.value) for word in cls]


class MemoryType(_Word):
    """The types, from the highest label to the lowest."""

    DECISION = "decision"
    PREFERENCE = "preference"
    REJECTION = "rejection"
    HANDOFF = "handoff"
    REFLECTION = "reflection"
    SEED = "seed"
    LESSON = "lesson"
    PATTERN = "pattern"
    INSIGHT = "insight"
    CORRECTION = "correction"
    DRIFT = "drift"


class Status(_Word):
    PENDING = "pending"
    CURRENT = "current"
    REPLACED = "replaced"
    ARCHIVED = "archived"
    REJECTED = "rejected"


class Durability(_Word):
    STABLE = "stable"
    EPISODIC = "episodic"
    VOLATILE = "volatile"


class CognitiveType(_Word):
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


DEFAULT_TYPE = MemoryType.INSIGHT

DEFAULT_IMPORTANCE: dict[str, float] = {
    MemoryType.DECISION: 0.9,
    MemoryType.PREFERENCE: 0.9,
    MemoryType.REJECTION: 0.8,
    MemoryType.HANDOFF: 0.8,
    MemoryType.REFLECTION: 0.7,
    MemoryType.SEED: 0.5,
    MemoryType.LESSON: 0.7,
    MemoryType.PATTERN: 0.7,
    MemoryType.INSIGHT: 0.6,
    MemoryType.CORRECTION: 0.6,
    MemoryType.DRIFT: 0.4,
}

# The types that are not listed never fade.
HALF_LIFE_DAYS: dict[str, int] = {
    MemoryType.DRIFT: 90,
    MemoryType.CORRECTION: 90,
    MemoryType.INSIGHT: 180,
    MemoryType.LESSON: 365,
    MemoryType.PATTERN: 365,
}

_LABELS: list[str] = list(MemoryType)


def outranks(label: str, other: str) -> bool:
    return _LABELS.index(label) < _LABELS.index(other)


def importance_of(label: str, given: float | None) -> float:
    return DEFAULT_IMPORTANCE[label] if given is None else given


def durability_of(label: str, given: str) -> Durability:
    if given:
        return Durability(given)
    if label == MemoryType.DRIFT:
        return Durability.VOLATILE
    return Durability.EPISODIC if label in HALF_LIFE_DAYS else Durability.STABLE
