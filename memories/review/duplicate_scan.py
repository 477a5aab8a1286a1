"""One pass over a workspace for duplicates, as is offered after an import."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.core.changes import changing
from memories.models import Memory
from memories.models.review import DuplicateScan, Reason
from memories.review.findings import SIMILAR, Finding
from memories.review.neighbours import Neighbour, findings
from memories.review.queue import raise_item
from orgs.access import Actor, Right, require
from orgs.jobs import wake
from orgs.models import Workspace

NOTES_AT_ONCE = 100
# A scan pauses after this many items, to keep the queue workable.
MOST_RAISED = 200


def start_scan(actor: Actor, workspace: Workspace) -> DuplicateScan:
    """Starts a scan, or resumes one that paused. One that is running is left alone."""
    require(actor, workspace, Right.CURATE)
    with changing(actor, workspace, "review.scan_started") as change:
        scan = DuplicateScan.objects.filter(workspace=workspace).first()
        if scan and scan.running:
            return scan
        if scan is None or scan.finished:
            scan = DuplicateScan(workspace=workspace, total=_notes(workspace).count())
        scan.user, scan.running, scan.raised = actor.user, True, 0
        scan.session = f"scan-{timezone.now():%Y-%m-%d-%H%M%S}"
        scan.save()
        change.details["notes"] = max(0, scan.total - scan.checked)
        wake(workspace.organization_id)
    return scan


def latest_scan(actor: Actor, workspace: Workspace) -> DuplicateScan | None:
    require(actor, workspace, Right.READ)
    return DuplicateScan.objects.filter(workspace=workspace).first()


def scan_some(scan: DuplicateScan) -> bool:
    """Checks the next batch of notes, newest first. Returns whether the scan goes on."""
    mine = DuplicateScan.objects.filter(workspace=scan.workspace_id, running=True)
    notes = _notes(scan.workspace).order_by("-saved_at", "-id")
    if scan.last_id:
        notes = notes.filter(
            Q(saved_at__lt=scan.last_saved_at) | Q(id__lt=scan.last_id), saved_at__lte=scan.last_saved_at
        )
    batch = list(notes.only("saved_at")[:NOTES_AT_ONCE])
    # A few at a time, since each may be a megabyte.
    whole = notes.filter(id__in=[note.id for note in batch]).iterator(chunk_size=10)
    found = {note.id: alike for note in whole if (alike := _nearest_older_alike(scan.workspace, note))}
    with changing(Actor.stored(scan.user, session=scan.session), scan.workspace, "review.raised") as change:
        if not mine.filter(checked=scan.checked).exists():
            return False  # Another worker got there first.
        ids = [*found, *(near.memory_id for near, _ in found.values())]
        current = set(_notes(scan.workspace).filter(id__in=ids).values_list("id", flat=True))
        for note_id, (near, finding) in found.items():
            if {note_id, near.memory_id} <= current:
                item = raise_item(change, finding.kind, finding.reason, note_id, near.memory_id, cosine=near.cosine)
                scan.raised += item is not None
        if batch:
            scan.last_saved_at, scan.last_id = batch[-1].saved_at, batch[-1].id
        scan.checked += len(batch)
        scan.finished = len(batch) < NOTES_AT_ONCE
        scan.running = not scan.finished and scan.raised < MOST_RAISED
        scan.save()
    return scan.running


def _notes(workspace: Workspace) -> QuerySet[Memory]:
    return Memory.objects.current_in(workspace).notes()


def _nearest_older_alike(workspace: Workspace, note: Memory) -> tuple[Neighbour, Finding] | None:
    for near, finding in findings(workspace, note, {}):
        # An imported history reports many old changes, so only near repeats are raised.
        repeats = finding.reason != Reason.CHANGE or near.pair.likeness >= SIMILAR
        if repeats and (near.saved_at, near.memory_id) < (note.saved_at, note.id):
            return near, finding
    return None
