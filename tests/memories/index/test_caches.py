"""A process's copy of vectors and postings changes nothing but a search's time."""

import pytest
from django.db import transaction

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.index import graph, meaning, postings_cache, tasks, vector_cache
from memories.review.acts import archive_memory
from tests.support.jobs import finish_jobs
from tests.support.notes import Notes, add_memories, turns

THINGS = ("kettle", "router", "bicycle", "violin", "ladder", "printer")
QUERIES = [
    ("broken instrument", {"limit": 2}),
    ("something that boils water", {"limit": 1, "tags": ["even"]}),
    ("climbing gear this year", {"limit": 3}),
    ("a cup of tea", {"limit": 1, "tags": ["nobody's"]}),
    ("Is it working?", {"limit": 1}),
]


@pytest.fixture(autouse=True)
def empty_cache(transactional_db, monkeypatch):
    monkeypatch.setattr(vector_cache, "_slots", {})


@pytest.fixture
def scans(monkeypatch):
    """Gains an item whenever the database is asked for the nearest of a whole workspace."""
    asked, scan = [], meaning.MeaningHalf._scan

    def counted(half, among, count):
        asked.extend([count] * (among is None))
        return scan(half, among, count)

    monkeypatch.setattr(meaning.MeaningHalf, "_scan", counted)
    return asked


def add(notes, drafts):
    add_memories(
        notes.actor, notes.workspace, embed_batch([Unsaved.of(notes.actor, notes.workspace, d) for d in drafts])
    )
    graph.release_graph(notes.workspace.id)


@pytest.fixture
def filled(notes):
    texts = [f"The {THINGS[number % 6]} in room {number} was mended." for number in range(48)]
    drafts = [Draft(text=text, tags=[("even", "odd")[number % 2]]) for number, text in enumerate(texts)]
    # The same text in ten scopes ties at any cut.
    drafts += [Draft(text="It works now.", scope=f"shed-{number}") for number in range(10)]
    add(notes, drafts)
    notes.save(" ".join(f"The cello's string number {number} snapped in the cold." for number in range(80)))
    notes.save(turns=turns("Is the piano tuned?", "No, two keys stick."))
    return notes


def rankings(notes):
    found = (notes.search(query, explain=True, **options).candidates for query, options in QUERIES)
    return [[(each.text, each.fused_score, each.meaning_rank) for each in candidates] for candidates in found]


def assert_same_as_without_a_copy(notes, settings):
    with_copy, held = rankings(notes), vector_cache._slots.copy()
    assert held
    vector_cache._slots.clear()
    postings_cache._by_workspace.clear()
    size, settings.KORIUM_VECTOR_CACHE_MB = settings.KORIUM_VECTOR_CACHE_MB, 0
    assert rankings(notes) == with_copy
    assert not vector_cache._slots
    settings.KORIUM_VECTOR_CACHE_MB = size
    vector_cache._slots.update(held)


def test_a_copy_ranks_as_the_database_does_through_saves_and_removals(filled, settings):
    assert_same_as_without_a_copy(filled, settings)
    harp = filled.save("The harp is broken.")
    assert filled.found("snapped instrument", limit=3).count(harp.id) == 1
    assert_same_as_without_a_copy(filled, settings)
    for memory_id in filled.found("broken instrument", limit=8):
        archive_memory(filled.actor, filled.workspace, memory_id)
    filled.save("The flute is cracked.")
    assert_same_as_without_a_copy(filled, settings)


def test_each_search_loads_a_part_and_the_database_answers_until_the_last(filled, scans, monkeypatch):
    monkeypatch.setattr(vector_cache, "LOADED_AT_ONCE", 30)
    scans.clear()
    pages = [filled.found("broken instrument") for _ in range(5)]
    assert (len(scans), pages[1:]) == (2, pages[:-1])


def test_an_entry_that_was_rolled_back_lends_its_vector_and_words_to_no_other(notes):
    notes.save("The kettle is new.")
    notes.found("anything")
    with transaction.atomic():
        notes.save("The violin was mended.")
        notes.found("violin")
        transaction.set_rollback(True)
    invoice = notes.save("Invoices are paid monthly.")
    assert [each.word_rank for each in notes.search("violin", explain=True).candidates] == [None, None]
    assert notes.found("billing schedule")[0] == invoice.id


def test_postings_are_read_again_after_any_change_and_never_outgrow_their_limit(notes, monkeypatch):
    def by_words():
        return {each.memory_id for each in notes.search("kettle", explain=True).candidates if each.word_rank}

    old = notes.save("The kettle leaks.")
    assert by_words() == by_words() == {old.id}
    new = notes.save("A kettle was ordered from the shop.")
    assert by_words() == {old.id, new.id}
    archive_memory(notes.actor, notes.workspace, old.id)
    assert by_words() == {new.id}

    monkeypatch.setattr(postings_cache, "MOST_BYTES", 5 * postings_cache.OVERHEAD_BYTES)
    for word in THINGS:
        notes.found(word)
    assert 0 < len(postings_cache.cached_postings(notes.workspace.id).packed) <= 5


def test_a_workspace_that_outgrows_its_copy_gets_a_new_one(notes, scans):
    notes.save("The kettle is new.")
    notes.found("anything")
    add(notes, [Draft(text=f"Crate {number} has arrived.") for number in range(110)])
    violin = notes.save("The violin was mended.")
    scans.clear()
    assert [notes.found("musical instrument")[0] for _ in range(3)] == [violin.id] * 3
    assert len(scans) == 1


def test_a_copy_gives_way_to_another_only_once_it_is_idle(cast, notes, settings, monkeypatch):
    settings.KORIUM_VECTOR_CACHE_MB = 0.1  # Room for one small workspace.
    top = Notes(cast.member, cast.top)
    for each in (notes, top):
        assert [each.save("The kettle is new.").id] == each.found("boiling water")
    assert [workspace_id for workspace_id, _ in vector_cache._slots] == [notes.workspace.id]
    monkeypatch.setattr(vector_cache, "IN_USE_SECONDS", 0)
    top.found("boiling water")
    assert [workspace_id for workspace_id, _ in vector_cache._slots] == [top.workspace.id]


def test_a_large_copy_is_shortlisted_by_signs_and_still_finds_the_nearest(filled, settings, monkeypatch):
    exact = rankings(filled)
    settings.KORIUM_EXACT_SCAN_LIMIT = 10
    monkeypatch.setattr(vector_cache, "SAMPLED", 1)
    monkeypatch.setattr(meaning, "SHORTLIST", 8)
    shortlists, likeliest = [], vector_cache.CachedVectors.likeliest
    monkeypatch.setattr(
        vector_cache.CachedVectors, "likeliest", lambda *asked: shortlists.append(likeliest(*asked)) or shortlists[-1]
    )
    finish_jobs(tasks.GRAPH)
    try:
        assert rankings(filled) == exact
        assert 0 < min(map(len, shortlists)) < 40
    finally:
        graph.drop_graph(filled.workspace.id)
