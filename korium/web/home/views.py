"""A workspace's Home page, with its composer."""

from django.contrib import messages
from django.db.models import Case, F, When
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from korium.web.home.overview import overview_of
from korium.web.typed_fields import decimal, text_and_tags
from memories.core.browse import Browse
from memories.core.cards import as_cards
from memories.core.credential_warning import credential_warning
from memories.core.drafts import Draft
from memories.core.selectors import NEWEST_FIRST, matching_memories
from memories.save import save_memory
from orgs.access import Actor, Right, is_support, workspaces_with_role
from orgs.errors import KoriumError
from orgs.http.forms import filled_in
from orgs.http.page_views import workspace_page
from orgs.inputs import parse
from orgs.models import Organization, Role, User, Workspace

LATEST_SHOWN = 5


@require_http_methods(["GET", "HEAD", "POST"])
@workspace_page(Right.READ)
def home_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    if request.method != "POST":
        return _home(request, actor, workspace)
    try:
        draft = _composed(request.POST)
        if warning := credential_warning(request, request.path):
            return warning
        saved = save_memory(actor, workspace, draft)
    except KoriumError as refusal:
        return _home(request, actor, workspace, refusal)
    if saved.message:
        messages.info(request, saved.message)
        return redirect("memory", memory_id=saved.memory.id, **workspace.url_kwargs)
    messages.success(request, "Saved.")
    return redirect("home", **workspace.url_kwargs)


def _composed(form: QueryDict) -> Draft:
    text, tags = text_and_tags(form)
    fields = filled_in(form, "title", "key", "scope", "type", "source", "saved_at")
    return parse(Draft, {"text": text, "tags": tags, "importance": decimal(form.get("importance", "")), **fields})


def _home(request: HttpRequest, actor: Actor, workspace: Workspace, refusal: KoriumError | None = None) -> HttpResponse:
    overview = overview_of(actor, workspace, timezone.now().date())
    cards = as_cards(matching_memories(actor, workspace, parse(Browse, {})))
    context = {
        "workspace": workspace,
        "overview": overview,
        "latest": cards.order_by(*NEWEST_FIRST)[:LATEST_SHOWN],
        "older": cards.filter(id=overview.older_id).first() if overview.older_id else None,
        "form": request.POST if refusal else filled_in(request.GET, "title", "text"),
        "refusal": refusal,
    }
    return render(request, "korium/web/home/home.html", context, status=refusal.status if refusal else 200)


def start(request: HttpRequest) -> HttpResponse:
    """Sends a visitor to their first workspace, or says why they have none."""
    if not isinstance(request.user, User):
        return (
            redirect("account_login")
            if Organization.objects.exists()
            else render(request, "korium/web/home/not_set_up.html")
        )
    readable = workspaces_with_role(Actor(request.user), Role.VIEWER)
    active_and_shared_first = (F("archived_at").asc(nulls_first=True), F("owner").asc(nulls_first=True))
    top_first = Case(When(kind=Workspace.Kind.TOP, then=0), default=1)
    if first := readable.order_by(*active_and_shared_first, "organization__name", top_first, "name").first():
        return redirect("home", **first.url_kwargs)
    return redirect("admin:index") if is_support(request.user) else render(request, "korium/web/home/no_workspace.html")
