"""Finds the facts in a chunk of a chat, by the language model or by rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from memories.extraction.fact_rules import MAX_FACT_CHARACTERS, prose_sentences, stated_facts
from memories.llm.client import ask
from memories.llm.grounding import Written, grounded, support
from memories.types import MemoryType

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")
_EXTRACT = (
    "List the decisions, preferences, rejections, corrections and lessons in this chat that will still matter later."
    " Write each as one sentence that makes sense alone, naming who or what it is about, with the number of the part"
    " that states it. Leave out questions, guesses and small talk. Most chats have few or none."
)


@dataclass(frozen=True, slots=True)
class Utterance:
    """A turn, or a part of a long one. A plain text has no turn and no speaker."""

    turn: int | None
    speaker: str
    text: str


@dataclass(frozen=True, slots=True)
class Fact:
    text: str
    type: MemoryType
    said: Utterance
    quote: str = ""
    """The sentence that the language model reworded."""


class _Fact(BaseModel):
    text: Written
    type: Literal["decision", "preference", "rejection", "correction", "lesson"]
    part: int


class _Facts(BaseModel):
    facts: list[_Fact] = Field(json_schema_extra={"maxItems": 10})


def facts_by_rule(chat: Sequence[Utterance]) -> list[Fact]:
    return [
        Fact(
            f"{said.speaker}: {sentence}" if said.speaker and _FIRST_PERSON.search(sentence) else sentence, label, said
        )
        for said in chat
        for sentence, label in stated_facts(said.text)
    ]


def facts_by_model(organization_id: int, chat: Sequence[Utterance]) -> list[Fact]:
    """Asks the model for facts, and keeps those whose words are in the part that they cite or the one before."""
    parts = [{"part": number, "speaker": said.speaker, "text": said.text} for number, said in enumerate(chat, 1)]
    facts = []
    for fact in ask(organization_id, _EXTRACT, {"chat": parts}, _Facts).facts:
        if not 1 <= fact.part <= len(chat) or len(fact.text) > MAX_FACT_CHARACTERS:
            continue
        said = chat[fact.part - 1]
        context = " ".join(f"{near.speaker} {near.text}" for near in chat[max(0, fact.part - 2) : fact.part])
        if grounded(fact.text, context):
            _, quote = max(((support(fact.text, s), s) for s in prose_sentences(said.text)), default=(0, ""))
            facts.append(Fact(fact.text, MemoryType(fact.type), said, quote[:MAX_FACT_CHARACTERS]))
    return facts
