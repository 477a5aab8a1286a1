"""The audit page, and Undo session with its preview."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from memories.models import Memory
from memories.undo import undo
from memories.undo.audit_log import LogQuery, list_entries, people_in_log, tokens_in_log
from memories.undo.reversal import memories_in
from memories.undo.wording import action_title, details_in_words
from orgs.access import Actor, Right
from orgs.http.forms import parse_form
from orgs.http.page_views import workspace_page
from orgs.models import AuditEntry, Workspace

ENTRIES_A_PAGE = 25
EXCERPT_CHARACTERS = 200
FILTER_OPTIONS = 200

_WHY_SKIPPED = {
    undo.Skip.BUILT_ON: "Later work builds on it",
    undo.Skip.FORGOTTEN: "Forgotten",
    undo.Skip.ALSO_IMPORTED: "A later import holds it too",
    undo.Skip.PINNED: "Pinned, so only an admin can undo it",
    undo.Skip.DUPLICATE: "Its text or key is current again",
    undo.Skip.NOT_A_MEMORY: "Not a change to memories",
}


@dataclass(frozen=True, slots=True)
class Row:
    action: str
    memory_id: UUID | None
    excerpt: str | None
    """None if the memory is gone."""
    remark: str
    entry: AuditEntry | None = None
    all_gone: bool = False

    @property
    def title(self) -> str:
        return action_title(self.action)

    @property
    def partly_undone(self) -> bool:
        return bool(self.entry and self.entry.details.get("undone_parts"))

    @property
    def can_be_undone(self) -> bool:
        return bool(self.entry and self.entry.details.get("steps") and not self.entry.undone_at and not self.all_gone)


@require_safe
@workspace_page(Right.READ)
def audit(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    query = parse_form(LogQuery, request.GET, limit=ENTRIES_A_PAGE)
    page = list_entries(actor, workspace, query)
    named = {entry: memories_in(entry) for entry in page.results}
    excerpts = _excerpts(workspace, (UUID(ids[0]) for ids in named.values() if ids))
    sessions = []
    for _, run in groupby(page.results, key=lambda entry: (entry.session, entry.user_id, entry.token_id)):
        entries = list(run)
        rows = [_entry_row(entry, named[entry], excerpts) for entry in entries]
        sessions.append((entries[0], rows, any(row.can_be_undone for row in rows)))
    context = {
        "workspace": workspace,
        "query": query,
        "page": page,
        "sessions": sessions,
        "people": _options(people_in_log(actor, workspace), [entry.user for entry in named]),
        "tokens": _options(tokens_in_log(actor, workspace), [entry.token for entry in named]),
    }
    return render(request, "memories/undo/audit.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.CURATE)
def undo_work(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    work = parse_form(undo.Work, request.GET)
    under_way = request.method == "POST"
    if under_way and (done := undo.undo(actor, workspace, work)).finished:
        count = done.undone_count + _counted_so_far(request)
        skipped = f" Skipped {done.skipped_count:,}." if done.skipped_count else ""
        if count:
            messages.success(request, f"Undid {count:,} change{pluralize(count)}.{skipped}")
        elif done.already_there_count:
            messages.success(request, f"Undone. It had added nothing, so every memory stays.{skipped}")
        else:
            messages.info(request, f"There was nothing left to take back.{skipped}")
        return redirect(reverse("audit", kwargs=workspace.url_kwargs))
    context: dict[str, Any] = {"workspace": workspace, "work": work}
    if under_way:
        context["so_far"] = done.undone_count + _counted_so_far(request)
        return render(request, "memories/undo/undo.html", context)
    preview = undo.preview_undo(actor, workspace, work)
    lines = preview.undone + preview.skipped
    excerpts = _excerpts(workspace, (line.memory_id for line in lines))
    context |= {
        "newest": AuditEntry.objects.select_related("user").get(id=lines[0].entry) if lines else None,
        "preview": preview,
        "undone": [_line_row(line, excerpts) for line in preview.undone],
        "skipped": [_line_row(line, excerpts) for line in preview.skipped],
    }
    return render(request, "memories/undo/undo.html", context)


def _options(in_log: QuerySet[Any], on_page: list[Any]) -> list[Any]:
    """Returns a filter's choices: the newest of the log's, and all those that this page shows."""
    return sorted({*in_log.order_by("-id")[:FILTER_OPTIONS], *filter(None, on_page)}, key=str)


def _counted_so_far(request: HttpRequest) -> int:
    counted = request.POST.get("so_far", "")[:12]
    return int(counted) if counted.isdecimal() else 0


def _excerpts(workspace: Workspace, ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    memories = Memory.objects.filter(workspace=workspace, id__in=list(filter(None, ids)))
    rows = memories.values_list("id", "title", Left("text", EXCERPT_CHARACTERS))
    return {key: " · ".join(filter(None, [title, text])) or "A transcript" for key, title, text in rows}


def _entry_row(entry: AuditEntry, ids: list[str], excerpts: dict[UUID | None, str]) -> Row:
    remarks = [f"and {len(ids) - 1:,} more"] if len(ids) > 1 else []
    remarks += details_in_words(entry)
    first = UUID(ids[0]) if ids else None
    return Row(
        entry.action, first, excerpts.get(first), " · ".join(remarks), entry, len(ids) == 1 and first not in excerpts
    )


def _line_row(line: undo.Line, excerpts: dict[UUID | None, str]) -> Row:
    remark = _WHY_SKIPPED[line.skipped] if line.skipped else ""
    return Row(line.action, line.memory_id, excerpts.get(line.memory_id), remark)
