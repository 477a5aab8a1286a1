"""The differences that an embedding barely sees: a number, a negation, the order of words."""

import re
from collections import Counter
from collections.abc import Iterable

from django.utils.functional import cached_property

from memories.core.sentences import words
from memories.index.english import stem
from memories.models.review import Reason


def _spellings(groups: str) -> dict[str, str]:
    """Maps each word of each comma-separated group to the first of its group."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


_NUMBERS = _spellings(
    """0 zero, 1 one once single, 2 two twice double, 3 three thrice triple, 4 four, 5 five, 6 six, 7 seven, 8 eight,
    9 nine, 10 ten, 11 eleven, 12 twelve dozen, 13 thirteen, 14 fourteen, 15 fifteen, 16 sixteen, 17 seventeen,
    18 eighteen, 19 nineteen, 20 twenty, 30 thirty, 40 forty, 50 fifty, 60 sixty, 70 seventy, 80 eighty, 90 ninety,
    100 hundred, 1000 thousand, million, billion, trillion, half, quarter, 1st first, 2nd second, 3rd third,
    4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth, hourly, daily nightly, weekly,
    monthly, quarterly, yearly annually, noon, midnight, monday mondays, tuesday tuesdays, wednesday wednesdays,
    thursday thursdays, friday fridays, saturday saturdays, sunday sundays, january, february, march, april, june,
    july, august, september, october, november, december, $, €, £, ¥, <, >"""
)
_UNITS = _spellings(
    """ns nanosecond nanoseconds, µs microsecond microseconds, ms millisecond milliseconds, s sec secs second seconds,
    min mins minute minutes, h hr hrs hour hours, d day days, week weeks, month months, year years, am a.m, pm p.m,
    b byte bytes, bit bits, kb kilobyte kilobytes, mb megabyte megabytes, gb gigabyte gigabytes, tb terabyte terabytes,
    kib, mib, gib, tib, kbps, mbps, gbps, hz, khz, mhz, ghz, % percent, k, m meter meters metre metres, cm, mm,
    km kilometers kilometres, mile miles, g gram grams, mg, kg kilograms, lb lbs pound pounds, ml, l litres liters,
    usd dollar dollars, eur euro euros, gbp, cent cents, px, em, rem"""
)
_NEGATIONS = _spellings(
    """not no never none nobody nothing nowhere neither nor without cannot non except unless hardly rarely seldom
    avoid avoids dont doesnt didnt cant wont isnt arent shouldnt ≠ !="""
)
_OPPOSITES = [
    (frozenset(map(stem, one.split())), frozenset(map(stem, other.split())))
    for one, _, other in (
        pair.partition("/")
        for pair in """on / off, true yes / false, enable / disable, include / exclude, increase / decrease,
        allow permit accept approve / deny denied forbid forbidden prohibit block ban reject refuse,
        require mandatory / optional, always / sometimes, pass succeed / fail, before / after, up / down,
        public / private, minimum least min / maximum most max, love like / hate,
        open / closed, free / paid""".split(",")  # noqa: SIM905
    )
]
_NEGATING_PREFIX = re.compile(r"(?:un|dis|non-?|in|im|ir|il|de|a(?=sync))(\w{3,})")
_NUMBER_WITH_UNIT = re.compile(r"([-+]?\d[\d.,:]*)-?([a-zµ]+)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_FILLER = frozenset(
    "a an the do does did is are was were be been can will should must may to of any always please".split()  # noqa: SIM905
)


class Statement:
    """A text taken apart into its numbers, its negations and the rest."""

    def __init__(self, text: str) -> None:
        self.numbers: list[str] = []
        self.rest: list[str] = []
        self.negated: list[int] = []
        """For each negation, how many of the other words come before it."""
        after_number = False
        for word in _split_numbers(words(text)):
            if after_number and word in _UNITS:
                self.numbers.append(_UNITS[word])
                after_number = False
            elif after_number := word in _NUMBERS or any(map(str.isdigit, word)):
                self.numbers.append(_NUMBERS.get(word) or _THOUSANDS.sub("", word))
            elif word in _NEGATIONS or word.endswith("n't"):
                self.negated.append(len(self.rest))
            elif word not in _FILLER:
                self.rest.append(stem(word))

    @cached_property
    def bag(self) -> Counter[str]:
        return Counter(self.rest)


def difference(one: Statement, other: Statement) -> Reason | None:
    """Returns how two similar statements contradict each other, if they do."""
    if Counter(one.numbers) != Counter(other.numbers):
        return Reason.NUMBER
    if len(one.negated) != len(other.negated) or _opposed(one, other) or _opposed(other, one):
        return Reason.NEGATION
    if one.rest == other.rest and one.negated != other.negated:
        return Reason.NEGATION
    if one.numbers != other.numbers or (one.rest != other.rest and _reordered(one, other)):
        return Reason.ORDER
    return None


def otherwise_the_same(one: Statement, other: Statement) -> bool:
    """Whether numbers, negations, opposites and order are all that sets them apart."""
    changed = max((one.bag - other.bag).total(), (other.bag - one.bag).total())
    if changed > 1 or len(one.rest) <= changed:
        return False
    return changed == 0 or _opposed(one, other) or _opposed(other, one)


def are_opposites(words: Iterable[str], others: Iterable[str]) -> bool:
    """Whether one of these English words is listed before its opposite among the others."""
    return _has_opposite(set(map(stem, words)), set(map(stem, others)))


def unit_of(symbol: str) -> str | None:
    return _UNITS.get(symbol.lower())


def _has_opposite(stems: set[str], others: set[str]) -> bool:
    return any(stems & these and others & those for these, those in _OPPOSITES)


def _split_numbers(found: list[str]) -> list[str]:
    """Splits words such as "30s", "two-week" and "twenty-one"."""
    split: list[str] = []
    for word in found:
        if (joined := _NUMBER_WITH_UNIT.fullmatch(word)) and joined[2] in _UNITS:
            split += joined.groups()
        else:
            split += word.split("-") if word.partition("-")[0] in _NUMBERS else [word]
    return split


def _opposed(one: Statement, other: Statement) -> bool:
    only_here, only_there = set(one.bag - other.bag), set(other.bag - one.bag)
    if _has_opposite(only_here, only_there):
        return True
    unprefixed = {found[1] for word in only_here if (found := _NEGATING_PREFIX.fullmatch(word))}
    # The stemmer keeps the last letter of "safe", and drops that of "unsafe".
    return any(word in unprefixed or word.removesuffix("e") in unprefixed for word in only_there)


def _reordered(one: Statement, other: Statement) -> bool:
    """Whether nearly the same words come in another order. With more changed, it is likely a paraphrase."""
    shared = one.bag & other.bag
    if shared.total() < 0.8 * max(len(one.rest), len(other.rest)):
        return False
    steady = {word for word in shared if one.bag[word] == other.bag[word]}
    return [word for word in one.rest if word in steady] != [word for word in other.rest if word in steady]
