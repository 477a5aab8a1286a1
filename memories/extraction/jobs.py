"""Runs an extraction one chunk of text at a time, so that a killed worker loses nothing."""

import re
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from memories.core.credentials import credential_in
from memories.core.drafts import Draft
from memories.extraction.facts import Fact, Utterance, facts_by_model, facts_by_rule
from memories.index.entries import lock_index
from memories.llm.client import ModelFailed, enabled_for
from memories.models.extraction import Extraction
from memories.review.proposals import propose_fact
from orgs.errors import KoriumError

MAX_FACTS = 50
# Small enough, with the instructions and the reply, for a local model's context of 4,096 tokens.
CHUNK_CHARACTERS = 5000
CHUNK_PARTS = 30

_BY_RULE = "Sentences were picked by rule instead."
_PART = re.compile(rf".{{1,{CHUNK_CHARACTERS}}}(?:\Z|(?<=[.!?\n])\s)|.{{1,{CHUNK_CHARACTERS}}}", re.DOTALL)


def extract_next_chunk(job: Extraction) -> bool:
    """Proposes the facts of the next chunk of text, or ends the job when none is left."""
    chunk = next(_chunks(_parts(job)[job.parts_done :]), None)
    try:
        if chunk and _propose(job, _facts_in(job, chunk), len(chunk)):
            return True
    except KoriumError as refusal:
        _add_notice(job, f"It stopped early. {refusal.message}")
    _unchanged_row(job).update(done=True, chat=[], notices=job.notices)
    return True


def _facts_in(job: Extraction, chunk: list[Utterance]) -> list[Fact]:
    safe = [said for said in chunk if not credential_in([said.text])]
    if len(safe) < len(chunk):
        _add_notice(job, "Turns that hold a credential were left out.")
    model_failed = any(notice.endswith(_BY_RULE) for notice in job.notices)
    # Asked each time, so that no more text is sent once an admin has turned the model off.
    if safe and not model_failed and enabled_for(job.workspace.organization_id):
        try:
            return facts_by_model(job.workspace.organization_id, safe)
        except ModelFailed as failure:
            _add_notice(job, f"{failure} {_BY_RULE}")
    return facts_by_rule(safe)


def _unchanged_row(job: Extraction) -> QuerySet[Extraction]:
    """Selects the job's row, unless forgetting has ended it or another worker has advanced it."""
    return Extraction.objects.filter(id=job.id, done=False, parts_done=job.parts_done)


def _parts(job: Extraction) -> list[Utterance]:
    turns = job.chat
    if job.source:
        turns = list(job.source.turns.values_list("speaker", "text")) or [("", job.source.text)]
    return [
        Utterance(number if speaker else None, speaker, part)
        for number, (speaker, text) in enumerate(turns, 1)
        for part in _PART.findall(text)
    ]


def _chunks(parts: list[Utterance]) -> Iterator[list[Utterance]]:
    chunk: list[Utterance] = []
    for said in parts:
        size = sum(len(other.text) for other in chunk) + len(said.text)
        if chunk and (size > CHUNK_CHARACTERS or len(chunk) == CHUNK_PARTS):
            yield chunk
            chunk = []
        chunk.append(said)
    if chunk:
        yield chunk


@transaction.atomic
def _propose(job: Extraction, facts: list[Fact], parts: int) -> bool:
    """Stores the facts and the job's cursor in one transaction. Returns whether the job should continue."""
    lock_index(job.workspace_id)
    if not _unchanged_row(job).exists():
        return False
    full = False
    for fact in facts:
        if full := len(job.fact_ids) == MAX_FACTS:
            _add_notice(job, f"It stopped at {MAX_FACTS} facts, the most that one extraction proposes.")
            break
        if memory := propose_fact(job.actor, job.workspace, _draft(job, fact), job.source_id, fact.said.turn):
            job.fact_ids.append(str(memory.id))
    job.parts_done += 0 if full else parts
    job.save(update_fields=["fact_ids", "parts_done", "notices"])
    return not full


def _draft(job: Extraction, fact: Fact) -> Draft:
    said = fact.said
    place = {"extraction": str(job.id), "turn": said.turn, "speaker": said.speaker, "quote": fact.quote}
    return Draft(
        text=fact.text,
        type=fact.type,
        scope=job.scope,
        source="extraction",
        metadata={name: value for name, value in place.items() if value},
        saved_at=job.source.saved_at if job.source else None,
    )


def _add_notice(job: Extraction, notice: str) -> None:
    if notice not in job.notices:
        job.notices.append(notice)
