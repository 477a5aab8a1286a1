import pytest

from memories.forget.forget import forget_memory
from ranking.models import SearchRecord
from ranking.search import record_queue
from ranking.search.record_queue import storing_in_batches
from ranking.usage.feedback import Feedback, give_feedback
from tests.support.notes import Notes

pytestmark = pytest.mark.usefixtures("transactional_db")


def test_queued_records_are_all_stored_by_the_time_that_the_process_stops(notes):
    kettle = notes.save("The kettle is new.")
    with storing_in_batches():
        ids = [notes.search(f"kettle {number}").search_id for number in range(5)]
    records = list(SearchRecord.objects.order_by("created_at"))
    assert [(record.id, record.query) for record in records] == [(ids[n], f"kettle {n}") for n in range(5)]
    assert {record.results[0]["memory_id"] for record in records} == {str(kettle.id)}


def test_feedback_and_forgetting_wait_for_a_record_that_is_still_queued(cast, notes, monkeypatch):
    monkeypatch.setattr(record_queue, "BATCH_SECONDS", 0.3)
    secret = notes.save("The vault opens with marzipan.")
    with storing_in_batches():
        give_feedback(notes.actor, notes.workspace, notes.search("kettle").search_id, Feedback(helpful=True))
        search_id = notes.search("vault marzipan").search_id
        forget_memory(cast.admin, notes.workspace, secret.id)
    assert SearchRecord.objects.get(id=search_id).query == ""


def test_a_record_that_cannot_be_stored_costs_its_batch_nothing(cast, notes, monkeypatch, caplog):
    monkeypatch.setattr(record_queue, "BATCH_SECONDS", 1)
    with storing_in_batches():
        Notes(cast.member, cast.top).search("kettle")
        gone = record_queue._queued[0]()
        record_queue.store_record(lambda: gone | {"workspace_id": 0})
        notes.search("kettle")
    assert SearchRecord.objects.count() == 2
    assert "1 search records were not stored" in caplog.text
