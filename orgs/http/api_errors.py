"""Every REST failure as JSON: `{field: [message]}` for bad input, and `{detail, ...}` for the rest."""

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import Http404, JsonResponse
from rest_framework.exceptions import APIException

from orgs.errors import Invalid, KoriumError, RateLimited


def error_reply(error: Exception) -> JsonResponse | None:
    """None for a fault, which is not the caller's to fix."""
    match error:
        case Invalid():
            return JsonResponse(error.fields, status=400)
        case KoriumError():
            response = JsonResponse({"detail": error.message, **error.details}, status=error.status)
            if isinstance(error, RateLimited):
                response["Retry-After"] = error.retry_after
            if error.status == 401:
                response["WWW-Authenticate"] = "Bearer"
            return response
        case APIException():
            return JsonResponse({"detail": error.detail}, status=error.status_code)
        case Http404():
            return JsonResponse({"detail": "There is nothing at this address."}, status=404)
        case RequestDataTooBig() | TooManyFieldsSent():
            return JsonResponse({"detail": "The request is too large."}, status=413)
    return None
