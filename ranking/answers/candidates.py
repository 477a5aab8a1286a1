"""The sentences of a search's results that an answer could quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from operator import or_
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Left
from django.utils.functional import cached_property

from memories.core.prose import Block, Kind, blocks
from memories.core.sentences import sentences
from memories.core.terse import likely_language
from memories.index.languages import ENGLISH
from memories.index.stems import content_words
from memories.models import Turn
from ranking.answers.questions import is_question
from ranking.search.schemas import MAX_RESULT_CHARACTERS, Result

LONGEST_QUOTE = 400
# A note this short is quoted whole, since its next sentence may take the first one back.
QUOTED_WHOLE = 200
LONGEST_COMMAND = 150
# A shorter sentence that ends in a colon says nothing without what follows it.
STANDS_ALONE_WORDS = 8

_CONTINUES = re.compile(r"(?:This|That|These|Those|It|They|However|But|Instead|Initially|So|Therefore|Otherwise)\b")
_COMMAND = re.compile(r"(?:please )?(?:tell me|show me|explain|help me|find out|remind me|why|how (?:do|can))\b", re.I)
# "How about you?" changes the subject. "Can you see why?" does not.
_ABOUT_THE_LISTENER = re.compile(r"(?<!\bcan )(?<!\bcould )(?<!\bwould )(?<!\bwill )\byour?\b(?! know)", re.IGNORECASE)
_FIELD = re.compile(r"(?:Date|Status|Authors?|Tags):\s.{0,60}", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    result: Result
    text: str
    about: str
    """What the sentence is said about without naming it: its title and section, or the question that it replies to."""
    from_note: bool = False
    """It is from a note that states one thing, and not from a document or a chat."""

    @cached_property
    def language(self) -> str:
        return likely_language(self.result.text) or ENGLISH


def candidates_in(results: Sequence[Result]) -> list[Candidate]:
    """Returns them in the results' order. A result that asks something in a chat gives the reply."""
    turns = _turns_around(results)
    found: list[Candidate] = []
    for result in results:
        if result.turn is None:
            found += _candidates(result)
            continue
        previous, reply = (turns.get((result.memory_id, result.turn + step)) for step in (-1, 1))
        if not (reply and _is_request(result.text)):
            found += _candidates(result, _asked(previous[1]) if previous else "")
        if reply and (asked := _asked(result.text)):
            replied = result.model_copy(update={"turn": result.turn + 1, "speaker": reply[0], "text": reply[1]})
            found += _candidates(replied, asked)
    # Neighbouring passages share a sentence, and a reply may also be a result itself.
    distinct = {(each.result.memory_id, each.text): each for each in reversed(found)}
    return list(reversed(distinct.values()))


def _turns_around(results: Sequence[Result]) -> dict[tuple[UUID, int], tuple[str, str]]:
    """Returns the speaker and text of the turn before and the turn after each result."""
    wanted = [Q(memory=each.memory_id, number__in=[each.turn - 1, each.turn + 1]) for each in results if each.turn]
    if not wanted:
        return {}
    rows = Turn.objects.filter(reduce(or_, wanted)).values_list(
        "memory", "number", "speaker", Left("text", MAX_RESULT_CHARACTERS)
    )
    return {(memory_id, number): (speaker, text) for memory_id, number, speaker, text in rows}


def _is_request(turn: str) -> bool:
    """Whether the turn puts a problem to the next speaker, so that its statements are part of its question."""
    last = "".join(sentences(turn)[-1:])
    if (language := likely_language(turn) or ENGLISH) != ENGLISH:
        return is_question(last) and bool(content_words(last, language))  # Not "Und du?"
    return bool(_COMMAND.match(last) or is_question(last)) and not _ABOUT_THE_LISTENER.search(last)


def _asked(turn: str) -> str:
    return turn if _is_request(turn) else " ".join(filter(is_question, sentences(turn)))


def _candidates(result: Result, asked: str = "") -> Iterator[Candidate]:
    about = ". ".join(filter(None, [result.title, result.heading, result.speaker, asked]))
    is_note = result.turn is None and not result.truncated
    parts = blocks(result.text)
    quotable = [text for text in _quotable(parts) if not is_question(text)]
    plain = len(parts) == 1 and parts[0].kind is Kind.PARAGRAPH and not is_question(parts[0].text)
    if quotable and plain and len(parts[0].text) <= QUOTED_WHOLE:
        yield Candidate(result, parts[0].text, about, from_note=is_note)
        return
    about = ". ".join([about, *(part.text for part in parts if part.kind is Kind.HEADING and part.text not in about)])
    for text in quotable:
        yield Candidate(result, text, about, from_note=is_note and not result.title)


def _quotable(parts: Sequence[Block]) -> Iterator[str]:
    """Yields each sentence, together with the neighbours that it cannot be read without."""
    for place, part in enumerate(parts):
        if part.kind not in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW) or _FIELD.fullmatch(part.text):
            continue
        if part.kind is Kind.ROW:
            yield part.text
            continue
        units: list[str] = []
        for sentence in sentences(part.text):
            joined = f"{units[-1]} {sentence}" if units and not is_question(units[-1]) else ""
            if joined and _CONTINUES.match(sentence) and len(joined) <= LONGEST_QUOTE and not is_question(sentence):
                units[-1] = joined
            else:
                units.append(sentence)
        if units and units[-1].endswith(":"):
            lead_in = units.pop()
            if introduced := _introduced_by(part, parts[place + 1 :]):
                units.append(f"{lead_in} {'; '.join(each.text.rstrip('.,;') for each in introduced)}")
            elif len(lead_in.split()) >= STANDS_ALONE_WORDS:
                units.append(lead_in)
        yield from units


def _introduced_by(lead_in: Block, following: Sequence[Block]) -> list[Block]:
    """Returns the list or the short command that follows a sentence which ends in a colon."""
    if following and following[0].kind is Kind.CODE:
        return [following[0]] if len(following[0].text) <= LONGEST_COMMAND else []
    return list(takewhile(lambda block: block.kind is Kind.ITEM and block.depth > lead_in.depth, following))
