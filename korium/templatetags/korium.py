"""Tags for every page: {% load korium %}."""

from datetime import UTC, datetime, time

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import dateformat
from django.utils.html import format_html

from orgs.access import Actor, may_loosen_token
from orgs.http.direction import isolated, quotation_isolated
from orgs.models import Token, User, Workspace

register = template.Library()
register.filter(isolated)
register.filter(quotation_isolated)


@register.simple_tag
def icon(name: str) -> str:
    """Renders a decorative icon from static/vendor/lucide/icons.svg."""
    sprite = static("vendor/lucide/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def page_url(workspace: Workspace, page: str) -> str:
    return reverse(page, kwargs=workspace.url_kwargs)


@register.filter
def may_loosen(user: User, token: Token) -> bool:
    return may_loosen_token(Actor(user), token)


@register.filter
def local_date(when: datetime | None) -> str:
    return _time(when, "date", "j M Y")


@register.filter
def local_time(when: datetime | None) -> str:
    return _time(when, "moment", r"j M Y, H:i \U\T\C")


def _time(when: datetime | None, precision: str, utc_format: str) -> str:
    """Renders a <time> in UTC, which korium.js rewrites in the reader's zone."""
    if not when:
        return ""
    when = when.astimezone(UTC)
    if when.time() == time.min:
        # A date without a time is stored as midnight UTC, and is the same date in every zone.
        precision, utc_format = "day", "j M Y"
    return format_html(
        '<time datetime="{}" data-local="{}">{}</time>',
        when.isoformat(timespec="seconds"),
        precision,
        dateformat.format(when, utc_format),
    )
