"""Recorded searches, with each result's parts."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.text import Truncator

from korium.support.arithmetic import with_arithmetic
from korium.support.memories import shown_text
from korium.support.read_only_admin import MASKED, ReadOnlyAdmin
from korium.support.run_again import Again, run_again
from korium.support.search_box import matching
from memories.models import Memory, Turn
from orgs.errors import Invalid
from orgs.http.forms import filled_in
from orgs.inputs import parse
from orgs.models import Workspace
from ranking.fade.setting import Setting
from ranking.models import SearchRecord
from ranking.search.records import KEPT_FOR
from ranking.search.understood import Understood

AUTOMATIC = "Not kept: a hook sent it"
ERASED = "Erased: it found a memory that was later forgotten"


def is_masked(record: SearchRecord) -> bool:
    """Whether the search covered a personal workspace. Its query may then be about what that holds."""
    also = record.options["also"]
    return record.workspace.is_personal or (
        bool(also) and Workspace.objects.filter(id__in=also, kind=Workspace.Kind.PERSONAL).exists()
    )


def shown_query(record: SearchRecord) -> str:
    return MASKED if is_masked(record) else record.query or (AUTOMATIC if record.automatic else ERASED)


class SearchAdmin(ReadOnlyAdmin):
    detail_template = "korium/support/search.html"
    list_display = ("asked", "when", "person", "place", "setting_in_force", "largest_fade")
    date_hierarchy = "created_at"
    allowed_lookups = frozenset(f"created_at__{part}" for part in ("year", "month", "day", "gte", "lt"))
    ordering = ("-created_at",)
    search_fields = ("id",)
    search_help_text = "By search id, email, ORG or ORG/WORKSPACE. Combine them with spaces, and pick a date below."

    def get_queryset(self, request: HttpRequest) -> QuerySet[SearchRecord]:
        kept = SearchRecord.objects.filter(created_at__gte=timezone.now() - KEPT_FOR)
        return kept.select_related("user", "workspace__organization")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        return queryset.filter(matching(search_term, "user")), False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        try:
            return super().get_changelist_instance(request)
        except (ValueError, OverflowError) as error:
            # Django's date filter lets these through for a year from 9999 on.
            raise IncorrectLookupParameters(error) from error

    def get_urls(self) -> list[Any]:
        again = self.admin_site.admin_view(self.run_again_view)
        return [path("<uuid:search_id>/run-again/", again, name="run-again"), *super().get_urls()]

    @admin.display(description="query")
    def asked(self, record: SearchRecord) -> str:
        return Truncator(shown_query(record)).chars(80)

    @admin.display
    def when(self, record: SearchRecord) -> datetime:
        return record.created_at

    @admin.display
    def person(self, record: SearchRecord) -> str:
        return str(record.user or "The operator")

    @admin.display(description="workspace")
    def place(self, record: SearchRecord) -> str:
        return record.workspace.path

    @admin.display(description="Memories Fade")
    def setting_in_force(self, record: SearchRecord) -> str:
        return str(Setting(**record.setting))

    @admin.display(description="largest fade_part")
    def largest_fade(self, record: SearchRecord) -> str:
        return f"{min((result['fade_part'] for result in record.results), default=0):.3f}"

    def details(self, row: SearchRecord) -> dict[str, Any]:
        masked = is_masked(row)
        ids = [result["memory_id"] for result in row.results]
        memories = Memory.objects.select_related("workspace").in_bulk(ids)
        return {
            "record": row,
            "masked": masked,
            "query": shown_query(row),
            "understood": [] if masked else Understood(**row.understood).in_words(),
            "scope": "" if masked else row.options.get("scope"),
            "tags": [] if masked else row.options["tags"],
            "also": Workspace.objects.filter(id__in=row.options["also"]).select_related("organization"),
            "setting": Setting(**row.setting),
            "results": [
                with_arithmetic(_shown(result, memories.get(UUID(result["memory_id"]))), row.setting["model"])
                for result in row.results
            ],
        }

    def run_again_view(self, request: HttpRequest, search_id: UUID) -> HttpResponse:
        record = self.find(request, str(search_id))
        if is_masked(record) or not record.query:
            raise PermissionDenied
        typed = filled_in(request.GET, *Again.model_fields)
        try:
            again, problem = parse(Again, typed), ""
        except Invalid as error:
            again, problem = Again(), error.readable
        self.record_look(request, [record], f"search record {record}, run again")
        context = {"record": record, "typed": typed, "problem": problem, "again": run_again(record, again)}
        return self.page(request, "korium/support/run_again.html", "The search, run again", context)


def _shown(result: dict[str, Any], memory: Memory | None) -> dict[str, Any]:
    """Adds the memory's text to a recorded result, or None if the memory has been forgotten."""
    text = None
    if memory:
        said = Turn.objects.filter(memory=memory, number=result["turn"]).first() if result["turn"] else None
        text = shown_text(memory, said.text if said else memory.text)
    return {**result, "text": text, "fresh_from": datetime.fromisoformat(result["fresh_from"])}
