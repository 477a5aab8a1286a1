from datetime import timedelta

import pytest
from django.utils import timezone

from orgs.errors import Invalid
from orgs.http.paging import paginate
from orgs.models import AuditEntry, User


@pytest.fixture
def entries(cast):
    now = timezone.now()
    AuditEntry.objects.bulk_create(
        AuditEntry(organization=cast.organization, created_at=now + timedelta(microseconds=n % 3)) for n in range(12)
    )
    return AuditEntry.objects.all()


@pytest.mark.parametrize("ordering", [("-created_at", "-id"), ("created_at", "-id"), ("id",)])
@pytest.mark.parametrize("limit", [1, 5, 12])
def test_pages_cover_every_row_once_despite_ties(entries, ordering, limit):
    pages = [paginate(entries, ordering, None, limit)]
    while pages[-1].next_cursor:
        pages.append(paginate(entries, ordering, pages[-1].next_cursor, limit))
    assert [row for page in pages for row in page.results] == list(entries.order_by(*ordering))
    assert pages[-1].results


def test_cursor_of_another_list_or_of_none_is_invalid(entries):
    foreign = paginate(User.objects.all(), ("id",), None, 1).next_cursor
    for cursor in (foreign, "nonsense", "a:é"):
        with pytest.raises(Invalid, match="cursor"):
            paginate(entries, ("id",), cursor)
