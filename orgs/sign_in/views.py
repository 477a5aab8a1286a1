import logging
from collections.abc import Callable

from allauth.account import views as account_views
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect import views as oidc_views
from django.conf import settings
from django.core import mail
from django.core.exceptions import ImproperlyConfigured
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from orgs.errors import MAIL_ERRORS, Unavailable
from orgs.http.refusals import refusal_page
from orgs.sign_in.adapters import ProviderAdapter

logger = logging.getLogger(__name__)


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.KORIUM_MAIL_CONFIGURED:
        return render(request, "account/password_reset_without_mail.html")
    if request.method == "POST" and not _mail_server_answers():
        return refusal_page(
            request, Unavailable("The mail server is not answering, or refuses Korium. Try again later.")
        )
    return account_views.password_reset(request)


def _mail_server_answers() -> bool:
    """Asked for every address, so that the reply does not reveal which ones have an account."""
    try:
        with mail.get_connection():
            return True
    except MAIL_ERRORS as error:
        logger.warning("Could not connect to the mail server: %s", error)
        return False


def begin_single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through_provider(oidc_views.login, request, provider_id)


def finish_single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through_provider(_callback, request, provider_id)


def _callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return OAuth2CallbackView.adapter_view(ProviderAdapter(request, provider_id))(request)
    except SocialApp.DoesNotExist:
        raise Http404 from None


def _through_provider(view: Callable[..., HttpResponse], request: HttpRequest, provider_id: str) -> HttpResponse:
    """Calls an allauth view, and shows a page for the provider's failures, which allauth does not catch."""
    try:
        return view(request, provider_id)
    except OSError as error:
        logger.warning("The OIDC provider did not answer: %s", error)
        return refusal_page(request, Unavailable("The sign-in provider did not answer. Try again, or use a password."))
    except ImproperlyConfigured as error:  # As for a subject longer than the 191 characters that allauth takes.
        logger.error("The OIDC provider's answer cannot be used: %s", error)
        reason = f"Korium cannot use what the sign-in provider sent ({error}). Tell the operator, or use a password."
        return refusal_page(request, Unavailable(reason))
