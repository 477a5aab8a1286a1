"""Which turns of a chat deserve a place on the page: those that say something, from all over the conversation."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from memories.index.hit import Hit

# A turn loses up to this share of its score for being short, and none from FULL_WORDS words on.
BREVITY, FULL_WORDS = 0.6, 60
# What a turn keeps if its speaker says nothing of themselves, if it is mostly about the listener, if it names no time.
IMPERSONAL = 0.95
ADDRESSED = 0.95
TIMELESS, TIMELESS_WHEN_ASKED = 0.95, 0.8
# Past a transcript's best few turns, each further one keeps this share of what the one before kept.
BEST_FEW, SPREAD, LEAST_SPREAD = 2, 0.97, 0.88

_QUESTION = re.compile(r"(?<![^.!?\n])[^.!?\n]*+\?")
_WORD = re.compile(r"[a-z]+")
_FIRST_PERSON = {"i", "im", "ive", "me", "my", "mine", "we", "us", "our"}
_SECOND_PERSON = {"you", "your", "u", "ur"}
_TIMES = {"ago", "recently", "just", "since", "tomorrow", "tonight", "night", "morning", "weekend"}
_TIME_ENDINGS = ("day", "week", "weeks", "month", "months", "year", "years")
_ASKS_WHEN = re.compile(r"\W*(?:when|how long|(?:what|which) (?:year|month|day|date))\b", re.IGNORECASE)


def substance(hits: Sequence[Hit], query: str) -> list[float]:
    """Returns the share of its score that each hit keeps. A note keeps all, as does a full, personal, dated turn."""
    timeless = TIMELESS_WHEN_ASKED if _ASKS_WHEN.match(query) else TIMELESS
    return [_substance(hit.text, timeless) if hit.turn else 1.0 for hit in hits]


def _substance(text: str, timeless: float) -> float:
    stated = _QUESTION.sub("", text).lower()
    # Bytes measure scripts without spaces too.
    share = 1 - BREVITY * max(0.0, 1 - math.log1p(len(stated.encode()) / 5.5) / math.log1p(FULL_WORDS))
    words = _WORD.findall(stated)
    own, addressed = (sum(word in pronouns for word in words) for pronouns in (_FIRST_PERSON, _SECOND_PERSON))
    dated = any(word in _TIMES or word.endswith(_TIME_ENDINGS) for word in words)
    return share * (1 if own else IMPERSONAL) * (ADDRESSED if addressed > own else 1) * (1 if dated else timeless)


def spread(hits: Sequence[Hit], score: Callable[[Hit], float]) -> list[float]:
    """Returns a share for each hit, which is lower the more turns of its transcript score better."""
    better: Counter[object] = Counter()
    shares: dict[object, float] = {}
    for hit in sorted((hit for hit in hits if hit.turn), key=lambda hit: (-score(hit), hit.digest)):
        if hit.key not in shares:
            shares[hit.key] = max(LEAST_SPREAD, SPREAD ** max(0, better[hit.memory_id] - BEST_FEW))
            better[hit.memory_id] += 1
    return [shares.get(hit.key, 1.0) for hit in hits]
