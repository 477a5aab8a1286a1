"""The period that a query names: a mention of dates, with the words around it that open or close its ends."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from memories.index.facets import Span
from ranking.search.date_mentions import Days, Mention, mentions, months_later

# A month that is named without a year is looked for in this many earlier years too.
EARLIER_YEARS = 10

# Most queries have none of these, and skip the rest.
_MAY_NAME_DATES = re.compile(
    r"(?:19|20)\d\d|\dh\b|day|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q[1-4]"
    r"|hours|week|fortnight|month|quarter|year|night|morning|afternoon|evening)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"""(?<![\w-])
    (?: (?:(?:in|on|during|over)\s+)? (?:the|a) \s+ (?P<step> \w*day|week(?:end)?|month ) \s+ (?P<side> before|after )
      | (?P<since> (?:ever\s+)?since | as\s+from | on\s+or\s+after | (?:starting|beginning)(?:\s+(?:from|in|on|with))? )
      | (?P<after> after | (?:later|newer)\s+than )
      | (?P<before> before | prior\s+to | (?:earlier|older)\s+than )
      | (?P<until> (?:up\s+)?(?:until|till?) | up\s+to | on\s+or\s+before | by(?=\s+the\s+end) )
      | (?P<from> from )
      | (?P<between> between )
      | (?P<within> (?:back\s+)?in | on | during | over | within | through(?:out)? | around | about | for | as\s+of | of
                  | at | dated )
    )?
    (?P<part> \s* \b
      (?: early | mid | late | earlier | so\s+far | (?:the\s+)?(?:spring|summer|autumn|fall|winter)(?:\s+of)?
        | (?:the\s+)?(?:start|beginning|middle|end|month|course) \s+of
        | (?:the\s+)?(?:first|second|third|last)\s+(?:week(?:end)?|half|days?) \s+of )
    )?
    (?: \s* \b (?P<first_day> \d\d? ) (?:st|nd|rd|th)? \s* (?:to|and|[-–]) )?
    \s* \Z""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_LEAD_IN = 60
_RANGE_JOINT = re.compile(r"\s*(?:to|until|till|through|and|or|[-–—])\s*(?:the\s+end\s+of\s+)?", re.IGNORECASE)
_ONWARDS = re.compile(
    r",?\s+(?:onwards?|forwards?|on(?=\W*$)|(?:or|and)\s+(?:later|after|since)"
    r"|(?:up\s+)?(?:to|until|till|and)\s+(?:now|date))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Period:
    named: Span
    preferred: tuple[Span, ...]
    """The first is preferred most. Any others are further readings of the same words."""
    start: int
    stop: int
    """Where its words stand in the query."""


def period_in(query: str, now: datetime, zone: tzinfo) -> Period | None:
    """Returns the first period that the query names. A date in the future is a subject, and no period."""
    if not _MAY_NAME_DATES.search(query):
        return None
    today = now.astimezone(zone).date()
    found = list(mentions(query, today))
    for mention, following in zip(found, [*found[1:], None], strict=False):
        lead_in = _LEAD_IN.search(query, max(0, mention.start - _LONGEST_LEAD_IN), mention.start)
        assert lead_in, "Every part of the pattern is optional."
        joined = following if following and _RANGE_JOINT.fullmatch(query, mention.stop, following.start) else None
        is_plain = not mention.needs_preposition or (joined and not joined.needs_preposition)
        if (is_plain or _marks_a_date(lead_in, query[mention.start : mention.stop])) and mention.days.first <= today:
            return _period(query, lead_in, mention, joined, zone)
    return None


def _marks_a_date(lead_in: re.Match[str], written: str) -> bool:
    """Tells a date ("in April") from a person ("about April", "from Jan") or a port ("on 2022")."""
    preposition = lead_in[0].strip().lower()
    unclear = {"on", "at", "about", "over"} if written.isdigit() else {"on", "at", "about", "of", "for"}
    return bool(preposition) and preposition not in unclear and not (preposition == "from" and len(written) == 3)


def _period(query: str, lead_in: re.Match[str], mention: Mention, joined: Mention | None, zone: tzinfo) -> Period:
    def span(first: date | None, end: date | None) -> Span:
        return Span(*(datetime.combine(day, time(), zone) if day else None for day in (first, end)))

    days, stop = mention.days, mention.stop
    start = lead_in.end() - len(lead_in[0].lstrip())
    if joined:
        days, stop = _range(days, joined.days), joined.stop
    elif lead_in["first_day"] and 0 < int(lead_in["first_day"]) < days.first.day:
        days = days._replace(first=days.first.replace(day=int(lead_in["first_day"])))
    part = (lead_in["part"] or "").lower()
    if onwards := _ONWARDS.match(query, stop):
        named, stop = span(days.first, None), onwards.end()
    elif joined or lead_in["first_day"]:
        named = span(days.first, days.end)
    elif lead_in["step"]:
        step = timedelta(days={"day": 1, "month": 31}.get(lead_in["step"].lower(), 7))
        is_before = lead_in["side"].lower() == "before"
        named = span(days.first - step, days.first) if is_before else span(days.end, days.end + step)
    elif lead_in["from"]:
        # "Notes from March" can mean in March, or from March on.
        named = span(days.first, None)
        return Period(named, (span(days.first, days.end), named), start, stop)
    elif lead_in["since"] or (lead_in["after"] and part and "end" not in part):
        named = span(days.first, None)
    elif lead_in["after"]:
        named = span(days.end, None)
    elif lead_in["before"] or lead_in["until"]:
        named = span(None, days.end if lead_in["until"] or "end" in part else days.first)
    else:
        named = span(days.first, days.end)
    years = range(1, EARLIER_YEARS + 1) if days.yearless and named.since and named.until else ()
    earlier = (span(months_later(days.first, -12 * n), months_later(days.end, -12 * n)) for n in years)
    return Period(named, (named, *earlier), start, stop)


def _range(one: Days, other: Days) -> Days:
    """Joins two mentions. One without a year takes the year that brings it nearest to the other, on its own side."""
    if one.yearless:
        first = months_later(one.first, 12 * (other.first.year - one.first.year))
        return Days(first if first < other.end else months_later(first, -12), other.end, other.yearless)
    if other.yearless:
        end = months_later(other.end, 12 * (one.first.year - other.first.year))
        return Days(one.first, end if end > one.first else months_later(end, 12))
    return Days(min(one.first, other.first), max(one.end, other.end))
