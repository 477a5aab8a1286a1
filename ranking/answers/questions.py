"""Reading a question: its parts, the words that name its subject, and the kind of answer that it wants."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass

from memories.index.english import COMMON_WORDS, stem
from memories.index.languages import ENGLISH
from memories.index.terms import query_terms

MOST_PARTS = 3

_QUESTION_WORD = r"(?:who|whom|whose|what|when|where|which|why|how)"
_AUXILIARY = r"(?:do|does|did|is|are|was|were|can|could|should|will|would|must|may|has|have)"
_OPENS_QUESTION = re.compile(rf"(?:{_QUESTION_WORD}|{_AUXILIARY})\b", re.IGNORECASE)
_NEXT_QUESTION = re.compile(
    rf"(?:[,;]? and(?: also)?|;) (?={_QUESTION_WORD}\b|{_AUXILIARY} (?:we|i|you|it|they|there|the|our)\b)"
    r"|(?<=\?) (?:(?:and|also),? )*",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"\b(?:it|its|they|them|their|he|she|his|her)\b|\b(?:that|this|there)\W*$", re.IGNORECASE)

# Matches the last of up to three words if it is a verb, or names the kind of answer, as in "which provider".
_OFTEN_REWORDED = re.compile(
    r"(?:\b(?:we|i|you|they|to|who|which|what)(?: not| still| ever)? \w+|\w\wed| (?:up|down|out|off))\W*$",
    re.IGNORECASE,
)

# Words that a question needs and its answer does not.
_FRAMING = frozenset(
    map(
        stem,
        """
        use get go make need want know tell say happen please remind explain describe mean call name kind sort
        much many long often old big far still ever currently exactly actually really usually must may might
        someone something anyone anything people way thing reason first
        """.split(),  # noqa: SIM905
    )
)

_NUMBER = r"""(?<![a-z])v?\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|
    twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|dozen|half|single|twice|once|
    both|several|few|free)\b"""
_UNIT = r"(?:ms|millisecond|second|sec|minute|min|hour|day|night|week|fortnight|month|quarter|year|decade)s?\b"
_LENGTH = rf"""(?:{_NUMBER}|\ban?\b) \S{{0,9}} [\ -]? (?:\w{{1,15}}\ )? {_UNIT}
    | \d\ ?(?:[smhd]|characters|chars|bytes|[kmc]m)\b
    | \b(?:until|since|forever|indefinitely|permanently|hours|days|weeks|months|years)\b"""
_TIME = rf"""\b\d|\b(?:{_UNIT}|\w+days?|january|february|march|april|may|june|july|august|september|october|
    november|december|spring|summer|autumn|winter|morning|afternoon|evening|tonight|tomorrow|noon|midnight|weekend|
    hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually|ago|when|whenever|after|before|once|if|only|every|
    each|never|always|during|until|as\ soon\ as)\b"""
_FIGURE = r"(?<![\w.-])(?!(?:19|20)\d\d\b|0\d|\d+(?:st|nd|rd|th)\b)\d"  # not a year, an id or a day of the month
_HOW_MANY = re.compile(r"\bhow many (\w+(?: \w+)?)", re.IGNORECASE)
_ASKS_A_NUMBER = re.compile(r"\bhow (?:many|much)\b", re.IGNORECASE)
# By how a question asks, what a sentence must hold to answer it. The first that matches counts.
_WANTED = [
    (re.compile(asks, re.IGNORECASE), re.compile(holds, re.IGNORECASE | re.VERBOSE))
    for asks, holds in (
        (r"\bhow long\b", _LENGTH),
        (r"\bhow much\b|\b(?:which|what) (?:\S+ )?(?:version|port)\b", _NUMBER),
        (r"^when\b|\bhow often\b|\b(?:which|what) (?:time|day|date|month|year)\b", _TIME),
    )
]


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    written: str
    terms: Mapping[str, float]
    """As the word index reads it. Empty for a word that only frames the question."""
    is_name: bool = False
    often_reworded: bool = False

    def is_in(self, terms: Container[str]) -> bool:
        """An identifier also counts if it is there in parts, and a run of Chinese or Japanese if a third of it is."""
        held = [weight for term, weight in self.terms.items() if term in terms]
        # One part is not enough: "PostgreSQL" shares one with "MySQL".
        return (1.0 in held or len(held) > 1) and sum(held) >= sum(self.terms.values()) / 3


@dataclass(frozen=True, slots=True)
class Question:
    words: tuple[Word, ...]
    wanted: re.Pattern[str] | None
    """What an answer must hold, such as a number. None if it may be anything."""
    asks: frozenset[str]
    """How it asks, in the glossary's senses: `how_many`, `when`, `why`, and `did` for the past."""
    language: str = ENGLISH

    @classmethod
    def read(cls, text: str) -> "Question":
        written = text.split()
        framing = [_only_frames(word) for word in written]
        words = [
            Word(
                written=word,
                terms={} if framing[place] and not all(framing) else query_terms(word),
                is_name=place > 0 and not text.isupper() and word != word.lower(),
                often_reworded=bool(_OFTEN_REWORDED.search(" ".join(written[max(0, place - 2) : place + 1]))),
            )
            for place, word in enumerate(written)
        ]
        wanted, opening = _wanted_by(text), [word.lower() for word in written[:2]]
        asks = {
            "how_many": bool(_ASKS_A_NUMBER.search(text)),
            "when": wanted is not None,
            "did": opening in (["when", "did"], ["when", "was"], ["when", "were"]),
            "why": opening[:1] == ["why"],
        }
        return cls(tuple(words), wanted, frozenset(sense for sense, holds in asks.items() if holds))

    @property
    def subject(self) -> list[Word]:
        return [word for word in self.words if word.terms]

    def without(self, left_out: Container[Word]) -> str:
        return " ".join(word.written for word in self.words if word not in left_out)


def _wanted_by(question: str) -> re.Pattern[str] | None:
    if counted := _HOW_MANY.search(question):
        # "One" and "three" are everywhere, so a number in words must stand before what is counted.
        things = "|".join(stem(word.lower())[:4] for word in counted[1].split() if word.lower() not in COMMON_WORDS)
        return re.compile(rf"{_FIGURE}|(?:{_NUMBER})(?:\W+\w+){{0,2}}\W+(?:{things})", re.IGNORECASE | re.VERBOSE)
    return next((holds for asks, holds in _WANTED if asks.search(question)), None)


def _only_frames(written: str) -> bool:
    word = re.sub(r"['’](?:s|re|d|ll|ve)$", "", written.strip('?!.,;:"“”()')).replace("’", "'")
    return not (len(word) > 1 and word.isupper()) and (word.lower() in COMMON_WORDS or stem(word.lower()) in _FRAMING)


def parts_of(query: str) -> list[str]:
    """Splits "When is the release, and who runs it?" into two questions that each name their subject."""
    first, *others = _NEXT_QUESTION.split(" ".join(query.split()))
    if not others or len(others) >= MOST_PARTS or not all(map(_OPENS_QUESTION.match, [first, *others])):
        return [query]
    if len(first.split()) == 1:  # "When and where is the party?"
        return [f"{first} {others[0].partition(' ')[2]}", *others]
    subject = " ".join(word.written.strip("?,") for word in Question.read(first).subject)
    later = [f"{part} {subject}" if _REFERS_BACK.search(part) or len(part.split()) == 1 else part for part in others]
    return [f"{part.replace('?', '')}?" for part in [first, *later]]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”“» )").endswith(("?", "？", "؟"))
