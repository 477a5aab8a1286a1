"""The Search and Answer pages."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import replace_url

from orgs.access import Actor, Right
from orgs.errors import Invalid
from orgs.http.forms import filled_in
from orgs.http.page_views import PageRequest, workspace_page
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.answers.answers import answer
from ranking.queries import MAX_PAGE, Query
from ranking.search.search import search

PAGE_SIZES = (10, 25, 50, MAX_PAGE)


@require_safe
@vary_on_headers("HX-Request")
@workspace_page(Right.READ)
def search_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    # htmx asks while the query is being typed. Enter loads the page, and only that is recorded.
    typing = bool(request.htmx)

    def respond(query: Query) -> dict[str, Any]:
        found = search(actor, workspace, query, record=not typing)
        larger = next((size for size in PAGE_SIZES if size > query.limit), None)
        return {"found": found, "larger_page": larger if len(found.results) == query.limit else None}

    if typing:
        return replace_url(_render(request, workspace, "_results.html", respond), request.get_full_path())
    return _render(request, workspace, "search.html", respond)


@require_safe
@workspace_page(Right.READ)
def answer_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    return _render(request, workspace, "search.html", lambda query: {"answer": answer(actor, workspace, query)})


def _render(
    request: PageRequest, workspace: Workspace, template: str, respond: Callable[[Query], dict[str, Any]]
) -> HttpResponse:
    context = {"workspace": workspace, "query": request.GET.get("q", "").strip(), "also": request.GET.getlist("also")}
    try:
        if context["query"]:
            context |= respond(_asked(request.GET))
    except Invalid as refusal:
        context["search_error"] = refusal.message
    return render(request, f"korium/web/search/{template}", context, status=400 if "search_error" in context else 200)


def _asked(form: QueryDict) -> Query:
    tags = (tag.strip() for tag in form.get("tags", "").split(","))
    return parse(
        Query,
        {
            "query": form.get("q", "").strip(),
            "types": [label for label in form.getlist("type") if label],
            "tags": [tag for tag in tags if tag],
            "also": form.getlist("also"),
            **filled_in(form, "limit"),
        },
    )
