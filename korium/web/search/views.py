"""The Search and Answer pages."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe
from django_htmx.http import replace_url

from korium.web.search.result_cards import result_cards
from korium.web.typed_fields import browser_zone, tag_list
from orgs.access import Actor, Right
from orgs.errors import Invalid
from orgs.http.forms import filled_in
from orgs.http.page_views import PageRequest, workspace_page
from orgs.http.workspace_picker import choosable, picker, ticked_slugs
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.answers.answers import answer
from ranking.brief.excerpts import searched_words
from ranking.queries import MAX_PAGE, Query
from ranking.search.reading import read_query
from ranking.search.schemas import Result, SearchReply
from ranking.search.search import search

PAGE_SIZES = (10, 25, 50, MAX_PAGE)


@require_safe
@workspace_page(Right.READ)
def search_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    # htmx asks while the query is being typed. Enter loads the page, and only that is recorded.
    typing = bool(request.htmx)

    def respond(query: Query) -> dict[str, Any]:
        found = search(actor, workspace, query, record=not typing)
        context = _with_cards(workspace, query, found, found.results)
        larger = next((size for size in PAGE_SIZES if size > query.limit), None)
        return context | {
            "close": [card for card in context["cards"] if not card.result.weak],
            "weak": [card for card in context["cards"] if card.result.weak],
            "larger_page": larger if len(found.results) == query.limit else None,
        }

    if typing:
        return replace_url(_render(request, actor, workspace, "_results.html", respond), request.get_full_path())
    return _render(request, actor, workspace, "search.html", respond)


@require_safe
@workspace_page(Right.READ)
def answer_page(request: PageRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    def respond(query: Query) -> dict[str, Any]:
        given = answer(actor, workspace, query)
        return _with_cards(workspace, query, given.search, given.sources) | {"answer": given}

    return _render(request, actor, workspace, "search.html", respond)


def _with_cards(workspace: Workspace, query: Query, found: SearchReply, results: list[Result]) -> dict[str, Any]:
    words = searched_words(read_query(query, timezone.now()).subject, found.understood)
    return {"found": found, "words": words, "cards": result_cards(workspace, results, words)}


def _render(
    request: PageRequest, actor: Actor, workspace: Workspace, template: str, respond: Callable[[Query], dict[str, Any]]
) -> HttpResponse:
    text, filters = request.GET.get("q", "").strip(), _filters(request.GET)
    also = ticked_slugs(request, "also")
    options = {"also": also, **filled_in(request.GET, "limit", "literal")}
    context = {"workspace": workspace, "query": text, "filters": filters, **options}
    if template == "search.html":
        others = choosable(actor, workspace, "also")
        context["picker"] = picker("also", others).ticking(list(others.filter(slug__in=also)))
    try:
        if text:
            asked = {"query": text, "timezone": browser_zone(request.GET), **filters, **options}
            context |= respond(parse(Query, asked))
    except Invalid as refusal:
        context["search_error"] = refusal.readable
    return render(request, f"korium/web/search/{template}", context, status=400 if "search_error" in context else 200)


def _filters(form: QueryDict) -> dict[str, Any]:
    """Returns the filters that are set, under the names that `Query` gives them."""
    lists = {"types": list(filter(None, form.getlist("type"))), "tags": tag_list(form.get("tags", ""))}
    return {name: values for name, values in lists.items() if values} | filled_in(form, "scope", "since", "until")
