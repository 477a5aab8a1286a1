"""Deciding what a sync does with each file, and which of its memories have lost their file. Nothing is written here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.fields.json import KT

from memories.core.drafts import MAX_TAGS
from memories.core.repeats import can_grow, stored_in
from memories.importing.candidates import FILE_TIME, Candidate, Decision
from memories.importing.matching import WAITS_IN_REVIEW, Lookalikes, claimed_in_preview
from memories.importing.sync_marks import MARK, SyncMark, sync_key
from memories.models import Memory
from memories.models.imports import ImportJob, ImportState, RowOutcome
from memories.types import Status
from orgs.errors import Conflict

PINNED = "Its memory is pinned, so it was left as it is. An admin's sync can change it."
GONE = "The file is gone, so its memory is archived. It is restored if the file returns."
GONE_BUT_PINNED = "The file is gone, but its memory is pinned, so only an admin's sync archives it."
# A sync may always archive this many memories, and beyond that up to half of them.
FREELY_ARCHIVED = 10

_LIVE = (Status.CURRENT, Status.ARCHIVED)


class TooManyGone(Conflict):
    """A sync would archive more than half of its memories, and was not forced."""


class SyncMatcher:
    """Decides a batch's rows in the file's order."""

    def __init__(self, job: ImportJob, candidates: Sequence[Candidate]) -> None:
        self._job = job
        self._holders: dict[tuple[str, str], Memory] = {}
        self._unchanged: dict[tuple[str, str, str], Memory] = {}
        self._load(_with_keys(job, candidates).exclude(status=Status.REPLACED))
        new = [candidate for candidate in candidates if not self._is_known(candidate)]
        # A person may have merged or corrected a file's memory away. That stands until the file changes.
        self._load(_with_keys(job, new).filter(status=Status.REPLACED))
        new = [candidate for candidate in new if not self._is_known(candidate)]
        self._lookalikes = Lookalikes(job, new)
        self._movable = _movable(job, new)
        self._earlier_texts = _earlier_texts(job, new)

    def decide(self, candidate: Candidate) -> Decision:
        row = candidate.row
        if row.is_outdated:
            return Decision(candidate, RowOutcome.REFUSE, remark="A later row or file has the same path and id.")
        holder = self._holders.get((row.scope, row.key))
        if unchanged := self._unchanged.get((row.scope, row.key, row.fingerprint)):
            is_waiting = unchanged.status == Status.PENDING
            return Decision(candidate, RowOutcome.KEEP, holder or unchanged, WAITS_IN_REVIEW if is_waiting else "")
        if row.is_repeat and self._job.state == ImportState.CHECKING:
            return Decision(candidate, RowOutcome.KEEP, candidate.memory)
        decision = self._compare(candidate, holder) if holder else self._find_predecessor(candidate)
        if decision.held is None or candidate.importer.may_change(decision.held):
            return decision
        if decision.outcome == RowOutcome.REPLACE and row.status == Status.CURRENT:
            return Decision(candidate, RowOutcome.PROPOSE, decision.held, WAITS_IN_REVIEW)
        return Decision(candidate, RowOutcome.KEEP, decision.held, PINNED)

    def accept(self, decision: Decision) -> None:
        row = decision.candidate.row
        if decision.outcome != RowOutcome.KEEP:
            self._unchanged[row.scope, row.key, row.fingerprint] = Memory(id=decision.memory_id)
            self._holders.pop((row.scope, row.key), None)
        self._lookalikes.taken.update(memory.id for memory in (decision.held, *decision.earlier) if memory)

    def _load(self, memories: QuerySet[Memory]) -> None:
        fields = ("key", "scope", "status", "saved_at", "title", "digest", "turn_count", "pinned_trust")
        found = memories.defer(None).only(*fields).annotate(fingerprint=KT(f"metadata__{MARK}__fingerprint"))
        for memory in sorted(found, key=lambda memory: (memory.status == Status.CURRENT, memory.saved_at)):
            self._unchanged[memory.scope, memory.key, memory.fingerprint] = memory
            if memory.status in _LIVE:
                self._holders[memory.scope, memory.key] = memory

    def _is_known(self, candidate: Candidate) -> bool:
        row = candidate.row
        return (row.scope, row.key) in self._holders or (row.scope, row.key, row.fingerprint) in self._unchanged

    def _compare(self, candidate: Candidate, holder: Memory) -> Decision:
        """Decides on a file that has changed since its key was last synced."""
        holder, sent = Memory.objects.get(id=holder.id), candidate.memory
        if (holder.title, holder.digest, holder.text) == (sent.title, sent.digest, sent.text):
            mark = SyncMark.of(holder.metadata)
            if mark is None:
                return Decision(candidate, RowOutcome.ADOPT, holder)
            has_returned = is_restored(candidate, holder) and not mark.fingerprint
            return Decision(candidate, RowOutcome.RESTORE if has_returned else RowOutcome.UPDATE, holder)
        carries_on = any(turn.opening_digest == holder.digest for turn in candidate.unsaved.turns)
        grows = carries_on and can_grow(holder, sent) and candidate.importer.may_change(holder)
        return Decision(candidate, RowOutcome.UPDATE if grows else RowOutcome.REPLACE, holder)

    def _find_predecessor(self, candidate: Candidate) -> Decision:
        """Decides on a file whose key is new: it has moved, a plain import stored it, or it is new itself."""
        row = candidate.row
        name = PurePosixPath(row.key).name
        taken = self._lookalikes.taken
        if movable := [memory for memory in self._movable[row.digest] if memory.id not in taken]:
            moved = min(movable, key=lambda old: (old.status != Status.CURRENT, PurePosixPath(old.key).name != name))
            return Decision(candidate, RowOutcome.MOVE, moved)
        # A file's name alone proves little: every repository has a README.md.
        earlier = [
            memory
            for memory in self._earlier_texts[row.scope, row.path]
            if memory.title in ("", row.title) and memory.digest != row.digest and memory.id not in taken
        ]
        replaceable = [memory for memory in earlier if candidate.importer.may_change(memory)]
        for memory in self._lookalikes.of(candidate):
            if not memory.key and memory.status in _LIVE:
                is_current = memory.status == row.status == Status.CURRENT
                return Decision(candidate, RowOutcome.ADOPT, memory, earlier=replaceable if is_current else [])
        if earlier:
            latest = earlier[-1]
            older = [memory for memory in replaceable if memory != latest]
            return Decision(candidate, RowOutcome.REPLACE, latest, earlier=older)
        return Decision(candidate, RowOutcome.ADD)


def is_restored(candidate: Candidate, memory: Memory) -> bool:
    """Whether the row brings back a memory that a sync archived."""
    mark = SyncMark.of(memory.metadata)
    return memory.status == Status.ARCHIVED and candidate.row.status == Status.CURRENT and bool(mark and mark.archived)


def synced_tags(candidate: Candidate, memory: Memory) -> list[str]:
    """Returns the file's tags, followed by those that people gave its memory."""
    mark = SyncMark.of(memory.metadata)
    added = [tag for tag in memory.tags if not (mark and tag in mark.tags)]
    return list(dict.fromkeys(candidate.draft.tags + added))[:MAX_TAGS]


