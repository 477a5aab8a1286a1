from memories.extraction import mentions
from memories.extraction.examination import examine
from memories.extraction.jobs import extract_next_chunk
from memories.models import IndexState
from memories.models.extraction import Extraction
from memories.models.language_model import Examination
from orgs.jobs import JobKind

BATCHES_A_WAKE = 12


def _scan_for_entities(index: IndexState) -> bool:
    """Reads a few batches and then rests, so that saves and searches hardly notice a large import being read."""
    for _ in range(BATCHES_A_WAKE):
        if not mentions.scan_batch(index.workspace_id):
            break
    return False


EXTRACTION = JobKind(
    "extraction",
    waiting=lambda: Extraction.objects.filter(done=False).order_by("created_at"),
    step=extract_next_chunk,
)
EXAMINATION = JobKind("examination", waiting=lambda: Examination.objects.order_by("id"), step=examine)
ENTITY_SCAN = JobKind("entity scan", waiting=mentions.unread_indexes, step=_scan_for_entities)
