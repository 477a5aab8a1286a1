"""An organization changes its model while everything goes on by meaning, and nobody restarts anything."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from io import StringIO
from uuid import uuid4

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection, connections, transaction

from korium.monitoring import health
from memories import save
from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.forget.forget import forget_scope
from memories.index import embedding, graph, model_change, tasks
from memories.index.embedding import Embedder, embedder, embedder_for, load
from memories.index.entries import entry_vector, lock_index, wanted_passages
from memories.index.recipes import MANY_LANGUAGES
from memories.index.transformer import fetch_model
from memories.language.choice import LanguageChange, change_language, read_language
from memories.models import Entry, IndexState, Memory
from memories.models.index import Embedding, EmbeddingModel, ModelChoice
from tests.support.jobs import finish_jobs
from tests.support.notes import Notes, add_memories, turns
from tests.support.services import wait_until

CART, BY_MEANING = "Shoppers abandon their carts.", "customers quit buying"
OTHERS = ["The printer is upstairs.", "Backups run at two.", "The violin was mended.", "Lunch is at noon."]
JOBS = (tasks.EMBEDDING, tasks.REBUILD, tasks.MODEL_CHANGE, tasks.GRAPH)


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(model_change, "ENTRIES_A_STEP", 2)
    monkeypatch.setattr(model_change, "LATE_ENTRIES", 1)
    monkeypatch.setattr(model_change, "OLD_VECTORS_KEPT", timedelta(0))


@pytest.fixture
def cart(notes):
    for text in OTHERS:
        notes.save(text)
    return notes.save(CART)


@pytest.fixture
def choose(cast):
    return lambda language: change_language(cast.admin, cast.top, LanguageChange(language=language))


@pytest.fixture
def state(cast):
    return lambda: read_language(cast.admin, cast.top)


def step():
    return tasks.MODEL_CHANGE.step(tasks.MODEL_CHANGE.waiting().get())


def nearest(notes, query=BY_MEANING, **options):
    reply = notes.search(query, explain=True, **options)
    assert reply.notice is None
    return next(each.memory_id for each in reply.candidates if each.meaning_rank == 1)


def assert_embedded_only_by(model, organization):
    """Each entry has exactly one vector, and it is this model's."""
    assert embedder_for(organization.id).recipe == model.recipe
    passages = wanted_passages(list(Memory.objects.filter(workspace__organization=organization)))
    wanted = {passage.meaning_digest: passage.vector(model.embed_all(passage.texts)) for passage in passages}
    entries = Entry.objects.filter(workspace__organization=organization).annotate(vector=entry_vector())
    assert (
        len(entries) == len(passages) == Embedding.objects.filter(index__workspace__organization=organization).count()
    )
    for entry in entries:
        assert np.allclose(entry.vector, wanted[entry.meaning_digest], atol=1e-3)


def test_the_old_model_serves_every_workspace_until_all_switch_at_once(cast, notes, cart, choose, state):
    top, outsiders = Notes(cast.member, cast.top), Notes(cast.outsider, cast.other_top)
    top.save(turns=turns("Is the lift working?", "Not until Monday.", "Then I will walk."))
    their_cart = outsiders.save(CART)
    choose("many")
    assert state().fetching
    progress = []
    while not state().ready:
        assert embedder_for(cast.organization.id).recipe == embedder().recipe
        assert nearest(top, also=["platform"]) == cart.id
        progress.append((state().done, state().total))
        step()
    assert progress == sorted(progress)
    assert (progress[0], len(set(progress)) > 3) == ((0, 8), True)
    assert nearest(top, "Kunden brechen den Einkauf ab", also=["platform"]) == cart.id
    assert nearest(outsiders) == their_cart.id
    finish_jobs(*JOBS)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)
    assert_embedded_only_by(embedder(), cast.other_organization)


