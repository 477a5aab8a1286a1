"""The page that confirms forgetting a memory."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib import messages
from django.db.models import Value
from django.db.models.functions import StrIndex
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from memories.forget.forget import forget_memory
from memories.forget.plan import (
    Choice,
    Forgetting,
    Relatives,
    may_forget,
    preview_forgetting,
    relatives_of,
    suggested_choice,
)
from memories.models import Memory
from memories.types import Status
from orgs.access import Actor, Right, limited_to_own_work
from orgs.http.page_views import workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.models import User, Workspace

# A form takes 1,000 fields at most. The older versions share one checkbox, and further near copies stay.
OPTIONS_LISTED = 200


@dataclass(frozen=True, slots=True)
class Option:
    """A version or near copy, with its checkbox."""

    memory: Memory
    ticked: bool
    allowed: bool
    holds_the_text: bool


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.CURATE)
def forget(request: HttpRequest, actor: Actor, workspace: Workspace, memory_id: UUID) -> HttpResponse:
    relatives = relatives_of(actor, workspace, memory_id)
    user = limited_to_own_work(actor, workspace)
    if request.method == "POST":
        with refusal_as_message(request):
            choice = _ticked(relatives, set(request.POST.getlist("erase")), user)
            return _forgotten(
                request, workspace, forget_memory(actor, workspace, memory_id, request.POST.get("listed", ""), choice)
            )
    this_version_only = "this_version_only" in request.GET
    choice = suggested_choice(actor, workspace, relatives, this_version_only)
    preview = preview_forgetting(actor, workspace, relatives, choice)
    ticked, holding = preview.plan.ids, _holding_its_text(relatives)

    def options(memories: list[Memory]) -> list[Option]:
        return [Option(each, each.id in ticked, may_forget(user, each), each.id in holding) for each in memories]

    context = {
        "workspace": workspace,
        "relatives": relatives,
        "preview": preview,
        "this_version_only": this_version_only,
        "versions": options(relatives.versions[-OPTIONS_LISTED:]),
        "older_versions": len(relatives.versions[:-OPTIONS_LISTED]),
        "near_copies": options(relatives.near_copies[-OPTIONS_LISTED:]),
    }
    return render(request, "memories/forget/forget.html", context, status=409 if request.method == "POST" else 200)


def _holding_its_text(relatives: Relatives) -> set[UUID]:
    if not (text := relatives.memory.text.strip()):
        return set()
    listed = Memory.objects.filter(id__in=[each.id for each in relatives.versions + relatives.near_copies])
    return set(listed.alias(at=StrIndex("text", Value(text))).filter(at__gt=0).values_list("id", flat=True))


def _ticked(relatives: Relatives, ids: set[str], limited_to: User | None) -> Choice:
    if "older" in ids:
        ids |= {str(each.id) for each in relatives.versions[:-OPTIONS_LISTED] if may_forget(limited_to, each)}
    return Choice(
        keep=[version.id for version in relatives.versions if str(version.id) not in ids],
        also=[near.id for near in relatives.near_copies if str(near.id) in ids],
    )


def _forgotten(request: HttpRequest, workspace: Workspace, plan: Forgetting) -> HttpResponse:
    """Says what happened, and shows the version that is current again, if there is one."""
    copies = len(plan.memories) - 1
    said = f"Forgotten, with {copies} cop{pluralize(copies, 'y,ies')}." if copies else "Forgotten."
    replaced = [version.id for version in plan.kept_versions if version.status == Status.REPLACED]
    if restored := Memory.objects.current().filter(id__in=replaced).first():
        messages.success(request, f"{said} This earlier version is current again.")
        return redirect("memory", memory_id=restored.id, **workspace.url_kwargs)
    messages.success(request, said)
    return redirect("memories", **workspace.url_kwargs)
