"""How a language writes numbers, weekdays, months and units in words, from Unicode's CLDR."""

from collections.abc import Iterator

from babel import Locale
from babel.units import format_unit
from unicode_rbnf import RbnfEngine

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
DURATIONS = ("second", "minute", "hour", "day", "week", "month", "year")
DAY_PERIODS = ("morning", "noon", "afternoon", "evening", "night", "midnight")

_SPELT_NUMBERS = (*range(100), *range(100, 1000, 10), *range(1000, 10_001, 1000))
# Between them, these take each plural form of a unit.
_AMOUNTS = (1, 2, 5, 1.5)


def number_words(language: str) -> Iterator[tuple[str, str]]:
    """Yields cardinals and ordinals in each gender and case, with their digits."""
    if language not in RbnfEngine.get_supported_languages():
        return
    engine = RbnfEngine.for_language(language)
    rules = [name for name in engine.rulesets if name.startswith(("spellout-cardinal", "spellout-ordinal"))]
    for number in _SPELT_NUMBERS:
        for spelt in set(engine.format_number(number, ruleset_names=rules).text_by_ruleset.values()):
            yield spelt, str(number)


def time_words(language: str) -> Iterator[tuple[str, str]]:
    """Yields each name of a weekday, a month, a duration or a time of day, with the English one."""
    locale = Locale(language)
    for context in ("format", "stand-alone"):
        yield from ((name, WEEKDAYS[day]) for day, name in locale.days[context]["wide"].items())
        yield from ((name, MONTHS[month - 1]) for month, name in locale.months[context]["wide"].items())
    for unit in DURATIONS:
        for amount in _AMOUNTS:
            yield format_unit(amount, f"duration-{unit}", format="0", locale=locale).strip("0123456789"), unit
    for context in ("format", "stand-alone"):
        for period, name in locale.day_periods[context]["wide"].items():
            if period.rstrip("12") in DAY_PERIODS:
                yield name, period.rstrip("12")
