"""Time, the latest, slips and "nothing relevant", through the real indexes and model."""

from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.search.records import recorded_query
from ranking.search.search import retrieve, search
from ranking.search.standing import standing_of
from tests.support.notes import Notes, add_memories, days_ago, turns


def load(notes, *drafts):
    """Stores them with no comparison on save, as an import does."""
    unsaved = [Unsaved.of(notes.actor, notes.workspace, Draft(**draft)) for draft in drafts]
    add_memories(notes.actor, notes.workspace, embed_batch(unsaved))
    return [item.memory.id for item in unsaved]


def test_since_and_until_filter_before_the_cut_and_until_includes_its_day(notes):
    load(notes, *({"text": f"The pump leaked in bay {number}."} for number in range(6)))
    early, late = load(
        notes,
        {"text": "Lunch moved.", "saved_at": "2024-03-01T02:00:00Z"},
        {"text": "The roof is new.", "saved_at": "2024-03-31T23:59:59Z"},
    )
    assert set(notes.found("pump", limit=2, since="2024-03-01", until="2024-03-31")) == {early, late}
    assert notes.found("pump", until="2024-03-31T23:59:59Z") == [early]
    assert notes.found("pump", since="2024-03-01", until="2024-03-31", timezone="America/New_York") == [late]


def test_date_without_a_time_is_that_date_in_every_zone(notes):
    memory = notes.save("The lease was signed.", saved_at="2024-01-01")
    for zone in ("America/New_York", "Asia/Tokyo"):
        assert notes.found("lease", since="2024-01-01", until="2024-01-01", timezone=zone) == [memory.id]
        assert notes.found("lease", until="2023-12-31", timezone=zone) == []


def test_time_filter_goes_by_each_turns_own_date(notes):
    notes.save(turns=turns("The boiler is cold."), age=40)
    notes.save(turns=turns("The boiler is cold.", "The boiler is mended."))
    assert [result.turn for result in notes.search("boiler", since=days_ago(2).isoformat()).results] == [2]


def test_period_is_preferred_over_many_better_matches_and_hides_nothing(notes):
    load(notes, *({"text": f"Grafana alert {number}."} for number in range(12)))
    wanted, _ = load(
        notes,
        {"text": "We moved the dashboards of Grafana into a repository of their own.", "saved_at": "2024-03-09"},
        {"text": "What changed is the work rota.", "saved_at": "2024-03-10"},
    )
    reply = notes.search("What changed about Grafana in March 2024?", limit=2)
    assert (reply.results[0].memory_id, reply.results[0].weak) == (wanted, False)
    assert reply.understood.in_words() == ["1 to 31 March 2024"]
    assert len(notes.found("Grafana in March 2024", limit=20)) == 14
    assert notes.found("Grafana in March 2024", literal=True)[0] != wanted


def test_query_that_is_only_a_period_lists_it_by_importance_and_then_newest_first(notes, set_fade):
    set_fade(strength=1)
    _, old, new, chat, decision = load(
        notes,
        {"text": "Too early.", "saved_at": "2024-02-20", "type": "decision"},
        {"text": "The oven broke.", "saved_at": "2024-03-02"},
        {"text": "The van was sold.", "saved_at": "2024-03-20"},
        {"turns": turns("Hello.", "Goodbye."), "saved_at": "2024-03-25", "type": "reflection", "importance": 0.5},
        {"text": "We close on Sundays.", "saved_at": "2024-03-01", "type": "decision"},
    )
    results = notes.search("What happened in March 2024?").results
    assert [(result.memory_id, result.weak) for result in results] == [(i, False) for i in (decision, new, old, chat)]


def test_standing_of_a_memory_is_known_for_a_query_that_is_only_a_period(notes):
    memory = notes.save("The oven broke.", saved_at="2024-02-02")
    retrieval = retrieve(notes.actor, notes.workspace, Query(query="What happened in March 2024?"))
    assert standing_of(retrieval, [memory.id], 30).outside_period


