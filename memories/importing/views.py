from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, get_args
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memories.importing import imports
from memories.importing.dates import DateOrder
from memories.importing.format_detection import BACKUP
from memories.importing.jobs import ImportStopped
from memories.importing.searchable import count_unsearchable, make_searchable
from memories.models.imports import ImportJob, ImportState
from orgs.access import Actor, Right, can, find_workspace, workspace_rights
from orgs.errors import Conflict, Invalid, TooLarge
from orgs.http.page_views import workspace_page
from orgs.models import Workspace

_RECENT_IMPORTS = 10
_SHOWN_REFUSALS = 100
_QUIET_FOR_LONG = timedelta(seconds=45)


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.READ)
def import_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    errors, status = [], 200
    if request.method == "POST":
        try:
            return _to_job(_upload(request, actor, workspace))
        except Invalid as error:
            errors, status = error.fields["file"], error.status
        except (TooLarge, Conflict) as error:
            errors, status = [error.message], error.status
    rights = workspace_rights(actor, workspace.organization)
    readable = [place for place, held in rights.items() if Right.READ in held]
    context = {
        "workspace": workspace,
        # The personal workspace comes first, so that an import shares nothing unless it is told to.
        "targets": sorted(
            (place for place in rights if Right.CURATE in rights[place]), key=lambda w: not w.is_personal
        ),
        "chosen": request.POST.get("target"),
        "errors": errors,
        "limit": settings.KORIUM_IMPORT_MAX_BYTES,
        "recent": imports.own_imports(actor).filter(workspace__in=readable)[:_RECENT_IMPORTS],
        "unsearchable": count_unsearchable(actor, workspace),
        "can_curate": can(actor, workspace, Right.CURATE),
    }
    return render(request, "memories/importing/import.html", context, status=status)


def _upload(request: HttpRequest, actor: Actor, workspace: Workspace) -> ImportJob:
    if not (file := request.FILES.get("file")):
        raise Invalid.of("file", "Choose a file to import.")
    target = find_workspace(actor, workspace.organization.slug, request.POST.get("target") or "me")
    return imports.upload_file(actor, target, file)


@require_safe
@workspace_page(Right.READ)
def job_page(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    job = imports.read_import(actor, workspace, job_id)
    is_working = job.state in (ImportState.CHECKING, ImportState.RUNNING)
    context = {
        "workspace": workspace,
        "job": job,
        "is_working": is_working,
        "is_quiet": is_working and timezone.now() - job.touched_at > _QUIET_FOR_LONG,
        "loses_trust": BACKUP in job.survey.get("formats", ()) and not can(actor, workspace, Right.MANAGE),
        "samples": list(_samples(job)),
        "refusals": job.refusals.all()[:_SHOWN_REFUSALS],
    }
    return render(request, "memories/importing/job.html", context)


def _samples(job: ImportJob) -> Iterator[dict[str, Any]]:
    for sample in job.survey.get("samples", []):
        yield sample | {"saved_at": sample["saved_at"] and datetime.fromisoformat(sample["saved_at"])}


@require_POST
@workspace_page(Right.READ)
def act_on_job(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    action: Any = request.POST.get("action")
    try:
        if action == "start":
            imports.start_import(actor, workspace, job_id)
        elif action == "stop":
            imports.stop_import(actor, workspace, job_id)
        elif action in get_args(DateOrder):
            imports.choose_date_order(actor, workspace, job_id, action)
        else:
            raise Invalid.of("action", "Choose start, stop, day-first or month-first.")
    except ImportStopped as error:
        messages.info(request, error.message)
    return redirect("import-job", job_id=job_id, **workspace.url_kwargs)


@require_safe
@workspace_page(Right.READ)
def refusals_file(request: HttpRequest, actor: Actor, workspace: Workspace, job_id: UUID) -> HttpResponse:
    job = imports.read_import(actor, workspace, job_id)
    return HttpResponse(
        (f"{refusal}\n" for refusal in job.refusals.iterator()),
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{job.session}-refusals.txt"'},
    )


@require_POST
@workspace_page(Right.CURATE)
def make_searchable_action(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    count = make_searchable(actor, workspace)
    messages.success(request, f"Queued for indexing: {count:,}." if count else "Everything is searchable already.")
    return redirect("import", **workspace.url_kwargs)


def _to_job(job: ImportJob) -> HttpResponse:
    return redirect("import-job", job_id=job.pk, **job.workspace.url_kwargs)