def test_writes_of_every_kind_during_the_change_reach_the_new_model(cast, notes, cart, choose, state):
    secret = notes.save("The safe opens with a word.", scope="vault")
    number = secret.entries.get().number
    choose("many")
    while state().done < state().total - 1:
        step()
    notes.save("Buyers leave before they pay.", replaces=cart.id)
    assert notes.saved("Backups run at three.").raised, "it is still compared with its neighbours"
    add_memories(cast.member, cast.inner, embed_batch([Unsaved.of(cast.member, cast.inner, Draft(text="Imported."))]))
    Notes(cast.member, cast.new_workspace()).save("A new workspace's first note.")
    while Embedding.objects.filter(index=cast.inner.id, number=number).count() < 2:
        step()
    forget_scope(cast.admin, cast.inner, "vault")
    assert not Embedding.objects.filter(index=cast.inner.id, number=number).exists()
    finish_jobs(tasks.MODEL_CHANGE)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)


def test_a_save_before_every_step_does_not_put_the_switch_off(cast, notes, cart, choose, state):
    choose("many")
    for number in range(12):
        notes.save(f"Room {number} was painted.")
        step()
        if state().ready:
            return
    pytest.fail("It never switched.")


def test_what_was_embedded_just_before_the_switch_is_stored_by_the_new_model(cast, notes, cart, choose, monkeypatch):
    batch = embed_batch([Unsaved.of(cast.member, cast.inner, Draft(text="Imported."))])
    embed = save._embed

    def embed_then_switch(*arguments):
        vectors = embed(*arguments)
        choose("many")
        finish_jobs(tasks.MODEL_CHANGE)
        return vectors

    monkeypatch.setattr(save, "_embed", embed_then_switch)
    assert notes.saved("The harp has a snapped string.").memory.indexed
    add_memories(cast.member, cast.inner, batch)
    finish_jobs(*JOBS)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)


def test_a_memory_forgotten_while_it_is_embedded_gets_no_vector(cast, notes, choose, monkeypatch):
    notes.save("The safe opens with a word.", scope="vault")
    choose("many")
    step()
    embed_all = Embedder.embed_all

    def forget_meanwhile(self, texts):
        forget_scope(cast.admin, cast.inner, "vault")
        return embed_all(self, texts)

    monkeypatch.setattr(Embedder, "embed_all", forget_meanwhile)
    step()
    assert not Embedding.objects.exists()


@pytest.mark.parametrize("steps", [0, 2, 5])
def test_changing_back_and_again_at_any_point_ends_with_the_last_choice(cast, notes, cart, choose, state, steps):
    for language in ("many", "english", "many", "english"):
        choose(language)
        for _ in range(steps):
            if tasks.MODEL_CHANGE.waiting():
                step()
            assert nearest(notes) == cart.id
        notes.save(f"Room {Memory.objects.count()} was painted.")
    assert state().ready or steps == 5, "before the switch, changing back is immediate"
    finish_jobs(*JOBS)
    assert_embedded_only_by(embedder(), cast.organization)


def test_a_step_that_dies_loses_nothing(cast, notes, cart, choose, state, monkeypatch):
    def die(*arguments):
        store(*arguments)
        raise SystemExit

    store = model_change.store_vectors
    choose("many")
    step(), step()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(model_change, "store_vectors", die)
        step()
    assert (state().done, nearest(notes)) == (2, cart.id)
    finish_jobs(*JOBS)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)


def test_an_outdated_or_damaged_index_is_mended_on_the_way(cast, notes, cart, choose):
    Notes(cast.member, cast.top).save("The lift is broken.")
    Entry.objects.filter(workspace=cast.top).update(meaning_digest=0)
    IndexState.objects.filter(pk=cast.inner.id).update(format=0)
    choose("many")
    finish_jobs(tasks.MODEL_CHANGE)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)


