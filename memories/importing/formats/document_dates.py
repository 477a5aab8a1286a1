"""Finds a document's date outside its front matter: in a `Date:` line, its name or its folders."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from memories.importing.dates import DateReader
from memories.importing.rows import BadValue, DateSource

_TOP_LINES = 20
# The furthest that any time zone is ahead of UTC. A later date in a name is a plan.
_AHEAD = timedelta(hours=14)
_YEAR = r"(?<!\d)((?:19|20)\d\d)"
_MONTHS = "|".join([*calendar.month_name[1:], "Sept", *calendar.month_abbr[1:]])
_DATE_LINE = re.compile(
    r"^[\s>*_#|-]{0,10}(?:date|created|date created|created (?:on|at|time|date)|published|decision date)"
    r"[*_ ]{0,20}(?:[:|]++|\n)[\s*_]*+(.+)",
    re.IGNORECASE | re.MULTILINE,
)
# Only hyphens allow single digits, since 2024.1.2 is a version.
_YEAR_FIRST = re.compile(rf"{_YEAR}(?:-(\d\d?)-(\d\d?)|([_. ]?)(\d\d)\4(\d\d)(?:\d{{4}}|\d{{6}})?)(?!\d)")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_AS_WRITTEN = re.compile(
    rf"(?<!\d)\d\d?([-./])\d\d?\1(?:19|20)\d\d(?!\d)|\d{{4}}年\d\d?月\d\d?日"
    rf"|(?<![a-z\d])(?:{_DAY}[ -](?:{_MONTHS})|(?:{_MONTHS})\.?[ -]{_DAY}),?[ -]\d{{4}}(?!\d)",
    re.IGNORECASE,
)
# 2024/03/12, 2024/03-March/12, 2024/2024-03/12, 2024-03/12, 2024/March/12 and 2024/03-12.
_IN_FOLDERS = re.compile(
    rf"{_YEAR}[-/](\d\d?|{_MONTHS})(?:[-_ .]{{1,3}}(?:{_MONTHS}))?[-/](\d\d?)(?:st|nd|rd|th)?(?![^\W_])", re.IGNORECASE
)


def find_date(prose: str, folder: str, name: str, dates: DateReader) -> tuple[datetime, DateSource] | None:
    """Return the first date that is not in the future, and where it was found."""
    for spelling, source in _candidates(prose, folder, name):
        with suppress(BadValue):  # It only looked like a date.
            if (moment := dates.read_past(spelling)) and moment <= dates.now + _AHEAD:
                return moment, source
    return None


def _candidates(prose: str, folder: str, name: str) -> Iterator[tuple[str, DateSource]]:
    top = "\n".join([line[:200] for line in prose[:4000].splitlines() if line.strip()][:_TOP_LINES])
    for line in _DATE_LINE.finditer(top):
        yield from ((spelling, "its Date line") for spelling in (line[1].strip(" *_|[]."), *_dates_in(line[1])))
    yield from ((spelling, "its name") for spelling in _dates_in(name))
    if folder and not any(_dates_in(name)):
        for year, month, day in reversed(_IN_FOLDERS.findall(f"{folder}/{name}")):
            yield f"{year}-{month:0>2}-{day:0>2}", "its folders"
    for part in reversed(folder.split("/")):
        yield from ((spelling, "its folders") for spelling in _dates_in(part))


def _dates_in(text: str) -> Iterator[str]:
    for found in _YEAR_FIRST.finditer(text):
        yield f"{found[1]}-{found[2] or found[5]:0>2}-{found[3] or found[6]:0>2}"
    yield from (found[0] for found in _AS_WRITTEN.finditer(text.replace("_", " ")))
