"""The indexes follow the rows, through the worker, a rebuild and a graph."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from memories.index import graph, meaning, rebuild, tasks
from memories.index.embedding import Embedder
from memories.index.postings import unpack_postings
from memories.models import Entry, IndexState, Memory, PostingBlock
from memories.models.index import Embedding
from tests.support.jobs import finish_jobs
from tests.support.notes import Notes, days_ago, turns
from tests.support.services import wait_until

LONG = " ".join(f"Item {number} of the agenda was accepted." for number in range(600)) + " Dogs must not eat cocoa."


def assert_postings_agree_with_entries(workspace):
    entries = Entry.objects.filter(workspace=workspace)
    posted = [
        (block.term, number)
        for block in PostingBlock.objects.filter(workspace=workspace)
        for number in unpack_postings(block.term, block.postings)["number"].tolist()
    ]
    assert sorted(posted) == sorted((term, entry.number) for entry in entries for term in entry.terms)
    state = IndexState.objects.get(workspace=workspace)
    assert state.foreign_count == sum(entry.foreign for entry in entries)
    assert (state.entry_count, state.total_length) == (len(entries), sum(entry.length for entry in entries))


def page(notes, query, **options):
    return [(result.memory_id, result.turn, result.final_score) for result in notes.search(query, **options).results]


def reindex():
    call_command("reindex", stdout=StringIO())


def test_postings_follow_every_kind_of_change(notes):
    old = notes.save("Zebras cross here.", type="drift")
    notes.save("Zebras cross here.", type="lesson", tags=["roads"])
    notes.save(turns=turns("One.", "Two."))
    notes.save(turns=turns("One.", "Two.", "Three."))
    german = notes.save("Die Zebras gehen hier über die Straße, und das ist auch gut so.")
    notes.save("Die Pferde gehen hier über die Straße, und das ist nicht gut.", replaces=german.id)
    assert IndexState.objects.get().foreign_count == 1
    notes.save("Horses cross here.", replaces=old.id)
    assert_postings_agree_with_entries(notes.workspace)
    assert not PostingBlock.objects.filter(term__startswith="zebra").exists()


def test_long_note_is_found_by_words_at_once_and_by_meaning_after_the_worker(processes, notes):
    memory = notes.saved(LONG).memory
    assert not memory.indexed
    [by_words] = notes.search("cocoa", explain=True).candidates
    assert (by_words.word_rank, by_words.meaning_rank) == (1, None)
    processes.worker()
    wait_until(lambda: Memory.objects.get(id=memory.id).indexed)
    [by_meaning] = notes.search("is chocolate bad for a puppy").results
    assert by_meaning.truncated
    assert "cocoa" in by_meaning.text


def test_sweep_finishes_what_a_lost_task_left(notes):
    memory = notes.saved(LONG).memory
    finish_jobs(tasks.EMBEDDING, tasks.GRAPH)
    assert Memory.objects.get(id=memory.id).indexed
    assert Embedding.objects.count() == Entry.objects.count()
    assert_postings_agree_with_entries(notes.workspace)


def test_reindex_repairs_a_damaged_index_and_gives_the_same_page(notes):
    for text in ("Backups run at two.", "Restores are tested monthly.", "Backups go to tape."):
        notes.save(text)
    notes.save(turns=turns("Are backups encrypted?", "They are."))
    before = page(notes, "backups")
    PostingBlock.objects.filter(term="backup").delete()
    Entry.objects.filter(turn=2).delete()
    assert page(notes, "backups") != before
    reindex()
    assert page(notes, "backups") == before
    assert_postings_agree_with_entries(notes.workspace)


def test_index_of_the_first_release_is_searched_and_filtered_while_it_is_rebuilt(notes, monkeypatch):
    old = [notes.save(f"The pump leaked in {bay}.", 400, tags=["Plant"]) for bay in ("spring", "winter")]
    Entry.objects.update(text=None, saved_at=None)
    PostingBlock.objects.filter(term__regex="^(\x01scope|\x01tag|\x02|\x03)").delete()
    IndexState.objects.update(format=0)
    scoped = notes.save("The pump is rented.", scope="north")
    monkeypatch.setattr(rebuild, "BATCH_MEMORIES", 1)
    monkeypatch.setattr(Embedder, "embed_all", lambda self, texts: {text: pytest.fail(text) for text in texts})
    steps = 0
    while True:
        assert {result.text for result in notes.search("pump", tags=["plant"]).results} == {m.text for m in old}
        assert set(notes.found("pump", scope="south")) == {memory.id for memory in old}
        assert notes.found("pump", since=days_ago(2).isoformat()) == notes.found("pump this year")[:1] == [scoped.id]
        if not (waiting := tasks.REBUILD.waiting().first()):
            break
        tasks.REBUILD.step(waiting)
        steps += 1
    assert (steps, Entry.objects.filter(text=None).count()) == (4, 0)
    assert_postings_agree_with_entries(notes.workspace)


@pytest.fixture
def large(transactional_db, notes, settings):
    """A workspace past the exact-scan limit, with its graph."""
    settings.KORIUM_VECTOR_CACHE_MB = 0
    for number in range(40):
        thing = ("kettle", "router", "bicycle", "violin")[number % 4]
        notes.save(f"The {thing} in room {number} was mended.", tags=["rare"] if number < 2 else [thing, "usual"])
    exact = page(notes, "broken instrument", limit=3), page(notes, "broken instrument", limit=3, tags=["usual"])
    settings.KORIUM_EXACT_SCAN_LIMIT = 10
    finish_jobs(tasks.EMBEDDING, tasks.GRAPH)
    yield exact
    graph.drop_graph(notes.workspace.id)


def test_large_workspace_is_searched_through_its_own_graph(large, cast, notes):
    index = IndexState.objects.get(workspace=notes.workspace)
    assert index.graph_dimensions == 384
    statement = meaning._WALK.format(rows=graph.graph_rows(index.pk, index.model_id), dimensions=384, depth=10)
    with connection.cursor() as cursor:
        cursor.execute("SET enable_sort = off")
        cursor.execute("EXPLAIN " + statement.replace(")b::", ")s::"), {"vector": str([1] * 384), "breadth": "60"})
        assert graph.graph_name(index.pk, index.model_id) in str(cursor.fetchall())
        cursor.execute("RESET enable_sort")
    assert (
        page(notes, "broken instrument", limit=3),
        page(notes, "broken instrument", limit=3, tags=["usual"]),
    ) == large
    assert len(notes.found("broken instrument", tags=["rare"])) == 2
    assert len(notes.found("broken instrument", limit=100)) == 40

    small = Notes(cast.member, cast.top)
    assert [small.save("A cello.").id] == small.found("broken instrument")
    added = notes.save("The harp has a snapped string.")
    assert added.id in notes.found("broken instrument")


def test_walk_is_as_broad_as_the_page_and_the_graph_need(large, notes, monkeypatch):
    def breadth_after(limit):
        with transaction.atomic(), connection.cursor() as cursor:
            notes.search("broken instrument", limit=limit)
            cursor.execute("SHOW hnsw.ef_search")
            return int(cursor.fetchone()[0])

    monkeypatch.setattr(meaning, "BREADTH", 20)
    assert (breadth_after(3), breadth_after(10)) == (20, 33)
    monkeypatch.setattr(meaning, "WIDER_ABOVE", 39)
    assert breadth_after(3) == 100


def test_near_entry_that_the_graph_misses_keeps_its_rank_if_the_words_find_it(notes, monkeypatch):
    violin = notes.save("The violin was mended.")
    notes.save("The kettle is new.")
    missed = violin.entries.get().number
    nearest = meaning.MeaningHalf.nearest
    monkeypatch.setattr(meaning.MeaningHalf, "nearest", lambda *asked: [n for n in nearest(*asked) if n != missed])
    [first, second] = notes.search("mended violin", explain=True).candidates
    assert (first.memory_id, first.meaning_rank, second.meaning_rank) == (violin.id, 1, 2)
