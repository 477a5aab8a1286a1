"""What is written both in pieces and as one: phone numbers, abbreviations with dots, and emoji sequences."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import regex

from memories.index.english import COMMON_WORDS, stem
from memories.index.folding import unified

DIGITS = range(7, 20)
MOST_GROUPS = 10

# Most texts have none of these, and this is the quick way to tell.
_ANY = re.compile(r"[\d+](?:[^\w,:\n]{0,3}\d){6}|\.(?:(?<=\b\w\.)\w\b| \w\.)|\u200d|🏴|[\"״][א-ת]\b")
_JOINED = regex.compile(
    r"""
    (?<! [\p{Latin}\d] ) (?:
        \d{4}-\d\d-\d\d\b | \d\d?[./]\d\d?[./](?:19|20)\d\d\b                  # A date.
      | (?: \d{1,3}\.){2,3} \d{1,3} (?![\d.]\d) (?<!\.\d{3}\.\d{3})            # A version or an IP address.
      | (?P<number> \+? \(? \d++ (?: [\p{Zs}\p{Pd}()./]{1,3} \d++ )*+ )
    )
  | (?<! [\w.] ) (?P<letters> \p{L} (?: \.\p{L} )+ \b(?!\.\w) | \p{Lu} (?: \.\ \p{Lu} (?=\.) )+
                                | \p{Hebrew}++ ["״] \p{Hebrew}\b )
  | (?P<emoji> \p{ExtPict} (?: [\ufe0f\p{EMod}]* \u200d \p{ExtPict} ){1,6} | 🏴 [\U000e0020-\U000e007f]{2,8} )
    """,
    regex.VERBOSE,
)
_GROUP = re.compile(r"\d+")


class Joined(NamedTuple):
    start: int
    end: int
    terms: tuple[str, ...]
    """What it is as one. The first is all of it."""
    pieces_differ: bool = False
    """Whether the same pieces, apart, are something else."""


def joined_in(text: str) -> Iterator[Joined]:
    for found in _JOINED.finditer(text) if _ANY.search(text) else ():
        if found["number"] and (terms := _numbers(unified(found[0]))):
            yield Joined(*found.span(), terms)
        elif found["letters"] and (word := unified("".join(filter(str.isalpha, found[0])))) not in COMMON_WORDS:
            yield Joined(*found.span(), (stem(word[:32]),))
        elif found["emoji"]:
            yield Joined(*found.span(), (regex.sub(r"[\ufe0f\p{EMod}]", "", found[0]),), pieces_differ=True)


def runs_of_groups(number: str) -> list[str]:
    """Returns the shorter numbers in one. It may be given without its area code, or stand beside another number."""
    groups = _GROUP.findall(unified(number))
    edges = range(len(groups) + 1) if len(groups) <= MOST_GROUPS else ()
    return [run for start, end in combinations(edges, 2) if len(run := "".join(groups[start:end])) in DIGITS]


def _numbers(written: str) -> tuple[str, ...]:
    groups = _GROUP.findall(written.replace("(0)", ""))
    digits = "".join(groups)
    if len(digits) not in DIGITS:
        return tuple(runs_of_groups(written))
    if (len(groups) == 2 and "." in written) or (written.isdecimal() and not written.startswith("00")):
        return ()
    if not written.startswith(("+", "00")) or digits.startswith("000"):
        return (digits,)
    # At home it is dialled without the country code, which has one to three digits, and often with a 0.
    abroad = digits.removeprefix("00")
    code = groups[0].removeprefix("00")
    at_home = [abroad[size:] for size in ([len(code)] if 1 <= len(code) <= 3 else (1, 2, 3))]
    others = (zero + number for number in at_home if len(number) in DIGITS for zero in ("", "0"))
    return (abroad, f"00{abroad}", *others)
