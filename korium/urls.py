"""Mounts every feature's routes.

A feature's urls.py has up to three lists: `pages` and `rest`, both under a workspace, and `site`, at the root.
/healthz and /metrics are answered by korium.monitoring.middleware, and /mcp by korium.asgi.
"""

from django.contrib import admin
from django.urls import include, path

from korium.hook import urls as hook
from korium.web.connect import urls as connect_pages
from korium.web.entities import urls as entities_pages
from korium.web.graph import urls as graph_pages
from korium.web.home import urls as home_pages
from korium.web.memory import urls as memory_pages
from korium.web.memory_list import urls as memory_list_pages
from korium.web.search import urls as search_pages
from korium.web.settings import urls as settings_pages
from korium.web.setup import urls as setup_pages
from memories import urls as memories
from memories.edit import urls as edit
from memories.exporting import urls as exporting
from memories.extraction import urls as extraction
from memories.forget import urls as forget
from memories.importing import urls as importing
from memories.language import urls as language
from memories.llm import urls as llm
from memories.review import urls as review
from memories.undo import urls as undo
from orgs.http import error_pages
from orgs.members import urls as members
from orgs.oauth import urls as oauth
from orgs.sign_in import urls as sign_in
from orgs.tokens import urls as tokens
from orgs.workspaces import urls as workspaces
from ranking.answers import urls as answers
from ranking.brief import urls as brief
from ranking.fade import urls as fade
from ranking.formulas import urls as formulas
from ranking.search import urls as search
from ranking.tuning import urls as tuning
from ranking.upkeep import urls as upkeep
from ranking.usage import urls as usage

pages = [
    *connect_pages.pages,
    *entities_pages.pages,
    *graph_pages.pages,
    *home_pages.pages,
    *memory_pages.pages,
    *memory_list_pages.pages,
    *search_pages.pages,
    *settings_pages.pages,
    *exporting.pages,
    *extraction.pages,
    *forget.pages,
    *importing.pages,
    *llm.pages,
    *review.pages,
    *undo.pages,
    *members.pages,
    *workspaces.pages,
    *tuning.pages,
    *upkeep.pages,
    *usage.pages,
]
rest = [
    *hook.rest,
    *edit.rest,
    *extraction.rest,
    *forget.rest,
    *importing.rest,
    *language.rest,
    *llm.rest,
    *review.rest,
    *undo.rest,
    *memories.rest,
    *members.rest,
    *workspaces.rest,
    *answers.rest,
    *brief.rest,
    *fade.rest,
    *formulas.rest,
    *search.rest,
    *tuning.rest,
    *usage.rest,
]
site = [
    *hook.site,
    *home_pages.site,
    *setup_pages.site,
    *members.site,
    *oauth.site,
    *sign_in.site,
    *tokens.site,
    *workspaces.site,
]

urlpatterns = [
    path("api/v1/orgs/<slug:org>/workspaces/<slug:workspace>/", include(rest)),
    path("w/<slug:org>/<slug:workspace>/", include(pages)),
    *site,
    path("api/v1/", include("korium.api_docs.urls")),
    path("admin/", admin.site.urls),
]

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error
