"""Reading the fields that several forms share, as people type them."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

from korium.web.hashtags import split_tags
from orgs.errors import Invalid
from orgs.http.forms import filled_in


def text_and_tags(form: Mapping[str, Any]) -> tuple[str, list[str]]:
    """Returns the form's text without the #tags that end it, and those tags."""
    text, tags = split_tags(filled_in(form, "text").get("text", ""))
    if tags and not text:
        raise Invalid.of("text", "Write something besides the tags.")
    return text, tags


def tag_list(written: str) -> list[str]:
    """Reads "ops, #billing" as two tags."""
    return [tag for part in written.split(",") if (tag := part.strip().removeprefix("#"))]


def decimal(written: str) -> str | None:
    """Accepts a decimal comma. Returns None for an empty field."""
    return written.strip().replace(",", ".") or None


def browser_zone(form: Mapping[str, Any]) -> str:
    """Returns the time zone that timezone.js sent. Nobody typed it, so an unknown one is UTC and no error."""
    try:
        return ZoneInfo(form.get("timezone", "")).key
    except (KeyError, ValueError, OSError):
        return "UTC"
