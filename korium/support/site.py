from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from korium.support.memories import MemoryAdmin
from korium.support.organizations import OrganizationAdmin
from korium.support.searches import SearchAdmin
from memories.models import Memory
from orgs.access import is_support
from orgs.models import Organization
from ranking.models import SearchRecord

# Each would write something, or list rows without an audit entry.
_LEFT_OUT = {"autocomplete", "logout", "password_change", "password_change_done", "view_on_site"}


class SupportSite(AdminSite):
    site_header = site_title = "Korium support"
    index_title = "Explain a search"
    index_template = "korium/support/index.html"
    enable_nav_sidebar = False

    def __init__(self) -> None:
        super().__init__()
        self.register(SearchRecord, SearchAdmin)
        self.register(Memory, MemoryAdmin)
        self.register(Organization, OrganizationAdmin)

    def has_permission(self, request: HttpRequest) -> bool:
        return is_support(request.user)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded = super().admin_view(view, cacheable)

        def for_support(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            return guarded(request, *args, **kwargs) if self.has_permission(request) else _turn_away(request)

        return for_support

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Sends people to the site's own sign-in, which has the rate limits and single sign-on."""
        return redirect(reverse("admin:index"))

    def get_urls(self) -> list[Any]:
        return [route for route in super().get_urls() if getattr(route, "name", None) not in _LEFT_OUT]


def _turn_away(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        raise PermissionDenied
    return redirect_to_login(request.get_full_path())
