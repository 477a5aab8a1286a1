"""Reads dates as files spell them. It never guesses which of two numbers is the day."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from dateutil import parser

from memories.importing.rows import BadValue
from orgs.errors import KoriumError

DateOrder = Literal["day-first", "month-first"]

_NUMBER = re.compile(r"\d+([.,]\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)[-_ ]?(\d\d)(\d\d)(\d\d)?(?:\d{3})?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./ -] ?(\d\d?)[./ -] ?(\d{4}|\d\d)(?![\d:])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# dateutil reads "GMT+2" as POSIX does, two hours behind; people and JavaScript mean ahead.
_ZONE_DECORATION = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\s*\([^()]*\)$")
_UNREADABLE = "The date cannot be read. Write it as 2024-03-28 or 2024-03-28T14:30:00+01:00."


class DateOrderNeeded(KoriumError):
    """The file has dates such as 03/04/2024, and nothing in it says which number is the day."""


class DateReader:
    """Reads one import's dates, and notes what they reveal about the order of day and month."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.order = order
        self.now = datetime.now(UTC)
        self.orders_seen: set[DateOrder] = set()
        self.first_ambiguous: str | None = None

    def read_past(self, value: Any) -> datetime | None:
        """Like `read`, but only a date that a memory can have."""
        moment = self.read(value)
        if moment and moment > self.now + timedelta(days=1):
            raise BadValue("The date is in the future.")
        if moment and moment.year < 1000:
            raise BadValue("The date is before the year 1000.")
        return moment

    def read(self, value: Any) -> datetime | None:
        """Return the moment in UTC, or None for an empty value. A date without a time is midnight UTC."""
        if value is None or value == "":
            return None
        if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
            raise BadValue(_UNREADABLE)
        text = unicodedata.normalize("NFKC", str(value)).strip()
        if not text:
            return None
        try:
            moment = self._parse(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except BadValue:
            raise
        except (ValueError, ArithmeticError, OSError):
            raise BadValue(_UNREADABLE) from None

    def _parse(self, text: str) -> datetime:
        if len(text) > 80:
            raise BadValue(_UNREADABLE)
        if compact := _COMPACT.fullmatch(text):
            with suppress(ValueError):  # No such day, so it is an epoch time.
                year, month, day, hour, minute, second = map(int, compact.groups("0"))
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
        text = _EAST_ASIAN.sub(lambda found: f"{found[1]}-{found[2]:0>2}-{found[3]:0>2} ", text).strip()
        if _NUMBER.fullmatch(text) and len(text) != len("20240328"):
            return _from_epoch(float(text.replace(",", ".")))
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _spelled_out(self._year_first(text))

    def _year_first(self, text: str) -> str:
        """Rewrite 28/03/2024 as 2024-03-28, as dateutil would swap day and month to make a date fit."""
        found = _DAY_AND_MONTH.search(text)
        if not found or _MONTH_NAME.search(text):
            return text
        first, second = int(found[1]), int(found[2])
        order = self.order or self._observe(first, second, found[0])
        day, month = (first, second) if order == "day-first" else (second, first)
        if month > 12:
            raise BadValue(f"The date {found[0]} has no month {month} when read {order.replace('-', ' ')}.")
        year = datetime.strptime(found[3], "%Y" if len(found[3]) == 4 else "%y").replace(tzinfo=UTC).year
        return f"{text[: found.start()]}{year:04}-{month:02}-{day:02}{text[found.end() :]}"

    def _observe(self, first: int, second: int, spelling: str) -> DateOrder:
        order: DateOrder = "month-first" if second > 12 else "day-first"
        if (first > 12) != (second > 12):
            self.orders_seen.add(order)
        elif first != second and first <= 12:
            self.first_ambiguous = self.first_ambiguous or spelling
        return order


def _from_epoch(number: float) -> datetime:
    if number < 1e8:
        raise BadValue("The date is a bare number, such as a spreadsheet's day count. Write it as 2024-03-28.")
    while number >= 1e11:  # Milliseconds or finer: as seconds this would be past the year 5000.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _spelled_out(text: str) -> datetime:
    """Parse with two different defaults, which reveals any part that dateutil filled in."""
    text = _ZONE_DECORATION.sub("", text)
    one, other = (
        parser.parse(text, default=datetime(year, month, month, tzinfo=UTC), tzinfos=_offset)
        for year, month in ((2000, 1), (2004, 3))
    )
    if one != other:
        raise BadValue("The date lacks a day, a month or a year. Write it as 2024-03-28.")
    return one


def _offset(name: str | None, seconds: int | None) -> int:
    if name and seconds is None:
        raise BadValue(f"The time zone {name} is not an offset. Write it as one, such as +01:00.")
    return seconds or 0
