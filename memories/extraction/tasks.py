from celery import shared_task

from memories.extraction import examination, mentions
from memories.extraction.jobs import run_extraction
from memories.llm.client import enabled_for
from memories.models import Memory
from memories.models.extraction import Extraction
from memories.models.language_model import Examination
from orgs.access import Actor
from orgs.jobs import enqueue
from orgs.models import Workspace

# A large import is read over several minutes, so that saves and searches hardly notice.
BATCHES_A_RUN = 12


@shared_task
def extract_facts(extraction_id: str) -> None:
    run_extraction(extraction_id)


@shared_task
def resume_extractions() -> None:
    for extraction_id in Extraction.untaken().filter(done=False).values_list("id", flat=True)[:100]:
        enqueue(extract_facts, str(extraction_id))


@shared_task
def find_entities() -> None:
    for workspace_id in mentions.unread_indexes().values_list("workspace_id", flat=True):
        for _ in range(BATCHES_A_RUN):
            if not mentions.scan_some(workspace_id):
                break


def examine_later(actor: Actor, workspace: Workspace, note: Memory) -> None:
    """Called by a save, which never waits for the language model."""
    if not note.turn_count and enabled_for(workspace.organization_id):
        enqueue(examine, Examination.start(actor, workspace, memory=note).id)


@shared_task
def examine(examination_id: int) -> None:
    examination.examine(examination_id)


@shared_task
def resume_examinations() -> None:
    for examination_id in Examination.untaken().order_by("id").values_list("id", flat=True)[:100]:
        enqueue(examine, examination_id)