def synced_fields(candidate: Candidate, memory: Memory) -> dict[str, Any]:
    """Returns what a file sets on a memory whose text stays the same."""
    draft = candidate.draft
    fields: dict[str, Any] = {"key": draft.key, "title": draft.title, "tags": synced_tags(candidate, memory)}
    if SyncMark.of(memory.metadata) is None:
        # On adoption, what people have set since the plain import stays.
        return fields | {"metadata": memory.metadata | draft.metadata}
    stated = {
        "type": draft.type and draft.type.value,
        "given_importance": draft.importance,
        "source": draft.source or None,
        "saved_at": None if candidate.row.dated_by == FILE_TIME else draft.saved_at,
    }
    return fields | {"metadata": draft.metadata} | {name: value for name, value in stated.items() if value is not None}


def gone_memories(job: ImportJob, *, moves_are_made: bool) -> Iterator[Memory]:
    """Yields the sync's current memories whose file is no longer there."""
    memories = _without_a_row(job, Memory.objects.current_in(job.workspace))
    if not moves_are_made:
        memories = memories.exclude(Exists(job.rows.filter(claimed_id=OuterRef("id"))))
    return _really_gone(job, memories.order_by("key").iterator())


def require_few_gone(job: ImportJob, gone: int) -> None:
    """Refuses a sync that would archive most of its memories, as the wrong folder or a failed checkout would."""
    if gone <= FREELY_ARCHIVED or job.options.get("force"):
        return
    current = _under_name(job, Memory.objects.current_in(job.workspace))
    in_all = sum(_belongs(job, memory) for memory in current.only("scope", "metadata").iterator())
    if gone * 2 > in_all:
        raise TooManyGone(f"This sync would archive {gone:,} of the {in_all:,} memories of “{job.sync_name}”.")


