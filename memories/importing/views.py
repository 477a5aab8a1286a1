from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, get_args
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memories.importing import imports, report
from memories.importing.dates import DateOrder
from memories.importing.jobs import ImportStopped
from memories.importing.options import ImportOptions
from memories.importing.pipeline import planned_counts
from memories.importing.reading import COLUMN_ROLES
from memories.importing.searchable import count_unsearchable, make_searchable
from memories.importing.sync import TooManyGone
from memories.models.imports import ImportJob, ImportState, RowOutcome
from memories.types import MemoryType
from orgs.access import Actor, Right, can, find_workspace, workspaces_with_role
from orgs.errors import Conflict, Invalid, TooLarge
from orgs.http.forms import filled_in
from orgs.http.page_views import workspace_page
from orgs.http.paging import paginate
from orgs.http.workspace_menu import menu, slug_chosen
from orgs.inputs import parse
from orgs.models import Role, Workspace

_RECENT_IMPORTS = 10
_SHOWN_REFUSALS = 100
_SHOWN_PATHS = 200
_ROWS_ON_A_PAGE = 25
_QUIET_FOR_LONG = timedelta(seconds=45)


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.READ)
def import_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    errors, status = [], 200
    if request.method == "POST":
        try:
            return _to_job(_upload(request, actor, workspace))
        except Invalid as error:
            errors, status = error.fields.get("file") or [error.readable], error.status
        except (TooLarge, Conflict) as error:
            errors, status = [error.readable], error.status
    readable = workspaces_with_role(actor, Role.VIEWER).filter(organization=workspace.organization_id)
    recent = imports.own_imports(actor).filter(workspace__in=readable)[:_RECENT_IMPORTS]
    context = {
        "workspace": workspace,
        "targets": menu(actor, workspace, "import", slug_chosen(request, "import") or workspace.slug),
        "form": request.POST,
        "types": [label.value for label in MemoryType],
        "errors": errors,
        "limit": settings.KORIUM_IMPORT_MAX_BYTES,
        "recent": [(job, report.undo_state(job)) for job in recent],
        "unsearchable": count_unsearchable(actor, workspace),
        "can_curate": can(actor, workspace, Right.CURATE),
    }
    return render(request, "memories/importing/import.html", context, status=status)


def _upload(request: HttpRequest, actor: Actor, workspace: Workspace) -> ImportJob:
    if not (file := request.FILES.get("file")):
        raise Invalid.of("file", "Choose a file to import.")
    target = find_workspace(actor, workspace.organization.slug, slug_chosen(request, "import") or "me")
    tags = [tag.strip().removeprefix("#") for tag in request.POST.get("tags", "").split(",") if tag.strip(" #")]
    options = parse(ImportOptions, filled_in(request.POST, "sync", "type", "scope") | {"tag": tags})
    return imports.upload_file(actor, target, file, file.name or "", options, modified=_file_time(request))


def _file_time(request: HttpRequest) -> datetime | None:
    """Returns the file's own time, which import.js sends as epoch milliseconds. A wrong clock gives none."""
    with suppress(ValueError, OverflowError, OSError):
        modified = datetime.fromtimestamp(int(request.POST.get("modified", "")) / 1000, UTC)
        if modified.year > 1980:
            return min(modified, timezone.now())
    return None


@require_safe
@workspace_page(Right.READ)
def job_page(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    job = imports.read_import(actor, workspace, job_id)
    is_working = job.state in (ImportState.CHECKING, ImportState.RUNNING)
    context: dict[str, Any] = {
        "workspace": workspace,
        "job": job,
        "is_working": is_working,
        "is_quiet": is_working and timezone.now() - job.touched_at > _QUIET_FOR_LONG,
    }
    if not is_working:
        context |= {
            "undo_state": report.undo_state(job),
            "loses_trust": "Korium backup" in job.summary.get("formats", ())
            and not can(actor, workspace, Right.MANAGE),
            "notices": list(report.notice_groups(job, _SHOWN_PATHS)),
            "refusals": job.refusals.all()[:_SHOWN_REFUSALS],
            "columns": _column_choices(job),
        }
    if job.state == ImportState.READY:
        context |= _preview(request, job)
    return render(request, "memories/importing/job.html", context)


def _preview(request: HttpRequest, job: ImportJob) -> dict[str, Any]:
    counts = Counter(planned_counts(job))
    # A sync's few changes would be lost among its unchanged files.
    rows = report.memory_rows(job).exclude(outcome=RowOutcome.KEEP) if job.sync_name else report.memory_rows(job)
    page = paginate(rows, ["number"], request.GET.get("cursor"), _ROWS_ON_A_PAGE)
    return {
        "counts": counts,
        "has_work": bool(job.summary["rows"] or counts["removed"]),
        "unsearchable": report.count_unsearchable_rows(job),
        "undated": report.rows_with_new_text(job).filter(dated_by="").count(),
        # A zip's own time says only when it was packed.
        "file_date": job.file_modified if job.summary["only_path"] else None,
        "page": page,
        "rows": [report.previewed(row) for row in page.results],
    }


def _column_choices(job: ImportJob) -> dict[str, Any] | None:
    """Returns a table's headings, and each role with the heading that is read for it."""
    if not (columns := job.summary.get("columns")) or not job.chunks.exists():
        return None
    names = [name for name in dict.fromkeys(columns["names"]) if name]
    return {"names": names, "roles": [(role, columns["chosen"].get(role, "")) for role in COLUMN_ROLES]}


@require_POST
@workspace_page(Right.READ)
def act_on_job(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    action = request.POST.get("action")
    try:
        if action == "start":
            imports.start_import(actor, workspace, job_id, **filled_in(request.POST, "date", "force"))
        elif action == "stop":
            imports.stop_import(actor, workspace, job_id)
        elif action == "columns":
            choices = [f"{role}={request.POST.get(f'{role}_column', '')}" for role in COLUMN_ROLES]
            imports.read_again(actor, workspace, job_id, column=choices)
        elif action in get_args(DateOrder):
            imports.read_again(actor, workspace, job_id, date_order=action)
        else:
            raise Invalid.of("action", "Choose start, stop, columns, day-first or month-first.")
    except ImportStopped as error:
        messages.info(request, error.readable)
    except TooManyGone as error:
        messages.error(request, f"{error.readable} Nothing was changed. Tick the box if that is right.")
    except Invalid as error:
        messages.error(request, error.readable)
    return redirect("import-job", job_id=job_id, **workspace.url_kwargs)


@require_safe
@workspace_page(Right.READ)
def refusals_file(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    job = imports.read_import(actor, workspace, job_id)
    return _text_file(f"import-{job.pk.hex[:8]}-refusals.txt", job.refusals.iterator())


@require_safe
@workspace_page(Right.READ)
def notices_file(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    job = imports.read_import(actor, workspace, job_id)
    return _text_file(f"import-{job.pk.hex[:8]}-notes.txt", report.report_lines(job))


def _text_file(name: str, lines: Iterable[object]) -> HttpResponse:
    return HttpResponse(
        (f"{line}\n" for line in lines),
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@require_POST
@workspace_page(Right.CURATE)
def make_searchable_action(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    count = make_searchable(actor, workspace)
    messages.success(request, f"Queued for indexing: {count:,}." if count else "Everything is searchable already.")
    return redirect("import", **workspace.url_kwargs)


def _to_job(job: ImportJob) -> HttpResponse:
    return redirect("import-job", job_id=job.pk, **job.workspace.url_kwargs)
