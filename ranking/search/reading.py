"""A query, read once: its subject, the period that it names, and whether it asks for the latest."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memories.index.english import COMMON_WORDS, stem
from memories.index.facets import Filters, Span
from ranking.queries import Query
from ranking.search.periods import Period, period_in

LONG_SUBJECT = 4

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
# They ask what went on, and say nothing of the subject.
_FRAMING = frozenset(
    map(
        stem,
        """
        activity affect anybody anyone anything around catch change concern cover develop development discuss discussion
        done event ever everything find get give go got happen highlight history important info information interesting
        involve item kind know learn list look made make memory mention modification modify new news notable note
        noteworthy occur overview please progress recap regard relate relevant remind report say save show something
        stuff summarise summarize summary tell thing touch up update work
        """.split(),  # noqa: SIM905
    )
)
# In a question about the latest, these describe the note that is wanted.
_DESCRIBING = frozenset(map(stem, ["update", "work", "note", "report", "list", "event", "memory"]))
_WORD = re.compile(r"(?<![\w./:@#-])[a-z]+(?:['’]s)?(?![\w/:@+#-]|\.\w)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reading:
    subject: str
    """What is searched for: the query without the words that were understood. Empty if it is only a period."""
    filters: Filters
    period: Period | None = None
    latest: bool = False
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
    framing = _FRAMING if period else _FRAMING - _DESCRIBING
    subject = _without(text, framing)
    significant = len(re.findall(r"\w[^\s]*", _without(subject, COMMON_WORDS)))
    if not significant:
        return Reading("", filters, period) if period else Reading(query.query, filters)
    # A long subject outweighs them anyway, and reads better to the model whole.
    words = (text if significant >= LONG_SUBJECT else subject).split()
    return Reading(re.sub(r" (?=[?.!,]+(?: |$))", "", " ".join(words)), filters, period, bool(cues))


def _without(text: str, stems: Collection[str]) -> str:
    """Removes these words, except where capitals make one a name."""

    def kept(word: re.Match[str]) -> str:
        is_name = word.start() > 0 and word[0][0].isupper() and word[0] != "I" and not text.isupper()
        plain = re.sub("['’]s$", "", word[0].lower())
        return "" if stem(plain) in stems and not is_name else word[0]

    return _WORD.sub(kept, text)
