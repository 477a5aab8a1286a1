"""Deciding what a plain import does with each row of a batch. Nothing is written here."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q
from django.db.models.fields.json import KT

from memories.core.drafts import MAX_TITLE
from memories.core.repeats import find_repeats, key_holders, stored_in
from memories.importing.candidates import Candidate, Decision
from memories.importing.sync_marks import MARK
from memories.models import Memory
from memories.models.imports import ImportJob, ImportKey, ImportState, RowOutcome
from memories.types import Status

KNOWN_PATH = (
    "Added beside an earlier text of the same file. To replace earlier texts, import the folder with --sync NAME "
    "(“Keep in step” on the Import page)."
)
WAITS_IN_REVIEW = "Its memory is pinned, so the new text waits in Review for an admin."


class Lookalikes:
    """The stored memories that have a row's text and could be that row, though a save would not take them for it."""

    def __init__(self, job: ImportJob, candidates: Sequence[Candidate]) -> None:
        rows = [candidate.row for candidate in candidates]
        single = [candidate for candidate in candidates if not candidate.row.has_twin or candidate.content.is_version]
        titles = {"", *(title for candidate in single for title in _titles(candidate))}
        twins = [candidate for candidate in candidates if candidate.row.has_twin and not candidate.row.is_document]
        documents = [row for row in rows if row.is_document]
        # Narrowed in the database, since a table may hold one text 100,000 times.
        wanted = (
            Q(digest__in={candidate.row.digest for candidate in single}, title__in=titles)
            | Q(digest__in={row.digest for row in documents}, file__in={row.path for row in documents})
            | Q(digest__in={twin.row.digest for twin in twins})
            & (
                Q(saved_at__in={twin.draft.saved_at for twin in twins} - {None})
                | Q(metadata__in=[twin.draft.metadata for twin in twins if not twin.draft.saved_at])
            )
        )
        found = stored_in(job.workspace).defer(None).defer("text").alias(file=KT("metadata__file")).filter(wanted)
        self._by_digest: dict[str, list[Memory]] = defaultdict(list)
        for memory in sorted(found, key=lambda memory: (memory.status != Status.CURRENT, memory.saved_at)):
            self._by_digest[memory.digest].append(memory)
        self.taken = claimed_in_preview(job, candidates, [memory.id for memory in found])
        """The memories that a row has taken over, which stand for no other."""

    def of(self, candidate: Candidate) -> list[Memory]:
        """Returns those that stand for the row, current ones first."""
        same_text = [memory for memory in self._by_digest[candidate.row.digest] if memory.id not in self.taken]
        if candidate.row.is_document:
            if same_file := [memory for memory in same_text if memory.metadata.get("file") == candidate.row.path]:
                return same_file
            if candidate.row.has_twin:
                return []
        return sorted(
            (memory for memory in same_text if _could_be(candidate, memory)),
            key=lambda memory: memory.title != candidate.row.title,
        )


def _titles(candidate: Candidate) -> tuple[str, ...]:
    """Returns the titles that a row's memory may have. The upgrade to titles gave it the one in its metadata."""
    if candidate.row.title:
        return (candidate.row.title,)
    stated = (value for name, value in candidate.draft.metadata.items() if name.lower() == "title")
    return ("", *(" ".join(str(value).split())[:MAX_TITLE].rstrip() for value in stated))


def _could_be(candidate: Candidate, memory: Memory) -> bool:
    row = candidate.row
    if memory.title not in _titles(candidate):
        # An earlier import stored it untitled, perhaps from a folder above or below this one.
        file = memory.metadata.get("file")
        is_same_file = isinstance(file, str) and (f"/{row.path}".endswith(f"/{file}") or file.endswith(f"/{row.path}"))
        if memory.title or (row.is_document and not is_same_file):
            return False
    if not row.has_twin or candidate.content.is_version:
        return True
    draft = candidate.draft
    cells = {name: value for name, value in draft.metadata.items() if name != MARK}
    return (
        draft.saved_at in (None, memory.saved_at)
        and set(draft.tags) <= set(memory.tags)
        and cells.items() <= memory.metadata.items()
    )


def claimed_in_preview(job: ImportJob, candidates: Sequence[Candidate], memory_ids: Sequence[UUID]) -> set[UUID]:
    """Returns those of the memories that earlier batches of a preview have taken. A real run has changed them."""
    if job.state != ImportState.CHECKING or not candidates:
        return set()
    claims = job.rows.filter(number__lt=candidates[0].row.number, claimed_id__in=memory_ids)
    return set(claims.values_list("claimed_id", flat=True))  # type: ignore[arg-type]


