from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memories.extraction.extraction import Chat, facts_of, get_extraction, start_extraction
from memories.extraction.pasted_chats import pasted_chat
from memories.llm.client import enabled_for
from orgs.access import Actor, Right
from orgs.errors import Invalid
from orgs.http.page_views import workspace_page
from orgs.inputs import parse
from orgs.models import Workspace


@workspace_page(Right.SAVE)
def extract(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    text, errors = request.POST.get("text", ""), []
    if request.method == "POST":
        try:
            saved = request.POST.get("memory_id")
            job = start_extraction(actor, workspace, parse(Chat, {"memory_id": saved}) if saved else pasted_chat(text))
            return redirect("extraction", **workspace.url_kwargs, extraction_id=job.id)
        except Invalid as refusal:
            errors = [message for field in refusal.fields.values() for message in field]
    context = {
        "workspace": workspace,
        "text": text,
        "errors": errors,
        "by_model": enabled_for(workspace.organization_id),
    }
    return render(request, "memories/extraction/extract.html", context, status=400 if errors else 200)


@workspace_page(Right.READ)
def extraction(request: HttpRequest, actor: Actor, workspace: Workspace, extraction_id: UUID) -> HttpResponse:
    job = get_extraction(actor, workspace, extraction_id)
    return render(
        request, "memories/extraction/extraction.html", {"workspace": workspace, "job": job, "facts": facts_of(job)}
    )
