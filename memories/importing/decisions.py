"""What an import does with each row of a batch. The preview and the import itself both ask here."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from memories.core.history import require_replaceable, require_same_scope
from memories.core.selectors import get_memory
from memories.core.tombstones import FORGOTTEN, forgotten_among
from memories.importing.candidates import Candidate, Decision
from memories.importing.jobs import MAX_LISTED_REFUSALS
from memories.importing.matching import Matcher
from memories.importing.sync import SyncMatcher
from memories.models.imports import UNNAMED_FILE, ImportJob, ImportNotice, ImportRefusal, ImportState, RowOutcome
from memories.types import Status
from orgs.errors import Conflict, Forbidden, KoriumError

DATED_TODAY = "What has no date is dated today, and fades from today."
NEW_TEXT = (RowOutcome.ADD, RowOutcome.REPLACE, RowOutcome.PROPOSE, RowOutcome.GROW, RowOutcome.UPDATE)


def decide_batch(job: ImportJob, candidates: Sequence[Candidate]) -> list[Decision]:
    """Returns a decision for each row, in the file's order."""
    readable = [candidate for candidate in candidates if candidate.row.content]
    matcher = SyncMatcher(job, readable) if job.sync_name else Matcher(job, readable)
    # A first look, so that one query finds the forgotten among the rows that bring new text.
    new = [candidate.unsaved for candidate in readable if matcher.decide(candidate).outcome in NEW_TEXT]
    forgotten = forgotten_among(job.workspace, new) if new else set()
    replaced: set[UUID] = set()
    decisions = []
    for candidate in candidates:
        decision = matcher.decide(candidate) if candidate.row.content else None
        if decision is None or (decision.outcome in NEW_TEXT and candidate.row.digest in forgotten):
            decision = Decision(candidate, RowOutcome.REFUSE, remark=FORGOTTEN)
        elif decision.outcome in NEW_TEXT:
            try:
                _check_references(decision, replaced)
            except KoriumError as error:
                decision = Decision(candidate, RowOutcome.REFUSE, remark=error.message)
        if decision.outcome != RowOutcome.REFUSE:
            matcher.accept(decision)
        decisions.append(decision)
    return decisions


def record_remarks(job: ImportJob, decisions: Sequence[Decision]) -> None:
    """Adds a batch's refusals and notices to the report, as a forecast while the job is being previewed."""
    is_forecast = job.state == ImportState.CHECKING
    # The page's preview asks for a date instead.
    dates_today = not job.options.get("date") and (job.unattended or not is_forecast)
    refusals, notices = [], Counter[tuple[str, str]]()
    for decision in decisions:
        row = decision.candidate.row
        if decision.outcome == RowOutcome.REFUSE:
            place = UNNAMED_FILE if row.is_document and decision.remark == FORGOTTEN else row.place
            refusals.append(
                ImportRefusal(job=job, number=row.number, place=place, cause=decision.remark, is_forecast=is_forecast)
            )
            continue
        if decision.remark:
            notices[decision.remark, row.path] += 1
        if decision.outcome in NEW_TEXT and row.status != Status.CURRENT:
            notices[f"Stored as {row.status}, so search does not find it.", row.path] += 1
        if decision.outcome == RowOutcome.ADD and dates_today and not row.dated_by:
            notices[DATED_TODAY, row.path] += 1
    ImportRefusal.objects.bulk_create(refusals if job.refused < MAX_LISTED_REFUSALS else [])
    ImportNotice.objects.bulk_create(
        ImportNotice(job=job, text=text, path=path, count=count, is_forecast=is_forecast)
        for (text, path), count in notices.items()
    )


def _check_references(decision: Decision, replaced: set[UUID]) -> None:
    """Checks the stored memories that a JSON Lines row names in `links` and `replaces`."""
    candidate = decision.candidate
    importer, draft = candidate.importer, candidate.draft
    for memory_id in draft.links:
        get_memory(importer.actor, importer.workspace, memory_id)
    if draft.replaces is None:
        return
    old = get_memory(importer.actor, importer.workspace, draft.replaces)
    require_replaceable(old)
    require_same_scope(old, candidate.memory)
    if old.id in replaced:
        raise Conflict("That memory was already replaced by an earlier row.")
    if candidate.row.status != Status.CURRENT:
        raise Conflict("Only a current memory can replace another.")
    if not importer.may_change(old) or (decision.held and not importer.may_change(decision.held)):
        raise Forbidden("That memory is pinned, so only an admin's import can replace it.")
    replaced.add(old.id)
