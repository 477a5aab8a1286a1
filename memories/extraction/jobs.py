"""Working through an extraction, a stretch at a time, so that a killed worker loses nothing."""

import re
from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.core.credentials import credential_in
from memories.core.drafts import Draft
from memories.extraction.facts import Fact, Said, facts_by_model, facts_by_rule
from memories.index.entries import lock_index
from memories.llm.client import ModelFailed, enabled_for
from memories.models.extraction import Extraction
from memories.review.proposals import propose_fact
from orgs.errors import KoriumError

MOST_FACTS = 50
# Small enough, with the instructions and the reply, for a local model's context of 4,096 tokens.
STRETCH_CHARACTERS = 5000
STRETCH_PARTS = 30

_PART = re.compile(rf".{{1,{STRETCH_CHARACTERS}}}(?:\Z|(?<=[.!?\n])\s)|.{{1,{STRETCH_CHARACTERS}}}", re.DOTALL)


def run_extraction(extraction_id: UUID | str) -> None:
    job = Extraction.take(extraction_id)
    if job is None or job.done:
        return
    organization_id = job.workspace.organization_id
    by_model = True
    try:
        for stretch in _stretches(_parts(job)[job.parts_done :]):
            safe = [said for said in stretch if not credential_in([said.text])]
            if len(safe) < len(stretch):
                _notice(job, "Turns that hold a credential were left out.")
            # Asked each time, so that no more text is sent once an admin has turned the model off.
            by_model = by_model and enabled_for(organization_id)
            try:
                facts = facts_by_model(organization_id, safe) if by_model and safe else facts_by_rule(safe)
            except ModelFailed as failure:
                _notice(job, f"{failure} Sentences were picked by rule instead.")
                by_model, facts = False, facts_by_rule(safe)
            if not _propose(job, facts, len(stretch)):
                break
    except KoriumError as refusal:
        _notice(job, f"It stopped early. {refusal.message}")
    _still_ours(job).update(done=True, chat=[], notices=job.notices)


def _still_ours(job: Extraction) -> QuerySet[Extraction]:
    """Empty if a forget has ended the job, or another worker took it over while this one seemed dead."""
    return Extraction.objects.filter(id=job.id, done=False, parts_done=job.parts_done)


def _parts(job: Extraction) -> list[Said]:
    turns = job.chat
    if job.source:
        turns = list(job.source.turns.values_list("speaker", "text")) or [("", job.source.text)]
    return [
        Said(number if speaker else None, speaker, part)
        for number, (speaker, text) in enumerate(turns, 1)
        for part in _PART.findall(text)
    ]


def _stretches(parts: list[Said]) -> Iterator[list[Said]]:
    stretch: list[Said] = []
    for said in parts:
        size = sum(len(other.text) for other in stretch) + len(said.text)
        if stretch and (size > STRETCH_CHARACTERS or len(stretch) == STRETCH_PARTS):
            yield stretch
            stretch = []
        stretch.append(said)
    if stretch:
        yield stretch


@transaction.atomic
def _propose(job: Extraction, facts: list[Fact], parts: int) -> bool:
    """The facts and the job's place commit together. Returns whether to go on."""
    lock_index(job.workspace_id)
    if not _still_ours(job).exists():
        return False
    full = False
    for fact in facts:
        if full := len(job.fact_ids) == MOST_FACTS:
            _notice(job, f"It stopped at {MOST_FACTS} facts, the most that one extraction proposes.")
            break
        if memory := propose_fact(job.actor, job.workspace, _draft(job, fact), job.source_id, fact.said.turn):
            job.fact_ids.append(str(memory.id))
    job.parts_done += 0 if full else parts
    job.taken_at = timezone.now()
    job.save(update_fields=["fact_ids", "parts_done", "taken_at", "notices"])
    return not full


def _draft(job: Extraction, fact: Fact) -> Draft:
    said = fact.said
    place = {"extraction": str(job.id), "turn": said.turn, "speaker": said.speaker, "quote": fact.quote}
    return Draft(
        text=fact.text,
        type=fact.type,
        source="extraction",
        metadata={name: value for name, value in place.items() if value},
        saved_at=job.source.saved_at if job.source else None,
    )


def _notice(job: Extraction, notice: str) -> None:
    if notice not in job.notices:
        job.notices.append(notice)
