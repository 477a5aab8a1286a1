"""The errors that Korium reports to its callers. Services raise them, and pages, REST, MCP and commands map them."""

from typing import Any

# smtplib raises UnicodeEncodeError for a user name or password that is not ASCII.
MAIL_ERRORS = (OSError, UnicodeEncodeError)

# What pages call a field, where its name would not do. The main text of a form needs no label.
_FIELD_LABELS = {
    "non_field_errors": "",
    "text": "",
    "q": "",
    "saved_at": "Date",
    "slug": "Short name",
    "other_id": "The other memory",
    "replaces": "The memory to replace",
    "also": "Other workspaces",
}


class KoriumError(Exception):
    """A refusal whose message says what happened and what to do. `details` go into a JSON reply beside it."""

    status = 400

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    @property
    def readable(self) -> str:
        """The message for a page. `message` is for programs, and names fields as they send them."""
        return self.message


class Invalid(KoriumError):
    """Bad input, as messages by field."""

    def __init__(self, fields: dict[str, list[str]]) -> None:
        super().__init__(
            " ".join(
                message if field == "non_field_errors" else f"{field}: {message}"
                for field, messages in fields.items()
                for message in messages
            )
        )
        self.fields = fields

    @classmethod
    def of(cls, field: str, message: str) -> "Invalid":
        return cls({field: [message]})

    @property
    def readable(self) -> str:
        return " ".join(
            f"{label}: {message}" if (label := _label(field)) else message
            for field, messages in self.fields.items()
            for message in messages
        )


def _label(field: str) -> str:
    return _FIELD_LABELS.get(field, field.removesuffix("_id").replace("_", " ").capitalize())


class Forbidden(KoriumError):
    status = 403


class NotFound(KoriumError):
    status = 404


class Conflict(KoriumError):
    status = 409


class TooLarge(KoriumError):
    status = 413


class RateLimited(KoriumError):
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(KoriumError):
    status = 503
