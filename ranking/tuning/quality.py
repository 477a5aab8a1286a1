from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum


@dataclass(frozen=True, slots=True)
class Quality:
    mrr: float
    hit_at_1: float

    @classmethod
    def of(cls, ranks: Sequence[int | None]) -> "Quality":
        """Averages the answers' ranks. One that is off the page counts 0."""
        count = len(ranks) or 1
        return cls(fsum(map(reciprocal, ranks)) / count, ranks.count(1) / count)


def reciprocal(rank: int | None) -> float:
    return 1 / rank if rank else 0.0