def path_in_key(job: ImportJob, key: str) -> str:
    return key.removeprefix(sync_key(job.sync_name, "")).partition("#")[0]


def _with_keys(job: ImportJob, candidates: Sequence[Candidate]) -> QuerySet[Memory]:
    rows = [candidate.row for candidate in candidates]
    keyed = stored_in(job.workspace).exclude(key="")
    return keyed.filter(key__in={row.key for row in rows}, scope__in={row.scope for row in rows})


def _under_name(job: ImportJob, memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.exclude(key="").filter(key__startswith=sync_key(job.sync_name, ""))


def _without_a_row(job: ImportJob, memories: QuerySet[Memory]) -> QuerySet[Memory]:
    staged = job.rows.exclude(key="").filter(key=OuterRef("key"), scope=OuterRef("scope"))
    return _under_name(job, memories).exclude(Exists(staged)).defer(None).defer("text")


def _belongs(job: ImportJob, memory: Memory) -> bool:
    scope = job.options.get("scope", "")
    mark = SyncMark.of(memory.metadata)
    return (mark.name, mark.scope) == (job.sync_name, scope) if mark else memory.scope == scope


def _really_gone(job: ImportJob, memories: Iterator[Memory]) -> Iterator[Memory]:
    """Leaves out other syncs' memories, and those of files that are there but could not be read."""
    paths = [*job.refusals.order_by().values_list("path", flat=True).distinct()]
    paths += job.notices.filter(is_passed_over=True).values_list("path", flat=True)
    unread = {sync_key(job.sync_name, path.rstrip("/")) for path in paths if path}
    # A single file says nothing about the files beside it.
    only = (path := job.summary.get("only_path")) and sync_key(job.sync_name, path)
    for memory in memories:
        # The key itself, its file and each of its folders.
        places = {memory.key[:at] for at, mark in enumerate(f"{memory.key}/") if mark in "/#"}
        if _belongs(job, memory) and places.isdisjoint(unread) and (not only or only in places):
            yield memory


def _movable(job: ImportJob, candidates: Sequence[Candidate]) -> dict[str, list[Memory]]:
    """Returns, by digest, the memories that have one of these rows' texts and whose own file is gone."""
    same_text = stored_in(job.workspace).filter(digest__in={c.row.digest for c in candidates}, status__in=_LIVE)
    found = list(_without_a_row(job, same_text).order_by("key"))
    claimed = claimed_in_preview(job, candidates, [memory.id for memory in found])
    movable = defaultdict(list)
    for memory in _really_gone(job, iter(found)) if found else ():
        if memory.id not in claimed:
            movable[memory.digest].append(memory)
    return movable


def _earlier_texts(job: ImportJob, candidates: Sequence[Candidate]) -> dict[tuple[str, str], list[Memory]]:
    """Returns, by scope and path and oldest first, the current memories that plain imports made of these files."""
    paths = {candidate.row.path for candidate in candidates if candidate.row.has_known_path}
    plain = Memory.objects.current_in(job.workspace).filter(key="").alias(file=KT("metadata__file"))
    earlier: dict[tuple[str, str], list[Memory]] = defaultdict(list)
    for memory in plain.filter(file__in=paths).defer("text").order_by("saved_at", "id"):
        earlier[memory.scope, memory.metadata["file"]].append(memory)
    return earlier