def test_latest_finds_the_newest_of_a_series_longer_than_three_pages(notes, set_fade):
    set_fade(enabled=False)
    load(notes, *({"text": f"Update ruff to 0.{n}.0", "saved_at": days_ago(100 - n)} for n in range(12)))
    newest, _ = load(
        notes,
        {"text": "chore(deps): bump the linter ruff to v0.13.1 in all workflows", "saved_at": days_ago(9)},
        {"text": "Ruff is too slow on generated files in every version.", "saved_at": days_ago(1)},
    )
    for query in ("What is the latest ruff version?", "Which ruff are we on now?"):
        reply = notes.search(query, limit=1)
        assert ([result.memory_id for result in reply.results], reply.understood.latest) == ([newest], True)
    assert notes.found("ruff version", limit=1) != [newest]


def test_latest_version_may_be_a_bare_number_but_not_a_mere_condition(notes):
    texts = ["Upgrade Postgres to 14.2", "We run Postgres 16 everywhere.", "Skip one test for Postgres 17.1"]
    _, running, _ = load(notes, *({"text": text, "saved_at": days_ago(9 - n)} for n, text in enumerate(texts)))
    assert notes.found("current Postgres version")[0] == running


def test_latest_passes_over_a_newer_note_on_something_else(notes, set_fade):
    set_fade(enabled=False)
    notes.save("The office printer is on the first floor.", 300)
    moved = notes.save("Since the refit, the office printer has stood in the basement by the lift.", 100)
    notes.save("The office party is on a boat.", 1)
    assert notes.found("Where is the office printer now?")[0] == moved.id


def test_result_names_a_later_note_of_its_series_but_not_of_another_thing_or_scope(notes):
    texts = [
        "Bump vite from 4.1.0 to 4.2.0",
        "Update vite to v5",
        "Update jest to v30",
        "Node 3 is down",
        "Node 4 is down",
    ]
    old, new, *_ = load(notes, *({"text": text, "saved_at": days_ago(9 - n)} for n, text in enumerate(texts)))
    load(notes, {"text": "Update vite to v6", "scope": "other"})
    assert {r.memory_id: r.newer for r in notes.search("vite").results if r.newer} == {old: new}


def test_result_names_what_it_conflicts_with(notes):
    old = notes.save("We keep logs for 30 days.", 50)
    new = notes.save("We keep logs for 90 days.")
    shown = {result.memory_id: (result.conflicts, result.newer) for result in notes.search("logs").results}
    assert shown == {old.id: ([new.id], new.id), new.id: ([old.id], None)}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("kuberntes", "kubernetes"),
        ("Kubrenetes", "kubernetes"),
        ("kybernetis", "kubernetes"),
        ("kubern", "kubernetes"),
        ("kubernete", "kubernetes"),
        ("migratoin", "migration"),
        ("кластир", "кластер"),
    ],
)
def test_slip_or_half_typed_word_is_corrected(notes, typed, meant):
    wanted, _ = load(notes, {"text": "The Kubernetes migration (кластер) is done."}, {"text": "Lunch is at noon."})
    reply = notes.search(typed)
    assert reply.understood.corrections == {typed: meant}
    assert (reply.results[0].memory_id, reply.results[0].weak) == (wanted, False)


def test_only_an_unknown_long_word_is_corrected_and_only_from_the_workspaces_own_words(cast, notes):
    load(notes, {"text": "The staging server is stating its load."}, {"text": "Grafana is slow in serverspec."})
    Notes(cast.member, cast.top).save("Prometheus is fast.")
    for query in ("stating", "slwo", "glafona", "promethues", "graf dashboards", "servers"):
        assert notes.search(query).understood.corrections == {}
    assert notes.search("grafna", literal=True).understood.corrections == {}


def test_guess_alone_does_not_keep_a_result_from_being_weak(notes):
    load(notes, {"text": "The instance was restarted."}, {"text": "The company picnic is in June."})
    for query in ("What about our insurance?", "Who sells the insurance?"):
        assert all(result.weak for result in notes.search(query).results)
    assert notes.search("company insurance").understood.corrections == {}


def test_tags_match_in_any_case_and_as_words(notes):
    tagged, _ = load(notes, {"text": "Rotate the keys.", "tags": ["SecOps"]}, {"text": "Water the plants."})
    assert notes.found("anything", tags=["#secops"]) == [tagged]
    first = notes.search("secops").results[0]
    assert (first.memory_id, first.weak) == (tagged, False)


