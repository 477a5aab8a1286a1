"""Which turns of a chat deserve a place on the page: those that say something, from all over the conversation."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from memories.index.hit import Hit

# A turn's score is multiplied by these. A note, and a full statement in the first person, keep all of theirs.
FULL_WORDS = 30
BREVITY = 0.2
IMPERSONAL = 0.95
ONLY_ASKS = 0.9
# For each better turn of the same transcript.
SPREAD = 0.95
LEAST_SPREAD = 0.8

_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|mine|me|we|our|us)\b", re.IGNORECASE)
_QUESTION = re.compile(r"[^.!?\n]*+\?")


def substance(hit: Hit) -> float:
    if hit.turn is None:
        return 1.0
    stated = _QUESTION.sub("", hit.text) if "?" in hit.text else hit.text
    # Bytes measure scripts without spaces too.
    words = len(stated.encode()) / 5.5
    share = 1 - BREVITY * (1 - min(1.0, math.log1p(words) / math.log1p(FULL_WORDS)))
    return (
        share
        * (1.0 if _FIRST_PERSON.search(stated) else IMPERSONAL)
        * (ONLY_ASKS if hit.text.endswith("?") and words < 4 else 1.0)
    )


def spread(hits: Sequence[Hit], score: Callable[[Hit], float]) -> list[float]:
    """Returns a share for each hit, which is lower the more turns of its transcript score better."""
    better: Counter[object] = Counter()
    shares: dict[object, float] = {}
    for hit in sorted((hit for hit in hits if hit.turn), key=lambda hit: (-score(hit), hit.digest)):
        if hit.key not in shares:
            shares[hit.key] = max(LEAST_SPREAD, SPREAD ** better[hit.memory_id])
            better[hit.memory_id] += 1
    return [shares.get(hit.key, 1.0) for hit in hits]
