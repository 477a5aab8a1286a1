"""What the page, the command and REST say about an import."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q, QuerySet, Sum

from memories.core.bulk_insert import IMPORTED
from memories.core.prose import without_markup
from memories.importing.batches import ALREADY_THERE, ARCHIVED, REPLACED, SYNCED
from memories.importing.candidates import TOMBSTONE, RowContent
from memories.importing.decisions import NEW_TEXT
from memories.models.imports import ImportJob, ImportRow
from memories.types import DEFAULT_TYPE, Status
from orgs.models import AuditEntry

_EXCERPT_LENGTH = 200
_MAX_GROUPS = 100


@dataclass(frozen=True)
class NoticeGroup:
    """One notice, and the files that it is about."""

    text: str
    is_passed_over: bool
    count: int
    files: int
    paths: list[str]

    @property
    def unlisted(self) -> int:
        return self.files - len(self.paths)


@dataclass(frozen=True)
class PreviewedRow:
    row: ImportRow
    excerpt: str = ""
    type: str = ""
    tags: tuple[str, ...] = ()
    saved_at: datetime | None = None
    turns: int = 0


def notice_groups(job: ImportJob, paths_listed: int | None) -> Iterator[NoticeGroup]:
    """Yields the job's notices, grouped by their text, each with its first paths or with all of them."""
    named = ~Q(path="")
    groups = job.notices.values("text", "is_passed_over").annotate(
        first=Min("id"), times=Sum("count"), files=Count("path", distinct=True, filter=named)
    )
    for group in groups.order_by("is_passed_over", "first")[: _MAX_GROUPS if paths_listed else None]:
        notices = job.notices.filter(named, text=group["text"], is_passed_over=group["is_passed_over"])
        listed = notices.order_by("path").distinct("path").values_list("path", "places")[:paths_listed]
        paths = [f"{path} ({places})" if places else path for path, places in listed]
        yield NoticeGroup(group["text"], group["is_passed_over"], group["times"], group["files"], paths)


def report_lines(job: ImportJob) -> Iterator[str]:
    """Yields every notice and every file passed over, one a line."""
    for group in notice_groups(job, None):
        label = "Passed over" if group.is_passed_over else "Note"
        times = f" ({group.count:,} times)" if group.count > max(group.files, 1) else ""
        yield f"{label}: {group.text}{times}"
        yield from (f"  {path}" for path in group.paths)


def memory_rows(job: ImportJob) -> QuerySet[ImportRow]:
    return job.rows.exclude(status=TOMBSTONE).defer("digests", "link_keys").order_by("number")


def rows_with_new_text(job: ImportJob) -> QuerySet[ImportRow]:
    return memory_rows(job).filter(outcome__in=NEW_TEXT)


def count_unsearchable_rows(job: ImportJob) -> int:
    return rows_with_new_text(job).exclude(status=Status.CURRENT).count()


def previewed(row: ImportRow) -> PreviewedRow:
    if not row.content:
        return PreviewedRow(row)
    draft = RowContent.parse(row.content).draft
    if draft.text:
        text = without_markup(draft.text[: 10 * _EXCERPT_LENGTH], draft.title) or draft.text
    else:
        text = " ".join(f"{turn.speaker}: {turn.text[:_EXCERPT_LENGTH]}" for turn in (draft.turns or [])[:5])
    excerpt = text[:_EXCERPT_LENGTH] + ("…" if len(text) > _EXCERPT_LENGTH else "")
    label = (draft.type or DEFAULT_TYPE).value
    return PreviewedRow(row, excerpt, label, tuple(draft.tags), draft.saved_at, len(draft.turns or []))


def undo_state(job: ImportJob) -> str:
    """Returns "undone", "partly undone", "undoable", or "" for an import that wrote nothing."""
    entries = AuditEntry.objects.filter(
        workspace=job.workspace_id,
        session=job.session,
        user=job.user_id,
        action__in=(IMPORTED, SYNCED, REPLACED, ARCHIVED, ALREADY_THERE),
        created_at__gte=job.created_at,
    )
    undone = Q(undone_at__isnull=False)
    counts = entries.aggregate(
        all=Count("id"),
        undone=Count("id", filter=undone),
        touched=Count("id", filter=undone | Q(details__has_key="undone_parts")),
    )
    if not counts["touched"]:
        return "undoable" if counts["all"] else ""
    return "undone" if counts["undone"] == counts["all"] else "partly undone"
