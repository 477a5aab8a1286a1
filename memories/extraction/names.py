"""Rules that find the entities in a text, from its names and identifiers."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

import regex

from memories.index.english import COMMON_WORDS
from memories.index.languages import is_small, language_of
from memories.models.extraction import EntityKind

MAX_NAMES = 8
MAX_NAME_CHARACTERS = 100
# A long document gets one more name for each of these.
CHARACTERS_A_NAME = 2000

_ROLES = {"user", "assistant", "agent", "system", "human", "ai", "bot", "tool", "unknown", "you", "me"}
# Capitals that stress a word, or that name a format or notion which most technical texts use.
_GENERIC = regex.compile(
    r"yes|no|ok|note|todo|tbd|fixme|wip|must|should|shall|may|required|optional|recommended|warning|important|faq"
    r"|readme|api|cli|ui|ux|url|uri|id|json|yaml|xml|html|https?|pr|os|cpu|true|false|none|null"
)
# Markup whose capitals and identifiers say nothing about the subject.
_NOT_PROSE = regex.compile(
    r"""^[ \t]*(?P<fence>```|~~~) (?s:.*?) (?:(?P=fence)|\Z)
    | <!-- (?s:.*?) (?:-->|\Z)
    | ^\#{1,6}[ ].* | ^.+\n(?:={3,}|-{3,})[ ]*$                 # a heading
    | ^\|.*\n\|[ :|-]+$                                        # a table's header
    | ^[ \t]*(?:[-*+]|\d+\.)[ ]\[[^]\n]{1,200}\]\(\#.*           # a line of a table of contents
    | ^[ \t]*(?:[-*+][ ])?[*_]{2}[^*\n]{1,40}(?::[*_]{2}|[*_]{2}:|[*_]{2}[ ]*$)  # a bold label
    | ^(?:[-*+][ ])?\p{Lu}\p{L}+(?:[ ]\p{Lu}\p{L}+){1,2}:         # a label, such as "Start Date:"
    | ^\[[^]\n]{1,200}\]:.* | (?<=\])\([^)\s]{1,500}\) | https?://\S+
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_LOWER_CASE_WORD = regex.compile(r"(?<![\w./`-])\p{Ll}{2,40}(?![\w/`-]|\.\w)")
_CALENDAR = regex.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august"
    r"|(?:septem|octo|novem|decem)ber"
)
_WORD = r"\p{Lu}[\p{L}\p{N}]{1,40}+(?:\.(?:\p{Lu}{2,4}|js|io)\b)?+(?!-\d)"
_NAME = regex.compile(
    # A plain word in backticks is a keyword or a variable, and no name.
    r"`(?!\p{L}\p{Ll}*`)(?P<identifier>(?=[\d./:_-]*\p{L})[\w./:-]{3,60})`|`[^`\n]{1,200}`"
    r"|(?<![\w./-])(?P<identifier>\p{Lu}{2,10}-\d{1,8}|\p{Ll}{1,20}(?:-\p{Ll}{1,20}){0,3}-(?:service|api|db|worker)"
    r"|\p{Ll}{1,20}(?:\p{Lu}\p{Ll}{1,20}){1,5}|\p{Ll}{2,20}(?:_[\p{Ll}\d]{1,20}){1,5})\b"
    rf"|(?<![\w./-])(?P<name>{_WORD}(?: {_WORD}){{0,2}})\b"
)
_SENTENCE_START = regex.compile(r"""(?:^|[.!?:\n*"“(\[|>+_–—-]|\d\))\s*$""")
# By kind: what may stand just before a name, and just after it.
_CLUES = {
    EntityKind.PLACE: (r"\b(?:(?:lives?|lived|based|office|hosted|host|meet) in|(?:moved|flew|trip) to)", None),
    EntityKind.PROJECT: (r"\b(?:project|repo|repository)", r"project|repo|repository|team"),
    EntityKind.SERVICE: (r"\b(?:runs? on|hosted on|deploy(?:ed|s)? to)", r"service|server|api|database|cluster|queue"),
    EntityKind.PERSON: (r"\b(?:ask|asked|told|thanks,?)", r"said|says|asked|prefers|likes|wants|thinks|owns|lives"),
}
_BEFORE = {kind: regex.compile(rf"(?i)(?:{before}) $") for kind, (before, _) in _CLUES.items()}
_AFTER = {kind: regex.compile(rf"(?i) (?:{after})\b") for kind, (_, after) in _CLUES.items() if after}


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    kind: EntityKind


def key_of(name: str) -> str:
    """Folds a name's case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def names_of(text: str, speaker: str | None, tags: list[str]) -> list[Name]:
    """Returns the speaker, the names that the text uses most, and the tags."""
    prose = _NOT_PROSE.sub("\n", text)
    found = _in_the_singular(list(_names_in(prose)))
    uses = Counter(key_of(name.text) for name in found)
    # A word that the text also writes in lower case is an ordinary one.
    in_lower_case = Counter(_LOWER_CASE_WORD.findall(prose))
    first = {key_of(name.text): name for name in reversed(found)}
    names = [
        first[key] for key, count in uses.most_common() if count > in_lower_case[key] and not _GENERIC.fullmatch(key)
    ]
    speakers = [Name(speaker, EntityKind.PERSON)] if speaker and key_of(speaker) not in _ROLES else []
    limit = MAX_NAMES + len(text) // CHARACTERS_A_NAME
    return [*speakers, *names[:limit], *(Name(tag, EntityKind.TOPIC) for tag in tags)]


def _in_the_singular(names: list[Name]) -> list[Name]:
    """Drops the plural's "s" from an acronym, and from a name that the text also uses without it."""
    written = {name.text for name in names}
    singulars = (Name(name.text.removesuffix("s"), name.kind) for name in names)
    return [
        one if one.text in written or one.text.isupper() else name for name, one in zip(names, singulars, strict=True)
    ]


def _names_in(text: str) -> Iterator[Name]:
    language = language_of(text)
    for found in _NAME.finditer(text):
        if not (found["identifier"] or found["name"]):
            continue
        before = text[max(0, found.start() - 20) : found.start()]
        kind = _kind(before, text[found.end() : found.end() + 20])
        if identifier := found["identifier"]:
            yield Name(
                identifier, kind or (EntityKind.SERVICE if regex.search(r"-\D+$", identifier) else EntityKind.TOPIC)
            )
            continue
        words = found["name"].split()
        # A sentence's first word counts only if it has a second capital, or if a clue marks it as a name.
        if (
            _SENTENCE_START.search(before)
            and words[0].istitle()
            and not (kind == EntityKind.PERSON or words[0] == "Project")
        ):
            words = words[1:]
        words = [word for word in words if word.lower() not in COMMON_WORDS]
        if len(words) == 1 and words[0].istitle() and is_small(words[0], language):
            continue
        # After another capital, a day or a month is part of the name, as in "Black Friday".
        words = list(dropwhile(lambda word: _CALENDAR.fullmatch(word.lower()), words))
        if words[:1] == ["Project"]:
            words, kind = words[1:], EntityKind.PROJECT
        elif len(words) > 1:
            kind = kind or _kind("", f" {words[-1]}")
        if words:
            yield Name(" ".join(words), kind or EntityKind.TOPIC)


def _kind(before: str, after: str) -> EntityKind | None:
    return next(
        (kind for kind in _CLUES if _BEFORE[kind].search(before) or (kind in _AFTER and _AFTER[kind].match(after))),
        None,
    )
