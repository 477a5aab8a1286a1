from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from korium.web.setup.forms import FirstAdminForm
from memories.language.choice import LanguageChange, change_language
from memories.models.index import Language
from orgs.access import Actor
from orgs.errors import Invalid, KoriumError
from orgs.http.refusals import refusal_page
from orgs.models import Organization
from orgs.names import slug_from
from orgs.sign_in.adapters import PASSWORD_BACKEND
from orgs.workspaces import organizations


@sensitive_post_parameters()
def first_admin_page(request: HttpRequest, key: str) -> HttpResponse:
    try:
        return _first_admin(request, key)
    except KoriumError as error:
        return refusal_page(request, error, "This link can’t be used")


def _first_admin(request: HttpRequest, key: str) -> HttpResponse:
    organizations.check_first_admin_key(key)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        given = form.cleaned_data
        slug = given["slug"] or slug_from(given["name"], "team")
        language = LanguageChange(language=given.pop("language") or Language.ENGLISH)
        try:
            with transaction.atomic():
                admin = organizations.create_first_admin(key, **given | {"slug": slug})
                change_language(Actor(admin), Organization.objects.get().top_workspace, language)
        except Invalid as error:
            for field, problems in error.fields.items():
                form.add_error(field, " ".join(problems))
        else:
            login(request, admin, PASSWORD_BACKEND)
            return redirect("start")
    return render(request, "korium/web/setup/first_admin.html", {"form": form}, status=400 if form.errors else 200)
