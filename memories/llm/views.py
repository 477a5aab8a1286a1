from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from memories.llm.client import ModelFailed
from memories.llm.setting import check_language_model
from orgs.access import Actor, Right
from orgs.http.forms import back
from orgs.http.page_views import workspace_page
from orgs.models import Workspace


@require_POST
@workspace_page(Right.CHANGE_SETTINGS)
def check(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    try:
        seconds = check_language_model(actor, workspace)
        messages.success(request, f"The language model works. It answered in {seconds:.1f} s.")
    except ModelFailed as failure:
        messages.error(request, str(failure))
    return back(request, reverse("home", kwargs=workspace.url_kwargs))
