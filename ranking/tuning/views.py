"""The tuning parts of the Settings page, and their buttons."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from memories.review.relations import mark_replaced
from orgs.access import Actor, Right
from orgs.http.page_views import PageRequest, workspace_page
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.tuning.jobs import sweep
from ranking.tuning.model_comparison import compare_models
from ranking.tuning.preview_panel import preview_context
from ranking.tuning.questions import NewQuestion, remove_question, save_question, unmark_answer
from ranking.tuning.sweep_panel import findings_context


@require_safe
@workspace_page(Right.READ)
def model_comparison(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context = {"workspace": workspace, "comparison": compare_models(actor, workspace, timezone.now().date())}
    template = "ranking/tuning/_model_comparison.html" if request.htmx else "ranking/tuning/model_comparison.html"
    return render(request, template, context)


@require_safe
@workspace_page(Right.READ)
def preview_part(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context = preview_context(actor, workspace, request.GET)
    return render(request, "ranking/tuning/_previewed.html", context, status=400 if "preview_error" in context else 200)


@require_safe
@workspace_page(Right.READ)
def findings_part(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    return render(request, "ranking/tuning/_found.html", findings_context(actor, workspace, request.GET))


@require_POST
@workspace_page(Right.READ)
def start_sweep(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    sweep(actor, workspace)
    return _done(request, workspace, "The sweep has started.")


@require_POST
@workspace_page(Right.CURATE)
def mark_answer(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    question, _ = save_question(actor, workspace, _marked(request), replace_answers="replace" in request.POST)
    message = "Saved as the right answer." if len(question.answers) == 1 else "Saved as another right answer."
    return _done(request, workspace, message, question.query)


@require_POST
@workspace_page(Right.CURATE)
def unmark(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    marked = _marked(request)
    unmark_answer(actor, workspace, marked.query, marked.expected[0])
    return _done(request, workspace, "No longer a right answer.", marked.query)


@require_POST
@workspace_page(Right.CURATE)
def remove(request: PageRequest, actor: Actor, workspace: Workspace, question_id: int) -> HttpResponse:
    remove_question(actor, workspace, question_id)
    return _done(request, workspace, "The question is removed.")


@require_POST
@workspace_page(Right.CURATE)
def replace_old_one(
    request: PageRequest, actor: Actor, workspace: Workspace, old_id: UUID, new_id: UUID
) -> HttpResponse:
    notice = mark_replaced(actor, workspace, old_id, new_id)
    return _done(request, workspace, notice or "Replaced. The old one stays in the answer’s history.")


def _marked(request: PageRequest) -> NewQuestion:
    answer = {"memory_id": request.POST.get("memory_id"), "turn": request.POST.get("turn") or None}
    return parse(NewQuestion, {"query": request.POST.get("query"), "expected": [answer]})


def _done(request: PageRequest, workspace: Workspace, message: str, query: str = "") -> HttpResponse:
    if request.htmx:
        response = render(
            request, "ranking/tuning/_done.html", {"message": message, "workspace": workspace, "query": query}
        )
        return trigger_client_event(response, "questions-changed")
    messages.success(request, message)
    return _to_settings(workspace, query)


def _to_settings(workspace: Workspace, query: str) -> HttpResponse:
    asked = {"q": query} if query else {"tuning": "on"}
    return redirect(reverse("settings", kwargs=workspace.url_kwargs, query=asked))
