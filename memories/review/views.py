"""The Review page."""

from typing import Annotated
from uuid import UUID

from django.contrib import messages
from django.db.models import Prefetch, prefetch_related_objects
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import Field

from memories.core.credential_warning import credential_warning
from memories.core.protection import Protected
from memories.models import Turn
from memories.models.review import Kind
from memories.review import duplicate_scan, queue
from memories.review.cards import Card
from memories.review.proposals import origins_with_words
from memories.review.schemas import Bulk, Wording
from memories.review.verdicts import Verdict, settle_item, settle_items
from orgs.access import Actor, Right, may_change_pinned
from orgs.errors import Conflict, Invalid
from orgs.http.forms import back, parse_form, text_refused
from orgs.http.page_views import workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.inputs import Input
from orgs.models import Workspace

# One more than is shown, to tell whether there are more.
SOURCES_READ = 6
TURNS_SHOWN = 4
TURN_CHARACTERS = 400

_DONE = {
    Verdict.CONFIRM: "Confirmed",
    Verdict.EDIT: "Confirmed with your wording",
    Verdict.REJECT: "Rejected",
    Verdict.KEEP_BOTH: "Kept",
    Verdict.CONFLICT: "Marked as a conflict",
    Verdict.ARCHIVE: "Archived",
}


class Place(Input):
    kind: Kind | None = None
    page: Annotated[int, Field(ge=1, le=100_000)] = 1


@require_safe
@workspace_page(Right.READ)
def review(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    place = parse_form(Place, request.GET)
    groups, has_more = queue.list_groups(actor, workspace, place.kind, place.page)
    if not groups and place.page > 1:
        return redirect(request.path + (f"?kind={place.kind}" if place.kind else ""))
    items = [item for group in groups for item in group.items]
    turns = Turn.objects.defer("text").annotate(excerpt=Left("text", TURN_CHARACTERS))
    prefetch_related_objects(
        items,
        Prefetch("memory__origins", origins_with_words()[:SOURCES_READ], "sources"),
        *(Prefetch(f"{side}__turns", turns[:TURNS_SHOWN], "opening") for side in ("memory", "other")),
    )
    is_admin = may_change_pinned(actor, workspace)
    counts = queue.count_by_kind(actor, workspace)
    context = {
        "workspace": workspace,
        "place": place,
        "groups": [([Card.of(item, is_admin) for item in group.items], group.more) for group in groups],
        "has_more": has_more,
        "total": sum(counts.values()),
        "tabs": [(kind, counts.get(kind, 0)) for kind in Kind if kind in counts or kind == place.kind],
        "scan": duplicate_scan.latest_scan(actor, workspace),
    }
    return render(request, "memories/review/review.html", context)


@require_POST
@workspace_page(Right.CURATE)
def settle(request: HttpRequest, actor: Actor, workspace: Workspace, item_id: UUID, verdict: Verdict) -> HttpResponse:
    if warning := credential_warning(request, _review_url(workspace)):
        return warning
    try:
        text = parse_form(Wording, request.POST).text if verdict == Verdict.EDIT else None
        settled = settle_item(actor, workspace, item_id, verdict, text)
        restored = " The version before it is current again." if settled.restored else ""
        messages.success(request, f"{_DONE[verdict]}.{restored} The audit log can undo it.")
    except (Invalid, Conflict, Protected) as error:
        if verdict == Verdict.EDIT:
            return text_refused(request, error, _review_url(workspace))
        messages.error(request, error.readable)
    return back(request, _review_url(workspace))


@require_POST
@workspace_page(Right.CURATE)
def settle_in_bulk(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    with refusal_as_message(request):
        if not (ids := request.POST.getlist("ids")):
            raise Conflict("Select at least one item first.")
        bulk = parse_form(Bulk, request.POST, ids=ids)
        refused = settle_items(actor, workspace, bulk.ids, verdict := Verdict(bulk.action))
        if settled := len(set(bulk.ids)) - len(refused):
            messages.success(request, f"{_DONE[verdict]}: {settled} item{pluralize(settled)}.")
        if refused:
            causes = " ".join(dict.fromkeys(error.readable for error in refused.values()))
            messages.warning(request, f"Passed over {len(refused)} item{pluralize(len(refused))}. {causes}")
    return back(request, _review_url(workspace))


@require_POST
@workspace_page(Right.CURATE)
def scan(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    duplicate_scan.start_scan(actor, workspace)
    return redirect(_review_url(workspace))


@require_safe
@workspace_page(Right.READ)
def scan_progress(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    context = {"workspace": workspace, "scan": duplicate_scan.latest_scan(actor, workspace), "polled": True}
    return render(request, "memories/review/_scan.html", context)


def _review_url(workspace: Workspace) -> str:
    return reverse("review", kwargs=workspace.url_kwargs)
