"""What a match gains from being of the period that the query names, or from being the newest."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from memories.index.english import first_sentence
from memories.index.facets import Span, microseconds
from memories.index.hit import Hit
from memories.index.lookup import Lookup
from memories.index.terms import text_terms
from ranking.search.periods import Period
from ranking.search.reading import Reading

# The best match scores about 1, so a full match of the period passes any other, and a partial one may not.
PERIOD_BONUS = 1.0
# The share of a further reading, such as an earlier year, with and without a full match in the first.
OTHER_READING_SHARE, ONLY_READING_SHARE, FULL_MATCH = 0.2, 0.8, 0.9
# The share of what was saved just outside the period. It halves every so many days.
NEARBY_SHARE, NEARBY_HALF_LIFE_DAYS = 0.4, 14
# A chat mostly tells of what has already happened, so the turns that follow a period get more.
TOLD_LATER_SHARE = 0.85

LATEST_BONUS = 1.0
# To be about the same thing as the best match, another must reach these shares of its score and of the words it holds.
SAME_THING_SCORE, SAME_THING_WORDS = 0.6, 0.8

WORDS_BEFORE_VERSION = 7

_VERSION = re.compile(r"\W*(?:(?P<marked>v\d|\d+\.\d)\S*|\d+\W*)", re.IGNORECASE)
_BEFORE_A_NEW_VALUE = {"to", "from", "is", "now", "version"}
# "A fix for Redis 7.2" and "requires Redis 7.2" do not say which version is in use.
_BEFORE_A_CONDITION = {"for", "with", "require", "requires", "needs", "before", "since", "than"}
_DAY = 86_400_000_000


def searched_spans(period: Period) -> list[Span]:
    """Returns the spans whose best matches are retrieved: the preferred ones, and the days after the first."""
    end = period.preferred[0].until
    return [*period.preferred, *([Span(end, end + timedelta(days=NEARBY_HALF_LIFE_DAYS))] if end else [])]


def within(period: Period, hits: Sequence[Hit]) -> list[bool]:
    saved = _times(hits)
    return np.logical_or.reduce([span.holds(saved) for span in period.preferred]).tolist()


def period_bonuses(period: Period, hits: Sequence[Hit], matches: Sequence[float]) -> list[float]:
    """Returns each hit's bonus: its match with the subject, from 0 to 1, times its nearness to the period."""
    saved, (first, *others) = _times(hits), period.preferred
    early = microseconds(first.since) - saved if first.since else np.zeros_like(saved)
    late = saved - microseconds(first.until) if first.until else np.full_like(saved, -1)
    nearby = np.where((late >= 0) & np.array([bool(hit.turn) for hit in hits]), TOLD_LATER_SHARE, NEARBY_SHARE)
    days_outside = np.maximum(np.maximum(early, late), 0) / _DAY
    inside, matching = first.holds(saved), np.array(matches)
    shares = np.where(inside, 1.0, nearby * 0.5 ** (days_outside / NEARBY_HALF_LIFE_DAYS))
    other_share = OTHER_READING_SHARE if (matching[inside] >= FULL_MATCH).any() else ONLY_READING_SHARE
    for span in others:
        shares = np.maximum(shares, other_share * span.holds(saved))
    return (PERIOD_BONUS * shares * matching).tolist()


def _times(hits: Sequence[Hit]) -> NDArray[np.int64]:
    return np.array([microseconds(hit.said_at) for hit in hits], dtype=np.int64)


def latest_bonuses(hits: Sequence[Hit], scores: Sequence[float], lookup: Lookup, reading: Reading) -> list[float]:
    """Returns the whole bonus for the newest hit that is about what was asked, half for the next, and so on."""
    stating = _stating_its_version(hits, lookup, reading) if reading.asks_for_version else []
    same_thing = stating or _like_the_best(hits, scores)
    if reading.period:
        inside = [hit for hit, ok in zip(same_thing, within(reading.period, same_thing), strict=True) if ok]
        same_thing = inside or same_thing
    times = sorted({hit.said_at for hit in same_thing}, reverse=True)
    shares = {(hit.workspace_id, hit.number): LATEST_BONUS / (1 + times.index(hit.said_at)) for hit in same_thing}
    return [shares.get((hit.workspace_id, hit.number), 0.0) for hit in hits]


def _like_the_best(hits: Sequence[Hit], scores: Sequence[float]) -> list[Hit]:
    scored = list(zip(scores, hits, strict=True))
    best_score, best = max(scored, key=lambda pair: (pair[0], pair[1].digest))
    least_score, least_held = SAME_THING_SCORE * best_score, SAME_THING_WORDS * best.held
    return [hit for score, hit in scored if score >= least_score and hit.held >= least_held]


def _stating_its_version(hits: Sequence[Hit], lookup: Lookup, reading: Reading) -> list[Hit]:
    statistics = lookup.statistics
    subject = {
        term: worth
        for term, worth in statistics.worth.items()
        if statistics.holders[term] and term not in reading.minor_terms
    }
    least = SAME_THING_WORDS * sum(subject.values())
    return [hit for hit in hits if hit.held >= least and _states_version_of(subject, hit)]


def _states_version_of(subject: Mapping[str, float], hit: Hit) -> bool:
    """Whether a version closely follows the subject in the first sentence: "Update Redis to 7.2", "We run Redis 7"."""
    words = first_sentence(hit.text).split()
    for place, word in enumerate(words):
        if place and (number := _VERSION.fullmatch(word)):
            before = [each.lower() for each in words[max(0, place - WORDS_BEFORE_VERSION) : place]]
            is_new_value = before[-1] in _BEFORE_A_NEW_VALUE
            if not is_new_value and not _BEFORE_A_CONDITION.isdisjoint(before[-3:]):
                continue
            is_version = number["marked"] or is_new_value or not subject.keys().isdisjoint(text_terms(before[-1]))
            named = sum(subject.get(term, 0) for term in text_terms(" ".join([hit.title, *before])))
            if is_version and named > SAME_THING_WORDS * sum(subject.values()):
                return True
    return False
