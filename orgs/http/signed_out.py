"""Replies to a request whose sign-in has expired or changed, without losing what was typed."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRedirect

from orgs.http.forms import filled_in, referring_page

# The fields in which people write at length.
WRITTEN_FIELDS = ("title", "text", "emails")


def ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    """Leads to the sign-in form, and from there back to the page that the person was on."""
    is_htmx = "HX-Request" in request.headers
    if request.method != "POST" and not is_htmx:
        return redirect_to_login(request.get_full_path())
    if not is_htmx and (page := unsent_text_page(request)):
        return page
    if request.method == "POST":
        messages.warning(request, "Your sign-in had expired, so that was not done. Sign in, then try again.")
    sign_in = redirect_to_login(referring_page(request) or "/")
    # htmx would follow a plain redirect, and swap the sign-in page into a corner of this one.
    return HttpResponseClientRedirect(sign_in.url, status=403) if is_htmx else sign_in


def unsent_text_page(request: HttpRequest) -> HttpResponse | None:
    """Shows the text of a form that was not accepted, with the sign-in form if needed. None if it had no text.

    The server keeps nothing, since it cannot tell who typed it. static/korium/drafts.js puts it back in its form.
    """
    # A form on another site has no referring page here, and so cannot put its words on ours.
    page = referring_page(request)
    if not page or not (written := filled_in(request.POST, *WRITTEN_FIELDS)):
        return None
    context = {"text": "\n\n".join(written.values()), "next": page}
    return render(request, "orgs/http/unsent_text.html", context, status=403)