class Matcher:
    """Decides a batch's rows in the file's order. A row that is `accept`ed counts as stored for those after it."""

    def __init__(self, job: ImportJob, candidates: Sequence[Candidate]) -> None:
        self._is_preview = job.state == ImportState.CHECKING
        comparable = [c.unsaved for c in candidates if not c.row.has_twin or c.content.is_version]
        self._repeats = find_repeats(job.workspace, comparable, exact=True)
        self._holders = key_holders(job.workspace, [candidate.memory for candidate in candidates])
        self._lookalikes = Lookalikes(job, candidates)
        self._accepted: dict[str, Memory] = {}
        self._changed_keys: set[tuple[str, str]] = set()
        self._grown: set[UUID] = set()
        self._added_by_job: set[UUID] = set()
        if any(candidate.content.is_version for candidate in candidates):
            # Not filtered by job in the database, which could then read all of this job's keys for each batch.
            keys = ImportKey.objects.filter(memory_id__in=[held.id for held in self._repeats.values()], added=True)
            self._added_by_job = {
                memory for memory, owner in keys.values_list("memory_id", "job_id") if owner == job.pk
            }

    def decide(self, candidate: Candidate) -> Decision:
        row = candidate.row
        holder = self._holders.get((row.scope, row.key))
        if held := self._held(candidate, holder):
            if held.turn_count < candidate.memory.turn_count:
                return Decision(candidate, RowOutcome.GROW, held)
            gains_title = row.title and not held.title and candidate.importer.may_change(held)
            return Decision(candidate, RowOutcome.ADOPT if gains_title else RowOutcome.KEEP, held)
        if holder and row.status == Status.CURRENT:
            if candidate.importer.may_change(holder):
                return Decision(candidate, RowOutcome.REPLACE, holder)
            return Decision(candidate, RowOutcome.PROPOSE, holder, WAITS_IN_REVIEW)
        if self._is_preview and row.is_repeat:
            return Decision(candidate, RowOutcome.KEEP, candidate.memory)
        return Decision(candidate, RowOutcome.ADD, remark=KNOWN_PATH if row.has_known_path else "")

    def accept(self, decision: Decision) -> None:
        row, memory = decision.candidate.row, decision.candidate.memory
        if decision.outcome in (RowOutcome.ADD, RowOutcome.REPLACE):
            self._accepted[row.identity] = memory
            if row.key and row.status == Status.CURRENT:
                self._holders[row.scope, row.key] = memory
                self._changed_keys.add((row.scope, row.key))
        elif decision.held and decision.outcome != RowOutcome.KEEP:
            self._lookalikes.taken.add(decision.held.id)
            self._grown.add(decision.held.id)
            # A later copy of this row repeats the memory as it will be by then.
            self._accepted[row.identity] = Memory(id=decision.held.id, title=row.title, turn_count=memory.turn_count)

    def _held(self, candidate: Candidate, holder: Memory | None) -> Memory | None:
        row = candidate.row
        repeat = None if (row.scope, row.key) in self._changed_keys else self._repeats.get(candidate.memory.id)
        if repeat and repeat.turn_count < candidate.memory.turn_count and not self._may_grow(candidate, repeat):
            repeat = None
        alike = [memory for memory in self._lookalikes.of(candidate) if not row.key or memory.key == row.key]
        if candidate.content.is_version:
            return self._held_version(candidate, repeat, alike)
        earlier = self._accepted.get(row.identity)
        if holder and row.status == Status.CURRENT and not row.is_outdated:
            # The file's last word on a key replaces the stored one, even if it returns to an earlier text.
            waiting = (memory for memory in alike if memory.status in (Status.PENDING, Status.REJECTED))
            is_holder = earlier is not None and earlier.id == holder.id
            return holder if is_holder else repeat or next(waiting, None)
        # A sync's memory stands for its own file, but no other keyed memory stands for a row without a key.
        comparable = (memory for memory in alike if memory.key == row.key or row.is_document)
        return earlier or repeat or next(comparable, None)

    def _may_grow(self, candidate: Candidate, transcript: Memory) -> bool:
        is_live_chat = candidate.row.status == Status.CURRENT and not candidate.content.is_version
        return is_live_chat and transcript.id not in self._grown and candidate.importer.may_change(transcript)

    def _held_version(self, candidate: Candidate, repeat: Memory | None, alike: list[Memory]) -> Memory | None:
        """Matches a backup's row. Where the backup has one text twice, as a history that went back does, both stay."""
        memory = candidate.memory
        same_name = [held for held in alike if held.key == memory.key and held.title in _titles(candidate)]
        for held in same_name:
            if (held.saved_at, held.status, held.metadata) == (memory.saved_at, memory.status, memory.metadata):
                return held
        if memory.key:
            return repeat or next((held for held in same_name if held.saved_at == memory.saved_at), None)
        repeat = repeat or next((held for held in same_name if held.title != memory.title), None)
        # A restore that was stopped leaves replaced memories without their successors, which may repeat their text.
        is_stranded = repeat is not None and repeat.status == Status.REPLACED and not repeat.replaced_by_id
        return None if repeat is None or is_stranded or repeat.id in self._added_by_job else repeat
