"""What every support page shares: it changes nothing, and the organization is told of each look."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from orgs import audit
from orgs.access import Actor, is_support
from orgs.models import Organization, User

LOOKED = "support.looked"
MASKED = "Masked: personal workspace"


class ReadOnlyAdmin(admin.ModelAdmin):
    detail_template: str
    actions = None
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    sortable_by = ()
    allowed_lookups: frozenset[str] = frozenset()

    def organizations_of(self, rows: Iterable[Any]) -> set[Organization]:
        return {row.workspace.organization for row in rows}

    def details(self, row: Any) -> dict[str, Any]:
        """The context of `detail_template`."""
        raise NotImplementedError

    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_support(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_support(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        # Django allows any lookup on a model's own fields, and ?query__startswith= would spell out a masked one.
        return lookup in self.allowed_lookups and "\x00" not in value

    def get_urls(self) -> list[Any]:
        return [route for route in super().get_urls() if not (route.name or "").endswith("_history")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})
        if listing := (getattr(response, "context_data", None) or {}).get("cl"):
            self.record_look(request, listing.result_list, f"a list of {self.opts.verbose_name_plural}")
        return response

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        row = self.find(request, object_id)
        self.record_look(request, [row], f"{self.opts.verbose_name} {row}")
        title = f"{str(self.opts.verbose_name).capitalize()} {row}"
        return self.page(request, self.detail_template, title, self.details(row))

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if request.method not in ("GET", "HEAD"):
            raise PermissionDenied
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return row

    def record_look(self, request: HttpRequest, rows: Iterable[Any], at: str) -> None:
        assert isinstance(request.user, User)
        for organization in self.organizations_of(rows):
            audit.record(Actor(request.user), LOOKED, organization=organization, details={"at": at})

    def page(self, request: HttpRequest, template: str, title: str, context: dict[str, Any]) -> HttpResponse:
        frame = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, template, frame | context)
