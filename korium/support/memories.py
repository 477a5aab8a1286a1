"""Each memory's fade as of today."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.text import Truncator

from korium.support.read_only_admin import MASKED, ReadOnlyAdmin
from korium.support.search_box import matching
from memories.age import age_days
from memories.models import Memory
from ranking.fade.broadcast import setting_in_force
from ranking.fade.model_titles import MODEL_TITLES
from ranking.score import fade_part, freshness


@dataclass(frozen=True, slots=True)
class FadeToday:
    fresh_from: datetime
    age_days: int
    freshness: float
    fade_part: float

    @classmethod
    def of(cls, memory: Memory, fresh_from: datetime) -> "FadeToday":
        age = age_days(fresh_from, timezone.now().date())
        fresh = freshness(memory.type, age)
        strength = setting_in_force(memory.workspace.organization_id).strength_in_force
        return cls(fresh_from, age, fresh, fade_part(strength, fresh))


def shown_text(memory: Memory, text: str) -> str:
    return MASKED if memory.workspace.is_personal else text


class MemoryAdmin(ReadOnlyAdmin):
    detail_template = "korium/support/memory.html"
    list_display = (
        "opening",
        "place",
        "label",
        "state",
        "fresh_from",
        "freshness_today",
        "fade_part_today",
        "assuming",
    )
    list_filter = ("type", "status")
    allowed_lookups = frozenset({"type__exact", "status__exact"})
    ordering = ("-saved_at",)
    search_fields = ("id",)
    search_help_text = "By memory id, author’s email, ORG or ORG/WORKSPACE. Combine them with spaces."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Memory]:
        return Memory.objects.select_related("workspace__organization")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return queryset.filter(matching(search_term, "author")), False

    @admin.display(description="memory")
    def opening(self, memory: Memory) -> str:
        opening = memory.title or memory.text[:200] or f"Transcript of {memory.turn_count} turns"
        return shown_text(memory, Truncator(opening).chars(80))

    @admin.display(description="workspace")
    def place(self, memory: Memory) -> str:
        return memory.workspace.path

    @admin.display(description="type")
    def label(self, memory: Memory) -> str:
        return memory.type

    @admin.display(description="status")
    def state(self, memory: Memory) -> str:
        return memory.status

    @admin.display(description="freshness")
    def freshness_today(self, memory: Memory) -> str:
        return f"{FadeToday.of(memory, memory.fresh_from).freshness:.3f}"

    @admin.display(description="fade_part")
    def fade_part_today(self, memory: Memory) -> str:
        return f"{FadeToday.of(memory, memory.fresh_from).fade_part:.3f}"

    @admin.display(description="these figures assume")
    def assuming(self, memory: Memory) -> str:
        setting = setting_in_force(memory.workspace.organization_id)
        assumed = f"Memories Fade at {setting.strength_in_force:g}"
        return assumed if setting.model == "fade" else f"{assumed}, but search uses {MODEL_TITLES[setting.model]}"

    def details(self, row: Memory) -> dict[str, Any]:
        passages = [(turn.number, f"{turn.speaker}: {turn.text}", turn.fresh_from) for turn in row.turns.all()]
        return {
            "memory": row,
            "setting": setting_in_force(row.workspace.organization_id),
            "passages": [
                (turn, shown_text(row, text), FadeToday.of(row, fresh_from))
                for turn, text, fresh_from in passages or [(0, row.text, row.fresh_from)]
            ],
        }
