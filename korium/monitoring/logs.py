"""Logs that hold no memory's text, no query and no token, even when something fails."""

import copy
import logging
import traceback
from typing import Any

# These describe a machine or the code. Any other error's message may quote the data that caused it.
QUOTABLE_ERRORS = {
    "AttributeError",
    "ConnectionError",
    "ImportError",
    "ImproperlyConfigured",
    "NameError",
    "OperationalError",
    "TemplateDoesNotExist",
    "TimeoutError",
}


def route_of(request: Any) -> str:
    """Returns the URL pattern that matched. The path is not logged, since it can be an invitation link."""
    if match := getattr(request, "resolver_match", None):
        return f"/{match.route}"
    return "/static/" if request.path.startswith("/static/") else "(no route)"


class DiscreetFormatter(logging.Formatter):
    def __init__(self, error_messages: bool = False) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")
        self.error_messages = error_messages

    def format(self, record: logging.LogRecord) -> str:
        if self.error_messages:
            return super().format(record)
        record = copy.copy(record)
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(record.args, dict) and "exc" in record.args:  # Celery quotes the error in its own line.
            record.args = {**record.args, "exc": type(error).__name__}
        elif isinstance(record.args, tuple):
            record.args = tuple(_summary(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        message = record.getMessage()
        request: Any = getattr(record, "request", None)
        if hasattr(request, "path"):
            # Django escapes the path before it logs it.
            message = message.replace(request.path.encode("unicode_escape").decode(), route_of(request))
        record.msg, record.args, record.exc_info = message, None, None
        record.exc_text = _traceback(error) if error else None
        return super().format(record)


def _summary(error: BaseException) -> str:
    if QUOTABLE_ERRORS.intersection(kind.__name__ for kind in type(error).__mro__):
        return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
    return f"{type(error).__name__} (set KORIUM_LOG_ERROR_MESSAGES=1 to log its message)"


def _traceback(error: BaseException) -> str:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return "\nwhich led to:\n".join(
        f"Traceback (most recent call last):\n{''.join(traceback.format_tb(link.__traceback__))}{_summary(link)}"
        for link in reversed(chain)
    )
