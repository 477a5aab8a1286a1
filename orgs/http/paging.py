"""Keyset paging: a page costs the same however deep it is, and rows added meanwhile shift nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet
from pydantic import Field

from orgs.errors import Invalid
from orgs.inputs import NUMBER, STORABLE, Input

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 100

RowT = TypeVar("RowT", bound=Model)


class PageQuery(Input):
    cursor: Annotated[str, Field(max_length=2000), STORABLE] | None = Field(
        None, description="Where to go on from, as given by the previous page."
    )
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE), NUMBER] = Field(
        DEFAULT_PAGE_SIZE, description="How many to return."
    )


@dataclass(frozen=True)
class Page(Generic[RowT]):
    results: list[RowT]
    next_cursor: str | None


def paginate(
    rows: QuerySet[RowT], ordering: Sequence[str], cursor: str | None = None, limit: int = DEFAULT_PAGE_SIZE
) -> Page[RowT]:
    """Returns the page after `cursor`. `ordering` names non-null fields, the last unique: ("-saved_at", "-id")."""
    signer = signing.Signer(salt=f"cursor:{rows.model._meta.label}:{','.join(ordering)}")
    if cursor:
        try:
            rows = rows.filter(_after(ordering, signer.unsign_object(cursor)))
        except signing.BadSignature:
            raise Invalid.of("cursor", "This is not a cursor of this list. Start again from its first page.") from None
    found = list(rows.order_by(*ordering)[: limit + 1])
    if len(found) <= limit:
        return Page(found, None)
    position = [str(getattr(found[limit - 1], key.removeprefix("-"))) for key in ordering]
    return Page(found[:limit], signer.sign_object(position))


def _after(ordering: Sequence[str], position: Sequence[Any]) -> Q:
    name, beyond = ordering[0].removeprefix("-"), "lt" if ordering[0].startswith("-") else "gt"
    past = Q(**{f"{name}__{beyond}": position[0]})
    if len(ordering) == 1:
        return past
    # The outer bound is what lets an index scan start at the cursor.
    return Q(**{f"{name}__{beyond}e": position[0]}) & (past | _after(ordering[1:], position[1:]))
