"""Makes every form safe to send twice, with no change to the form or its view.

Django masks the CSRF token afresh each time it renders a page, so the masked token identifies that rendering. A POST
that equals the last successful one from the same rendering is a repeat, and never reaches the view. A double click
waits for the first request and gets its reply. A later reload is told that the form was already sent.
"""

import json
import logging
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_htmx.http import HttpResponseClientRefresh
from psycopg.errors import QueryCanceled

from orgs.errors import Conflict
from orgs.http.forms import referring_page
from orgs.http.refusals import refusal_page
from orgs.models import FormSubmission

# A stored reply goes out of date, and may show a secret, so it is replayed only this long.
REPLAY_SECONDS = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Submission:
    page: bytes
    fingerprint: str
    cipher: Fernet

    @classmethod
    def of(cls, request: HttpRequest) -> "_Submission | None":
        """Returns None for a request that did not come from a rendered page."""
        # htmx sends the whole page's token as a header, while each fragment's form has its own.
        token = request.headers.get("X-CSRFToken") or request.POST.get("csrfmiddlewaretoken", "")
        if len(token) != CSRF_TOKEN_LENGTH:
            return None
        files = [(file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
        sent = json.dumps([token, request.get_full_path(), list(request.POST.lists()), files])
        cipher = Fernet(urlsafe_b64encode(_digest("key", sent)))
        return cls(_digest("page", token), _digest("fingerprint", sent).hex(), cipher)

    def lock(self) -> None:
        self._call("pg_advisory_lock")

    def unlock(self) -> None:
        self._call("pg_advisory_unlock")

    def _call(self, function: str) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [int.from_bytes(self.page[:8], signed=True)])


class RepeatedFormMiddleware:
    """Goes before SessionMiddleware, so that the reply that it stores has the session and message cookies."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponseBase:
        request.locked_submission, request.is_repeat = None, False
        response = self.get_response(request)
        if submission := request.locked_submission:
            try:
                if not request.is_repeat and isinstance(response, HttpResponse) and response.status_code < 400:
                    _store(submission, request, response)
            except DatabaseError as error:
                logger.warning("A form was handled, but could not be recorded as sent: %s", error)
            finally:
                with suppress(DatabaseError):  # A lost connection has released its lock.
                    submission.unlock()
        return response

    def process_view(self, request: Any, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        # REST and OAuth routes are exempt from CSRF, and their bodies must stay unread.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if not (submission := _Submission.of(request)):
            return None
        try:
            submission.lock()
            request.locked_submission = submission
            first = FormSubmission.objects.filter(
                page=submission.page.hex(), fingerprint=submission.fingerprint, expires_at__gt=timezone.now()
            ).first()
        except DatabaseError as error:
            if isinstance(error.__cause__, QueryCanceled):  # The wait has passed the statement time limit.
                return refusal_page(request, Conflict("This form was already sent, and is still being handled."))
            return None  # The view meets the same outage, and only a view's error gets the 503 page.
        if first is None:
            return None
        request.is_repeat = True
        return _replay(submission, request, first) or _already_sent(request)


def _store(submission: _Submission, request: HttpRequest, response: HttpResponse) -> None:
    sessions = [request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")]
    if changed := response.cookies.get(settings.SESSION_COOKIE_NAME):
        sessions.append(changed.value)
    head = {
        "sessions": sessions,
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
    }
    now = timezone.now()
    # Signed-out forms are remembered only briefly, or anyone could fill the table.
    seconds = settings.SESSION_COOKIE_AGE if request.user.is_authenticated else REPLAY_SECONDS
    FormSubmission.objects.filter(expires_at__lt=now).delete()
    FormSubmission(
        page=submission.page.hex(),
        fingerprint=submission.fingerprint,
        reply=submission.cipher.encrypt(json.dumps(head).encode() + b"\n" + response.content),
        expires_at=now + timedelta(seconds=seconds),
    ).save()


def _replay(submission: _Submission, request: HttpRequest, first: FormSubmission) -> HttpResponse | None:
    """Rebuilds the first reply. Returns None if it is too old, or the browser has since signed out."""
    try:
        line, _, content = submission.cipher.decrypt(bytes(first.reply), REPLAY_SECONDS).partition(b"\n")
    except InvalidToken:
        return None
    head = json.loads(line)
    if request.COOKIES.get(settings.SESSION_COOKIE_NAME, "") not in head["sessions"]:
        return None
    response = HttpResponse(content, status=head["status"], headers=head["headers"])
    for cookie in head["cookies"]:
        response.cookies.load(cookie)
    return response


def _already_sent(request: Any) -> HttpResponse:
    messages.info(request, "That form was already sent, so nothing was done again.")
    return HttpResponseClientRefresh() if request.htmx else redirect(referring_page(request) or "start")


def _digest(purpose: str, value: str) -> bytes:
    return salted_hmac(f"orgs.http.repeats.{purpose}", value, algorithm="sha256").digest()
