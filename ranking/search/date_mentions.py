"""Finding one stretch of the calendar in English text: "March 2024", "last week", "three days ago"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTHS = {name: n for n, month in enumerate(_MONTH_NAMES, 1) for name in (month, month[:3])} | {"sept": 9}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBER_NAMES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_COUNTS = {name: count for count, name in enumerate(_NUMBER_NAMES.split(), 1)}
_COUNTS |= {"eighteen": 18, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_COUNTS |= {"a": 1, "couple": 2, "few": 3, "several": 4}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:(?:,\s*|\s+|-)(?:of\s+|in\s+)?(?:{_YEAR}|'(?P<short_year>\d\d)|(?P<which_year>this|last)\s+year))?"
_UNIT = r"(?P<unit>day|week|fortnight|month|quarter|year)"
_COUNT = rf"(?:a\s+)?(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)})(?:\s+of)?"


class Days(NamedTuple):
    first: date
    end: date
    """The day after the last."""
    yearless: bool = False
    """No year was named, so this is the most recent such stretch."""


class Mention(NamedTuple):
    start: int
    stop: int
    days: Days
    needs_preposition: bool
    """On its own it is more likely a word, a name or a number, as "may", "April" and "2000" are."""


_Reader = Callable[[re.Match[str], date], Days]
_FORMS: list[tuple[re.Pattern[str], _Reader, bool]] = []


def mentions(text: str, today: date) -> Iterator[Mention]:
    """Yields each mention from left to right. Where several overlap, the longest counts."""
    found = []
    for pattern, read, needs_preposition in _FORMS:
        for match in pattern.finditer(text):
            # There is no 30 February, and no date 9,999 years ago.
            with suppress(ValueError, OverflowError):
                found.append(Mention(*match.span(), read(match, today), needs_preposition))
    position = 0
    for mention in sorted(found, key=lambda each: (each.start, -each.stop, each.needs_preposition)):
        if mention.start >= position:
            yield mention
            position = mention.stop


def months_later(day: date, months: int) -> date:
    """Moves a day by whole months. A day that the new month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = date(year + month // 11, (month + 1) % 12 + 1, 1) - timedelta(days=1)
    return last.replace(day=min(day.day, last.day))


def _form(pattern: str, *, needs_preposition: bool = False) -> Callable[[_Reader], _Reader]:
    # Never inside an identifier, a version or a path.
    bounded = re.compile(rf"(?u:(?<![\w./#:@-]))(?:{pattern})(?:['’]s)?(?![\w%]|[./:-]\w)", re.IGNORECASE | re.ASCII)

    def register(read: _Reader) -> _Reader:
        _FORMS.append((bounded, read, needs_preposition))
        return read

    return register


def _part(match: re.Match[str], name: str) -> str:
    return (match.groupdict().get(name) or "").lower()


def _later(day: date, unit: str, count: int) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(days=count * _DAYS_IN[unit])
    return months_later(day, count * _MONTHS_IN[unit])


def _around(day: date, unit: str) -> Days:
    """Returns the calendar day, week (from Monday), month, quarter or year that holds the day."""
    if unit in _MONTHS_IN:
        first = day.replace(day=1, month=day.month - (day.month - 1) % _MONTHS_IN[unit])
    else:
        first = day - timedelta(days=0 if unit == "day" else day.weekday())
    return Days(first, _later(first, unit, 1))


def _in_year(match: re.Match[str], today: date, month: int, day: int, unit: str) -> Days:
    """Places a month and day in the year that the match names, or else in the last year that they have begun in."""
    relative = {"this": today.year, "last": today.year - 1}.get(_part(match, "which_year"))
    short_year = _part(match, "short_year")
    if year := int(_part(match, "year") or (short_year and f"20{short_year}") or relative or 0):
        return _around(date(year, month, day), unit)
    return _around(date(today.year - ((month, day) > (today.month, today.day)), month, day), unit)._replace(
        yearless=True
    )


@_form(rf"{_YEAR}(?P<mark>[-/])(?P<month>0[1-9]|1[0-2])(?:(?P=mark)(?P<day>[0-3]\d))?")
@_form(rf"(?P<month>0[1-9]|1[0-2])/{_YEAR}")
@_form(rf"(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/{_YEAR}")
@_form(rf"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}")
@_form(rf"(?:the\s+)?{_DAY}(?:\s+|-)(?:of\s+)?{_MONTH}{_OF_YEAR}")
@_form(rf"{_MONTH}\s+(?:the\s+)?{_DAY}{_OF_YEAR}")
@_form(rf"{_MONTH}{_OF_YEAR.removesuffix('?')}")
@_form(rf"(?P<month>{'|'.join(sorted({*_MONTH_NAMES} - {'march', 'april', 'may', 'june', 'august'}))})")
@_form(_MONTH, needs_preposition=True)
def _day_or_month(match: re.Match[str], today: date) -> Days:
    month, day = _part(match, "month"), _part(match, "day")
    return _in_year(match, today, _MONTHS.get(month) or int(month), int(day or 1), "day" if day else "month")


@_form(rf"(?P<which>last|this(?:\s+past)?)\s+(?P<month>{'|'.join(_MONTH_NAMES)})(?<!this may)")
def _last_such_month(match: re.Match[str], today: date) -> Days:
    month = _MONTHS[_part(match, "month")]
    is_over = month < today.month or _part(match, "which") == "this"
    return _around(date(today.year - (not is_over), month, 1), "month")


@_form(rf"(?P<unit>q)(?P<nth>[1-4]){_OF_YEAR}")
@_form(rf"(?P<unit>h)(?P<nth>[12]){_OF_YEAR.removesuffix('?')}")
@_form(rf"{_YEAR}[ -](?P<unit>[qh])(?P<nth>[1-4])")
@_form(rf"(?:the\s+)?(?P<nth>{'|'.join(_ORDINALS)})\s+(?P<unit>q)uarter{_OF_YEAR}")
@_form(rf"(?:the\s+)?(?P<nth>first|second)\s+(?P<unit>h)alf{_OF_YEAR.removesuffix('?')}")
def _quarter_or_half(match: re.Match[str], today: date) -> Days:
    unit, nth = "quarter" if _part(match, "unit") == "q" else "half", _part(match, "nth")
    return _in_year(match, today, ((_ORDINALS.get(nth) or int(nth)) - 1) * _MONTHS_IN[unit] + 1, 1, unit)


# Not an amount, as in "after 2000 ms" or "a limit of 2000 requests".
_AMOUNT_OF = r"ms|s|[kmgt]i?b|px|rpm|(?!was\b|has\b|is\b|changes\b|updates\b|notes\b|news\b|onwards\b)\w+s"


@_form(
    rf"(?:the\s+year\s+)?{_YEAR}(?!\s+(?:{_AMOUNT_OF})\b|\s+(?:to|and)\s+(?!(?:19|20)\d\d\b)\d)", needs_preposition=True
)
def _year(match: re.Match[str], today: date) -> Days:
    return _in_year(match, today, 1, 1, "year")


@_form(
    r"today|this\s+(?:morning|afternoon|evening)|(?P<back>(?:the\s+)?(?P<twice>day\s+before\s+)?yesterday|last\s+night)"
)
def _recent_day(match: re.Match[str], today: date) -> Days:
    return _around(today - timedelta(days=bool(match["back"]) + bool(match["twice"])), "day")


@_form(rf"(?P<which>last|this(?:\s+past)?)\s+(?P<weekday>{'|'.join(_WEEKDAYS)}|weekend)")
@_form(rf"(?:(?<=since )|(?<=until ))(?P<weekday>{'|'.join(_WEEKDAYS)})")
def _weekday(match: re.Match[str], today: date) -> Days:
    name, which = _part(match, "weekday"), _part(match, "which")
    back = today.weekday() - _WEEKDAYS.index("saturday" if name == "weekend" else name)
    first = today - timedelta(days=back if which == "this" else (back - 1) % 7 + 1)
    return Days(first, first + timedelta(days=2 if name == "weekend" else 1))


@_form(rf"(?:this|(?:the\s+)?current)\s+{_UNIT}(?:\s+so\s+far)?")
@_form(rf"{_UNIT}[ -]to[ -]date")
@_form(rf"the\s+(?:start|beginning)\s+of\s+the\s+{_UNIT}")
@_form(rf"(?P<back>last|(?:the\s+)?(?:previous|prior))\s+(?:calendar\s+)?{_UNIT}(?!\s+of\b)")
@_form(rf"the\s+{_UNIT}\s+before\s+(?:this\s+one|(?P<twice>last))(?P<back>)")
def _calendar_unit(match: re.Match[str], today: date) -> Days:
    unit = _part(match, "unit")
    back = (match.groupdict().get("back") is not None) + bool(_part(match, "twice"))
    return _around(_later(today, unit, -back), unit)


@_form(rf"(?:the\s+|these\s+)?(?:past|last|previous|preceding|recent)\s+{_COUNT}\s+{_UNIT}s?")
@_form(rf"(?:(?:the\s+|this\s+)?past|the\s+last)\s+{_UNIT}(?!\s+of\b)")
@_form(rf"(?:the\s+)?(?:past|last|recent)\s+{_UNIT}(?P<several>s)(?!\s+of\b)")
@_form(r"(?:the\s+)?(?:past|last)\s+(?P<hours>\d{1,4})\s*(?:hours|h)")
def _up_to_today(match: re.Match[str], today: date) -> Days:
    if hours := _part(match, "hours"):
        return Days(today - timedelta(days=-(-int(hours) // 24)), today + timedelta(days=1))
    count = _count(match) * (3 if _part(match, "several") else 1)
    return Days(_later(today, _part(match, "unit"), -count), today + timedelta(days=1))


@_form(rf"{_COUNT}\s+{_UNIT}s?\s+(?:ago|back)")
def _ago(match: re.Match[str], today: date) -> Days:
    unit = _part(match, "unit")
    return _around(_later(today, unit, -_count(match)), unit)


def _count(match: re.Match[str]) -> int:
    written = _part(match, "count") or "1"
    return _COUNTS.get(written) or int(written)
