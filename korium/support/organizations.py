"""An organization's setting and its history."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin

from korium.support.read_only_admin import ReadOnlyAdmin
from memories.models.index import ModelChoice
from orgs.models import Organization
from ranking.fade.history import SettingChange, change_entries
from ranking.fade.setting import stored_setting


class OrganizationAdmin(ReadOnlyAdmin):
    detail_template = "korium/support/organization.html"
    list_display = ("name", "slug", "memories_fade", "language")
    ordering = ("slug",)
    search_fields = ("name", "slug")
    search_help_text = "By name or slug."

    @admin.display(description="Memories Fade")
    def memories_fade(self, organization: Organization) -> str:
        return str(stored_setting(organization.id))

    @admin.display(description="Language")
    def language(self, organization: Organization) -> str:
        choice = ModelChoice.objects.filter(organization=organization).first() or ModelChoice()
        return str(choice) if choice.ready else f"{choice} (not ready) {choice.failure}".strip()

    def organizations_of(self, rows: Iterable[Organization]) -> set[Organization]:
        return set(rows)

    def details(self, row: Organization) -> dict[str, Any]:
        changes = list(map(SettingChange.of, change_entries(row.id)))
        return {"organization": row, "setting": stored_setting(row.id), "changes": changes}
