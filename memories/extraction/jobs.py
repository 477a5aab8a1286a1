"""Working through an extraction, a stretch at a time, so that a killed worker loses nothing."""

import re
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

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

_BY_RULE = "Sentences were picked by rule instead."
_PART = re.compile(rf".{{1,{STRETCH_CHARACTERS}}}(?:\Z|(?<=[.!?\n])\s)|.{{1,{STRETCH_CHARACTERS}}}", re.DOTALL)


def extract_next_stretch(job: Extraction) -> bool:
    """Proposes the facts of the next stretch of text, or ends the job when none is left."""
    stretch = next(_stretches(_parts(job)[job.parts_done :]), None)
    try:
        if stretch and _propose(job, _facts_in(job, stretch), len(stretch)):
            return True
    except KoriumError as refusal:
        _notice(job, f"It stopped early. {refusal.message}")
    _still_ours(job).update(done=True, chat=[], notices=job.notices)
    return True


def _facts_in(job: Extraction, stretch: list[Said]) -> list[Fact]:
    safe = [said for said in stretch if not credential_in([said.text])]
    if len(safe) < len(stretch):
        _notice(job, "Turns that hold a credential were left out.")
    model_failed = any(notice.endswith(_BY_RULE) for notice in job.notices)
    # Asked each time, so that no more text is sent once an admin has turned the model off.
    if safe and not model_failed and enabled_for(job.workspace.organization_id):
        try:
            return facts_by_model(job.workspace.organization_id, safe)
        except ModelFailed as failure:
            _notice(job, f"{failure} {_BY_RULE}")
    return facts_by_rule(safe)


def _still_ours(job: Extraction) -> QuerySet[Extraction]:
    """The job's row, unless a forget has ended it or another worker has moved it on."""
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
    job.save(update_fields=["fact_ids", "parts_done", "notices"])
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
