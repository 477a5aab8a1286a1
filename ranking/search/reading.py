"""A query, read once: its subject, the period that it names, and whether it asks for the latest."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.index.facets import Filters, Span
from ranking.queries import Query
from ranking.search.framing import subject_of
from ranking.search.periods import Period, period_in

_LATEST = re.compile(
    r"""(?<![\w./:@-])
    (?: (?:latest|newest|freshest) (?!\s+tag\b)
      | (?<!least\s) (?:most\s+)? recent(?:ly)? | lately | (?:most\s+)? up[\s-]to[\s-]date
      | currently | presently | nowadays | these\s+days | at\s+(?:the\s+moment|present|this\s+point)
      | (?<!\bthe\s) still | any\s?more | no\s+longer
      | (?<=\w\s) (?<!\bfrom\s) (?<!\bfor\s) (?:(?:right|as\s+of)\s+)? now (?!\s+that\b|\()
      | (?:the\s+)? last\s+time | (?<=\b(?:[ ]we|you|[ ]it)\s) last | last (?=\s+(?:\w+ed|known)\b)
      | last (?=\s+(?:\S+\s+)? (?:version|release|update|upgrade|bump|change|deploy\w*|decision|incident|meeting)\b)
      # In computing, these are whichever one is in use, and no question of age.
      | current (?!\s+(?:working\s+)? (?: director(?:y|ies)|dir|folder|path|file|line|branch|commit|user|session|thread
          |process|request|transaction|connection|context|scope|shell|window|tab|page|row|record|item|element|node
          |object|instance|class|function|frame|locale|time|timestamp|date|account|namespace|draw|limit(?:er|ing) )s?\b)
        (?=\s+\w|\W*$)
    )
    (?![\w/:@-]|\.\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_FOR_A_VERSION = re.compile(
    r"\b(?:versions?|releases?|bump(?:ed)?|upgraded?|pinned|updated?\b.*\bto|we\s+(?:on|running))\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Reading:
    subject: str
    """What is searched for: the query without the words that were understood. Empty if it is only a period."""
    filters: Filters
    period: Period | None = None
    latest: bool = False
    asks_for_version: bool = False
    minor_terms: frozenset[str] = frozenset()
    """Words of the subject that probably only frame the question, and count for little."""
    literal: bool = False


def read_query(query: Query, now: datetime, without: Collection[UUID] = ()) -> Reading:
    saved = Span(query.saved_since, query.saved_until) if query.since or query.until else None
    filters = Filters(query.types, query.tags, [query.scope, ""] if query.scope else [], saved, without)
    text = query.query
    if query.literal:
        return Reading(text, filters, literal=True)
    if period := period_in(text, now, query.zone):
        text = f"{text[: period.start].rstrip()} {text[period.stop :].lstrip()}"
    text, cues = _LATEST.subn("", text)
    if not (period or cues):
        return Reading(text, filters)
    subject, minor_terms = subject_of(text)
    if not subject:
        return Reading("", filters, period) if period else Reading(query.query, filters)
    return Reading(subject, filters, period, bool(cues), bool(cues and _ASKS_FOR_A_VERSION.search(text)), minor_terms)
