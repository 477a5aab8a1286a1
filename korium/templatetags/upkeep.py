"""Tags for nightly upkeep: {% load upkeep %}."""

from typing import Any

from django import template

from orgs.access import Actor
from orgs.models import Workspace
from ranking.upkeep import archiving, reports

register = template.Library()
register.filter("outcome", reports.outcome)


@register.simple_tag
def archiving_is_on(workspace: Workspace) -> bool:
    return archiving.archiving_is_on(workspace.organization_id)


@register.inclusion_tag("ranking/upkeep/_summary.html", takes_context=True)
def upkeep_summary(context: template.Context, workspace: Workspace) -> dict[str, Any]:
    """For Home: the patterns that wait for review, and the latest report."""
    actor = Actor(context["request"].user)
    return {
        "workspace": workspace,
        "patterns": reports.proposed_patterns(actor, workspace),
        "run": reports.runs_of(actor, workspace).first(),
    }