def test_a_failed_download_is_shown_to_the_admin_and_tried_again(cast, notes, cart, choose, state, settings, tmp_path):
    settings.KORIUM_MULTILINGUAL_MODEL = str(tmp_path)
    choose("many")
    finish_jobs(*JOBS)
    assert (state().ready, state().failure) == (False, f"The folder {tmp_path} has no file tokenizer.json.")
    assert not read_language(cast.member, cast.top).failure
    assert nearest(notes) == cart.id
    assert not tasks.MODEL_CHANGE.waiting()
    with pytest.raises(CommandError, match=r"keeps its old model\. The folder"):
        call_command("reindex", stdout=(output := StringIO()))
    assert output.getvalue() == "Reindexed 5 memories.\n"
    choose("many")
    assert tasks.MODEL_CHANGE.waiting(), "choosing again tries at once"
    finish_jobs(*JOBS)
    settings.KORIUM_MULTILINGUAL_MODEL = ""
    ModelChoice.objects.update(failed_at=ModelChoice.objects.get().failed_at - model_change.RETRY_AFTER)
    finish_jobs(*JOBS)
    assert (state().ready, state().failure) == (True, "")


def test_reindex_with_other_settings_leaves_a_running_server_searching_by_meaning(cast, notes, cart, settings):
    settings.KORIUM_EMBEDDING_TEXT_PREFIX = "passage:"
    assert nearest(notes) == cart.id
    call_command("reindex", stdout=StringIO())
    other, settings.KORIUM_EMBEDDING_TEXT_PREFIX = embedder(), ""
    harp = notes.save("The harp has a snapped string.")
    assert (nearest(notes), nearest(notes, "harpist's broken instrument")) == (cart.id, harp.id)
    finish_jobs(*JOBS)
    assert not any(kind.waiting() for kind in JOBS), "a worker with the old settings does not change it back"
    assert_embedded_only_by(other, cast.organization)


@pytest.fixture
def restart(monkeypatch):
    """Call it to forget every loaded model, as a new process has."""

    def forget_models():
        for name in ("_loaded", "_by_id", "_resting_until"):
            monkeypatch.setattr(embedding, name, {})

    return forget_models


def test_weights_replaced_in_place_are_noticed_at_the_next_start(cast, notes, settings, tmp_path, restart):
    restart()
    folder = shutil.copytree(fetch_model(*embedder().recipe[:2]), tmp_path / "model")
    settings.KORIUM_EMBEDDING_MODEL = str(folder)
    cart = notes.save(CART)
    with (folder / settings.KORIUM_EMBEDDING_FILE).open("ab") as weights:
        weights.write(b"\x32\x01x")  # ONNX's doc_string
    restart()
    model_change.follow_settings(ModelChoice.objects.all())
    printer = notes.save("The printer is upstairs.")
    assert "words alone" in notes.search("carts").notice
    assert (notes.found("carts"), notes.found("printer"), notes.found(BY_MEANING)) == ([cart.id], [printer.id], [])
    finish_jobs(*JOBS)
    assert nearest(notes) == cart.id
    assert not Memory.objects.filter(indexed=False).exists()
    assert_embedded_only_by(embedder(), cast.organization)


def test_no_request_waits_for_a_download_and_health_says_so(
    transactional_db, cast, notes, cart, choose, client, monkeypatch
):
    outsiders = Notes(cast.outsider, cast.other_top)
    their_cart = outsiders.save(CART)
    choose("many")
    finish_jobs(*JOBS)
    downloaded = threading.Event()
    monkeypatch.setattr(health, "RECHECK_SECONDS", 0)
    monkeypatch.setattr(health, "_serving", [])
    monkeypatch.setattr(embedding, "_by_id", {})
    monkeypatch.delitem(embedding._loaded, MANY_LANGUAGES)
    monkeypatch.setattr(embedding, "is_at_hand", lambda *_: False)
    monkeypatch.setattr(embedding, "fetch_model", lambda *named: downloaded.wait(60) and fetch_model(*named))
    try:
        assert "words alone" in notes.search("carts").notice
        harp = notes.saved("The harp has a snapped string.").memory
        reply = client.get("/healthz")
        assert (reply.status_code, reply.json()["status"], reply.json()["parts"]["model"]) == (200, "degraded", "down")
        assert nearest(outsiders) == their_cart.id
    finally:
        downloaded.set()
    wait_until(lambda: client.get("/healthz").json()["parts"]["model"] == "up")
    finish_jobs(*JOBS)
    assert nearest(notes, "Die Saite der Harfe ist gerissen") == harp.id


