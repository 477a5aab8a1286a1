"""Statements that something changed, and the old values that they name. The phrasings are English."""

import re
from dataclasses import dataclass

from memories.core.sentences import sentences, topic_words
from memories.index.english import stem
from memories.index.folding import fold

# A note announces a change at its start, and the patterns are not linear in the text's length.
READ_CHARACTERS = 1000

_VERBS = """mov|relocat|switch|chang|migrat|upgrad|downgrad|updat|renam|bump|rais|lower|increas|decreas|reduc|extend|
    shorten|shift|transition|transferr?|convert|port|reschedul|postpon|push|promot|grew|grown|rose|fell|dropp|cut|
    went|gone|hand|reassign|revert|roll|swapp?|brought|doubl|halv|jump|emigrat|revis|correct"""
_CHANGED = rf"(?:{_VERBS})(?:e|es|ed|s|ing)?"
_ENDED = r"""stopped|quit|ceased|dropped|abandoned|ditched|retired|discontinued|deprecated|decommissioned|cancell?ed|
    removed|sold|left|revoked|scrapped|dumped|sunset|outgrew|banned|ended|resigned(?:\ from)?|gave\ up|given\ up|
    (?:got|gotten)\ rid\ of|phased\ out|shut\ down|turned\ off|broke\ up\ with|stepped\ down(?:\ as|\ from)?"""
_BE = r"(?:is|are|was|were|(?:has|have)\ been|got)(?:\ now|\ being)?"
_BOUNDARY = r"""[,;:()](?!\w)|\ [-–—]\ |[.!?]?$|\ (?:and|but|because|since|so|as|for|when|after|before|while|which|that|
    now|last|this|today|yesterday|due|if|until|anymore)\b"""
_OLD = rf"(?P<old>.{{1,80}}?)(?={_BOUNDARY})"
_SUBJECT = r"(?:^|[,;:]\ )(?P<old>[^,;:]{1,60}?)"
_NAMING = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"\b{_CHANGED}\b.{{0,60}}?\bfrom\ (?P<old>.{{1,60}}?)\ (?:(?:over|back|up|down)\ )?(?:to|into|onto)\ ",
        r"\b\w+ed\ (?:over\ )?from\ (?P<old>.{1,60}?)\ to\ ",
        rf"\b(?:{_CHANGED}\b.{{0,60}}?\bto|now)\ .{{1,60}}?\bfrom\ {_OLD}",
        rf"\b{_CHANGED}\ (?:\S+\ ){{0,2}}?(?:away\ from|off(?:\ of)?|out\ of|on\ from|over\ from)\ "
        rf"(?P<old>.{{1,60}}?)(?=\ to\ |{_BOUNDARY})",
        rf"\b(?:no\ longer|instead\ of|rather\ than|in\ place\ of|in\ lieu\ of|(?<!is\ )(?<!be\ )(?<!are\ )used\ to|"
        rf"formerly|previously|(?:up|down)\ from)\ {_OLD}",
        r"(?:\bnot|n't|\bno|\bnever)\ (?P<old>.{1,60}?)\ any\ ?(?:more|longer)\b",
        rf"{_SUBJECT}\ {_BE}\ (?:no\ longer|no\ more|replaced|superseded|renamed|succeeded|obsolete|gone|{_ENDED})\b",
        r"\b(?:replac(?:e|ed|ing)|swap(?:ped)?(?:\ out)?|traded|exchanged|renamed?)\ (?!by\ |with\ |to\ )"
        r"(?P<old>.{1,60}?)\ (?:with|by|for|to)\ ",
        rf"\b(?:replaces|replaced|supersedes|superseded|succeeds|succeeded|took\ over\ from)\ (?!by\ |with\ ){_OLD}",
        r"(?P<old>(?:\S{1,40}\ ){0,2}\S{1,40})\ in\ favou?r\ of\b",
        rf"\b(?:{_ENDED})\ (?P<old>.{{1,60}}?)(?=\ in\ favou?r\ |{_BOUNDARY})",
        r"\b(?:was|were)\ (?P<old>.{1,60}?)[,;]?\ (?:but\ |and\ )?(?:it\ |they\ )?(?:is\ |are\ |it's\ )?now\b",
        rf"\b(?:now|actually|correction)\b.{{1,80}}?(?:,\ not|\(was|,\ was)\ {_OLD}",
        r"(?P<old>\S{1,40})\ ?(?:->|→)\ ?\S",
    )
]
_UNNAMED = re.compile(
    rf"""\b(?:now|nowadays|these\ days|going\ forward|henceforth|as\ of|effective|anymore|instead|no\ longer|became|
    (?:is|are)\ the\ new|(?:the|our|my)\ new|took\ over|taken\ over|has\ changed|
    (?:{_VERBS})ed\ (?:\S+\ ){{0,4}}?to)\b|^(?:update|correction|actually)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(r"[A-Z\d_`]")
_EMPTY_WORDS = frozenset(
    map(stem, "use used run keep need want get go going old new one longer now currently still really".split())  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class ReportedChange:
    """One change that a sentence reports."""

    phrase: str
    """The old value as it is written. Empty where a sentence says only what holds now."""
    old_value: tuple[str, ...]
    sentence: frozenset[str]
    is_name: bool
    """The value is a name, a number or an identifier, and not just common nouns."""
    in_full: bool = False
    """Each word of the value is needed to state it."""

    def is_stated_in(self, stated: frozenset[str]) -> bool:
        """Whether the words hold most of the old value.

        Its last word weighs more: "drinks coffee" is stated by "loves coffee", and not by "drinks tea".
        """
        found = sum(word in stated for word in self.old_value)
        if self.in_full:
            return found == len(self.old_value)
        return 2 * found + (self.old_value[-1] in stated) > len(self.old_value)


def reported_changes(text: str) -> list[ReportedChange]:
    changes = []
    for sentence in sentences(text[:READ_CHARACTERS]):
        plain = " ".join(fold(sentence).split())
        phrases = [found["old"] for pattern in _NAMING for found in pattern.finditer(plain)]
        if not phrases and not _UNNAMED.search(plain):
            continue
        values = {value: phrase for phrase in phrases if (value := content_words(phrase))}
        words = frozenset(content_words(plain))
        named = (values or {(): ""}).items()
        changes += [ReportedChange(phrase, value, words, _is_name(phrase)) for value, phrase in named]
    return changes


def _is_name(phrase: str) -> bool:
    return any(_NAME.search(word) and content_words(word) for word in phrase.split())


def content_words(text: str) -> tuple[str, ...]:
    return tuple(word for word in topic_words(text) if word not in _EMPTY_WORDS)