def test_prompt_that_nothing_answers_gets_only_weak_results(notes):
    texts = ["Go ahead with the release once CI is green.", "The retention policy keeps backups for a month."]
    load(notes, *({"text": text} for text in texts))
    for query in ("yes, go ahead", "?!", "What is the policy on dogs in the canteen?"):
        assert [result.weak for result in notes.search(query).results] == [True, True]
    assert not notes.search("How long are backups stored?").results[0].weak
    assert not notes.search("go ahead").results[0].weak


def test_turn_that_says_something_comes_before_greetings_and_questions(notes):
    said = "I finally adopted a greyhound from the shelter last week, and my flat has never been so lively."
    notes.save(turns=turns("A greyhound?", "Greyhound, wow!", "Nice.", "Anyway.", "Right.", said))
    assert notes.search("greyhound").results[0].text == said


def test_record_keeps_what_was_understood_and_runs_again_as_it_was(cast, notes):
    agent = Notes(cast.with_token(cast.member, "agent"), cast.inner)
    wanted = notes.save("Grafana was moved.", saved_at="2024-03-05T12:00:00Z", scope="ops")
    with time_machine.travel(datetime(2024, 3, 13, tzinfo=UTC)):
        reply = agent.search("grafna last week", scope="ops", timezone="Europe/Paris", since="2024-01-01")
    record = SearchRecord.objects.get(id=reply.search_id)
    assert (record.token, record.understood["corrections"]) == (agent.actor.token, {"grafna": "grafana"})
    again = retrieve(notes.actor, notes.workspace, recorded_query(record), now=record.created_at)
    assert (again.understood, again.candidates[0].hit.memory_id) == (reply.understood, wanted.id)
    assert again.understood.until - again.understood.since == timedelta(days=7)
    assert again.understood.until < timezone.now()


def test_record_masks_a_credential_and_keeps_no_word_of_an_automatic_search(notes):
    notes.save("Grafana was moved.")
    key = "ghp_" + "a1B2" * 9
    masked = SearchRecord.objects.get(id=notes.search(f"why is {key} refused").search_id)
    automatic = SearchRecord.objects.get(id=notes.search("grafna", automatic=True).search_id)
    assert masked.query == "why is [masked] refused"
    assert (automatic.automatic, automatic.query, automatic.understood["corrections"]) == (True, "", {})


def test_record_says_what_the_fade_changed(notes, set_fade):
    load(notes, *({"text": f"The payroll upload timed out on host {n}.", "saved_at": days_ago(730)} for n in range(4)))
    fresh = notes.save("Payroll is now sent by the bank's portal.")
    set_fade(enabled=False)
    off = notes.search("payroll upload timed out", limit=2)
    set_fade(strength=1)
    on = notes.search("payroll upload timed out", limit=2)
    records = {record.id: record.without_fade for record in SearchRecord.objects.all()}
    assert records[off.search_id] == {}
    assert records[on.search_id]["first"] == {"memory_id": str(off.results[0].memory_id), "turn": None}
    assert records[on.search_id]["brought"] == [{"memory_id": str(fresh.id), "turn": None}]


def test_memories_can_be_left_out_before_the_cut(notes):
    own, other = load(notes, {"turns": turns("The cache is cold.", "Which cache?")}, {"text": "Warm it at night."})
    reply = search(notes.actor, notes.workspace, Query(query="cache", limit=1), without=[own])
    assert [result.memory_id for result in reply.results] == [other]


def test_command_takes_the_filters_and_says_what_it_understood(notes):
    notes.save("It was moved.", title="Grafana", scope="ops", saved_at="2024-03-05")
    notes.save("Grafana is another team's.", scope="web", saved_at="2024-03-05")
    options = ["--scope", "ops", "--until", "2024-12-31", "--timezone", "Asia/Tokyo"]
    call_command("search", "acme/platform", "grafna in March 2024", *options, stdout=(printed := StringIO()))
    assert "Understood: 1 to 31 March 2024; “grafana” for “grafna”" in printed.getvalue()
    assert "Grafana: It was moved." in printed.getvalue()
    assert "another team" not in printed.getvalue()
