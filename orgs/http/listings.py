"""A list on a page that may be long: one page of it, narrowed by the page's search box."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from orgs.http.paging import RowT, paginate

ROWS_SHOWN = 20


@dataclass(frozen=True)
class Listing(Generic[RowT]):
    """Rendered with orgs/http/_listing_pages.html, and searched with orgs/http/_search_box.html."""

    rows: list[RowT]
    first_url: str | None
    next_url: str | None


def listing(
    request: HttpRequest, name: str, rows: QuerySet[RowT], ordering: Sequence[str], searched: Sequence[str]
) -> Listing[RowT]:
    """Returns the page that the query parameter `name` points at, of the rows that match `q` in a searched field."""
    cursor = request.GET.get(name)
    page = paginate(matching(request, rows, searched), ordering, cursor, ROWS_SHOWN)

    def url(position: str) -> str:
        parameters = request.GET.copy()
        parameters[name] = position
        return f"{request.path}?{parameters.urlencode()}"

    return Listing(page.results, url("") if cursor else None, url(page.next_cursor) if page.next_cursor else None)


def matching(request: HttpRequest, rows: QuerySet[RowT], searched: Sequence[str]) -> QuerySet[RowT]:
    wanted = request.GET.get("q", "").replace("\x00", "").strip()
    return rows.filter(Q.create([(f"{field}__icontains", wanted) for field in searched], Q.OR)) if wanted else rows
