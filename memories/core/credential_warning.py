"""Telling a person, before anything is saved, that what they typed holds a credential."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memories.core.credentials import credential_in

_LABELS = {
    "text": "Your text",
    "title": "Title",
    "key": "Key",
    "scope": "Scope",
    "source": "Source",
    "tags": "Tags",
    "metadata": "Metadata",
}


def credential_warning(request: HttpRequest, cancel: str) -> HttpResponse | None:
    """Returns a page that sends the same form again, or None if it has no credential or the person has agreed."""
    if "keep_credential" in request.POST:
        return None
    form = {name: value for name, value in request.POST.items() if name != "csrfmiddlewaretoken"}
    kinds = {name: kind for name in _LABELS if (kind := credential_in([str(form.get(name, ""))]))}
    if not kinds:
        return None
    context = {
        "kinds": sorted(set(kinds.values())),
        "shown": [(name, _LABELS[name], form.pop(name)) for name in kinds],
        "hidden": form.items(),
        "cancel": cancel,
    }
    return render(request, "memories/credential_warning.html", context, status=409)
