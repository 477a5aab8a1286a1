from memories.index import rebuild, tasks
from memories.models import Entry
from memories.models.index import Embedding
from tests.memories.index.test_entries import LONG, assert_postings_agree_with_entries
from tests.support.jobs import finish_jobs


def test_long_note_is_embedded_in_steps_and_found_by_meaning_as_far_as_they_have_got(notes, monkeypatch):
    monkeypatch.setattr(rebuild, "PASSAGES_A_STEP", 20)
    notes.saved(LONG)
    assert tasks.EMBEDDING.step(tasks.EMBEDDING.waiting().get())
    assert Embedding.objects.count() == 20 < Entry.objects.count()
    assert notes.search("meeting approvals", explain=True).candidates[0].meaning_rank == 1
    assert_postings_agree_with_entries(notes.workspace)
    finish_jobs(tasks.EMBEDDING)
    assert Embedding.objects.count() == Entry.objects.count()
    assert "cocoa" in notes.search("is chocolate bad for a puppy").results[0].text
