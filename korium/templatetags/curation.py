"""Curation's parts of other pages: {% load curation %}."""

from typing import Any

from django import template
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.template import Context
from django.urls import reverse

from korium.web.settings import views
from memories.models import Memory
from memories.review import queue
from memories.review.proposals import EXCERPT_CHARACTERS, origins_with_words
from memories.review.relations import conflicts_of
from memories.types import MemoryType
from orgs.access import Actor, limited_to_own_work
from orgs.models import Workspace

register = template.Library()
register.inclusion_tag("korium/web/settings/_reconcile_card.html")(views.reconcile_card)

RELATED_SHOWN = 50


@register.simple_tag
def review_count(workspace: Workspace) -> str:
    count = queue.open_count(workspace)
    return f"{count - 1}+" if count == queue.MOST_COUNTED else str(count or "")


@register.simple_tag(takes_context=True)
def workspace_url(context: Context, name: str, **kwargs: Any) -> str:
    return reverse(name, kwargs=context["workspace"].url_kwargs | kwargs)


@register.inclusion_tag("korium/web/memory/_actions.html", takes_context=True)
def memory_actions(context: Context, memory: Memory) -> dict[str, Any]:
    can, user = context["nav"].can, context["user"]
    pairs = conflicts_of(memory).values_list("memory", "other")[:RELATED_SHOWN]
    rivals = Memory.objects.filter(id__in=[other if one == memory.id else one for one, other in pairs])
    return {
        "memory": memory,
        "workspace": context["nav"].workspace,
        "can": can,
        "can_forget": can["curate"] and limited_to_own_work(Actor(user), memory.workspace) in (None, memory.author),
        "types": list(MemoryType),
        "waiting": queue.open_items(memory.workspace_id).filter(queue.about(memory)).first(),
        "conflicts": _excerpts(rivals),
        "origins": origins_with_words().filter(memory=memory)[:RELATED_SHOWN],
        "linked": _excerpts(Memory.objects.filter(links__target=memory).order_by("-links__id")),
    }


def _excerpts(memories: QuerySet[Memory]) -> list[dict[str, Any]]:
    rows = memories.values_list("id", "title", Left("text", EXCERPT_CHARACTERS))[:RELATED_SHOWN]
    return [{"id": memory_id, "title": title, "text": text} for memory_id, title, text in rows]