def test_a_process_loads_a_model_before_a_search_needs_it(transactional_db, notes, cart, choose, restart):
    choose("many")
    step(), step()
    restart()
    embedding.preload_serving()
    wait_until(lambda: len(embedding._loaded) == 1)
    assert nearest(notes) == cart.id
    wait_until(lambda: MANY_LANGUAGES in embedding._loaded)


def test_a_search_asks_nothing_about_the_model(notes, cart, choose):
    choose("many")
    finish_jobs(*JOBS)
    nearest(notes)
    statements = []
    with connection.execute_wrapper(lambda execute, sql, *rest: statements.append(sql) or execute(sql, *rest)):
        nearest(notes)
    assert not [sql for sql in statements for model in (ModelChoice, EmbeddingModel) if model._meta.db_table in sql]


def test_a_large_workspace_keeps_its_graph_and_switches_to_a_finished_one(
    transactional_db, cast, notes, cart, choose, state, settings
):
    def graphs():
        with connection.cursor() as cursor:
            cursor.execute("SELECT indexname FROM pg_indexes WHERE indexname LIKE %s", [f"graph\\_{cast.inner.id}\\_%"])
            return {name for (name,) in cursor.fetchall()}

    settings.KORIUM_EXACT_SCAN_LIMIT = 2
    finish_jobs(tasks.GRAPH)
    choose("many")
    while tasks.MODEL_CHANGE.waiting():
        step()
        index = IndexState.objects.get()
        assert index.graph_dimensions and graph.graph_name(index.pk, index.model_id) in graphs()
        assert nearest(notes, limit=1) == cart.id
    assert (state().ready, len(graphs())) == (True, 1)
    graph.drop_graph(cast.inner.id)


def test_the_switch_gives_way_to_a_long_write(transactional_db, cast, notes, choose, state):
    def in_a_worker():
        try:
            return step()
        finally:
            connection.close()

    notes.save(CART)
    choose("many")
    step()
    with ThreadPoolExecutor() as pool, transaction.atomic():
        lock_index(cast.inner.id)
        assert pool.submit(in_a_worker).result(30)
    assert not state().ready
    step()
    assert state().ready


def test_a_worker_makes_the_change_by_itself(processes, notes, cart, choose, state):
    processes.worker()
    choose("many")
    wait_until(lambda: state().ready)
    assert nearest(notes, "Kunden brechen den Einkauf ab") == cart.id


def test_saves_that_race_with_the_switches_lose_no_vector(transactional_db, cast, notes, cart, choose, monkeypatch):
    def keep_saving(workspace_of):
        with closing(connections["default"]):
            for _ in range(15):
                writer = Notes(cast.member, workspace_of())
                saved = writer.saved(f"Room {uuid4()} was painted.").memory
                assert saved.indexed
                assert writer.search("walls have a new colour", explain=True).candidates[0].meaning_rank

    monkeypatch.setattr(model_change, "ENTRIES_A_STEP", 64)
    monkeypatch.setattr(model_change, "LATE_ENTRIES", 16)
    with ThreadPoolExecutor() as pool:
        writers = [
            pool.submit(keep_saving, place) for place in (lambda: cast.inner, lambda: cast.top, cast.new_workspace)
        ]
        for language in ("many", "english", "many"):
            choose(language)
            list(model_change.finish_change(cast.organization.id))
    assert [writer.result() for writer in writers] == [None] * 3
    finish_jobs(tasks.MODEL_CHANGE)
    assert_embedded_only_by(load(MANY_LANGUAGES), cast.organization)
