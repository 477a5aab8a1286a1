from uuid import uuid4

from django.utils import timezone

from memories.models import Memory
from memories.models.review import Kind, Reason, ReviewItem


def test_two_long_notes_are_shown_where_they_differ_without_being_read_whole(cast, client, cost_of):
    dates = dict.fromkeys(["saved_at", "current_since", "labelled_at", "saved_again_at"], timezone.now())
    filler = "Größe und Maß. " * 25_000
    old, new = (
        Memory.objects.create(workspace=cast.inner, type="insight", text=f"{filler}Port {port}. {filler}", **dates)
        for port in (5432, 5433)
    )
    pair = {"memory": new, "other": old, "kind": Kind.CONFLICT, "reason": Reason.NUMBER}
    ReviewItem.objects.create(workspace=cast.inner, group=uuid4(), **pair)
    client.force_login(cast.member.user)

    page, cost = cost_of(lambda: client.get("/w/acme/platform/review/").text)

    assert "Port <del>5432</del>." in page
    assert "Port <ins>5433</ins>." in page
    assert cost.bytes_read < 150_000
