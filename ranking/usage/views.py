from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from orgs.access import Actor, Right
from orgs.http.forms import parse_form
from orgs.http.page_views import workspace_page
from orgs.http.refusals import refusal_as_message
from orgs.models import Workspace
from ranking.tuning.questions import NewQuestion, save_question
from ranking.usage.charts import bar_chart, totals_by_agent
from ranking.usage.report import read_usage


@require_safe
@workspace_page(Right.ADMINISTER)
def usage_page(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    usage = read_usage(actor, workspace)
    context = {
        "workspace": workspace,
        "usage": usage,
        "searches": bar_chart("Searches a day", usage.days, lambda activity: activity.searches),
        "saves": bar_chart("Saves a day", usage.days, lambda activity: activity.saves),
        "agents": totals_by_agent(usage.days),
    }
    return render(request, "ranking/usage/usage.html", context)


@require_POST
@workspace_page(Right.ADMINISTER)
def save_as_question(request: HttpRequest, actor: Actor, workspace: Workspace) -> HttpResponse:
    with refusal_as_message(request):
        save_question(actor, workspace, parse_form(NewQuestion, request.POST, expected=request.POST.getlist("memory")))
        messages.success(request, "Saved as a question. Tuning will now check that this answer stays first.")
    return redirect(reverse("usage", kwargs=workspace.url_kwargs) + "#feedback")
