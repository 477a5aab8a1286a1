import json
from io import StringIO

import pytest
import time_machine
from django.core.management import call_command

from memories.models import Memory, Usage
from orgs.errors import Forbidden, Invalid, NotFound
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.search import records
from ranking.search.search import search
from tests.support.notes import Notes, days_ago, turns


def scored(reply):
    return [(result.memory_id, result.turn, result.final_score) for result in reply.results]


def test_result_shows_its_arithmetic(notes):
    notes.save("The build cache lives on the second disk.", 90, type="correction")
    [result] = notes.search("build cache").results
    assert (result.match, result.age_days, result.freshness, result.origin) == (1, 90, 0.5, "first_page")
    assert (result.base_score, result.fade_part, result.final_score) == pytest.approx((1.36, -0.1, 1.26))


def test_empty_workspace_gives_an_empty_page(notes):
    assert notes.found("anything") == []


def test_fresh_memory_rises_from_below_the_page(notes, set_fade):
    for number in range(12):
        notes.save(f"The payroll upload timed out on host {number}.", 730, type="drift")
    fresh = notes.save("Payroll is now sent by the bank's portal.", 3, type="correction")
    set_fade(enabled=False)
    assert fresh.id not in notes.found("payroll upload timed out", limit=5)
    set_fade(strength=1)
    results = notes.search("payroll upload timed out", limit=5).results
    assert [(r.origin, r.match) for r in results if r.memory_id == fresh.id] == [("below_page", 0)]


def test_setting_moves_no_fused_score_and_writes_no_memory_and_going_back_is_exact(notes, set_fade):
    for number in range(12):
        notes.save(f"Queue {number} of the mailer stalled.", number * 60, type=("drift", "lesson")[number % 2])
    rows = list(Memory.objects.order_by("id").values())
    before = notes.search("mailer stalled", limit=3, explain=True)
    set_fade(strength=1)
    strong = notes.search("mailer stalled", limit=3, explain=True)
    assert scored(strong) != scored(before)
    assert {c.memory_id: c.fused_score for c in strong.candidates} == {
        c.memory_id: c.fused_score for c in before.candidates
    }
    set_fade(strength=0.2)
    assert scored(notes.search("mailer stalled", limit=3)) == scored(before)
    assert list(Memory.objects.order_by("id").values()) == rows


def test_switch_off_keeps_one_page_of_each_half(notes, set_fade):
    for number in range(12):
        notes.save(f"Queue {number} of the mailer stalled.")
    for enabled, depth in [(True, 6), (False, 2)]:
        set_fade(enabled)
        candidates = notes.search("mailer stalled", limit=2, explain=True).candidates
        assert {c.word_rank for c in candidates} - {None} == set(range(1, depth + 1))
        assert {c.meaning_rank for c in candidates} - {None} == set(range(1, depth + 1))


def test_neither_date_nor_order_of_saving_breaks_a_tie(cast, set_fade):
    set_fade(enabled=False)
    texts = [f"Rack {letter}{letter} is full." for letter in "bcdfghjklmnpqrstvwxz"]
    pages = []
    for order in (texts, texts[::-1]):
        notes = Notes(cast.member, cast.new_workspace())
        for age, text in enumerate(order):
            notes.save(text, age * 100)
        pages.append([(c.text, c.word_rank) for c in notes.search("full", limit=1, explain=True).candidates])
    assert pages[0] == pages[1]


def test_oldest_memory_is_found_by_an_exact_query_or_a_larger_page(notes, set_fade):
    set_fade(strength=0.8)
    old = notes.save("Tape drive TD-0417 needs cleaning.", 9000, type="drift")
    for number in range(8):
        notes.save(f"Printer {number} needs toner.", type="drift")
    assert old.id in notes.found("Tape drive TD-0417 needs cleaning.", limit=5)
    set_fade(strength=1)
    assert old.id in notes.found("printer toner", limit=9)


@pytest.mark.parametrize("setting", [(False, 0.2), (True, 0), (True, 1)])
def test_no_setting_revives_a_replaced_memory(notes, set_fade, setting):
    old = notes.save("We deploy from Jenkins.", type="decision")
    new = notes.save("Releases go out through Buildkite.", 900, type="drift", replaces=old.id, links=[old.id])
    set_fade(*setting)
    assert notes.found("We deploy from Jenkins.") == [new.id]


def test_linked_memory_competes_from_either_end_if_it_passes_the_filters(notes):
    decision = notes.save("Our office stays in Porto.", 900, type="decision")
    hit = notes.save("Refunds are rounded half to even.", tags=["money"], links=[decision.id])
    notes.save("Refunds go out on Mondays.", tags=["money"])

    def linked(query, **options):
        candidates = notes.search(query, limit=1, explain=True, **options).candidates
        return [(c.memory_id, c.match) for c in candidates if c.origin == "linked"]

    assert linked("how are refunds rounded") == [(decision.id, 0)]
    assert linked("office in Porto") == [(hit.id, 0)]
    assert linked("how are refunds rounded", tags=["money"]) == []


def test_linked_transcript_competes_once_by_its_best_turn(notes):
    chat = notes.save(turns=turns("Good morning.", "Nice weather.", "Indeed.", "So it is.", "Any news of refunds?"))
    notes.save("Refunds are rounded half to even.", links=[chat.id])
    candidates = notes.search("refunds rounded half to even", limit=1, explain=True).candidates
    assert [(c.origin, c.turn) for c in candidates if c.memory_id == chat.id] == [("linked", 5)]


def test_filters_apply_before_the_cut_and_mean_any_of(notes):
    for number in range(8):
        notes.save(f"Cache eviction misbehaved on node {number}.", type="drift")
    logo = notes.save("The logo is green.", type="decision", tags=["brand"])
    font = notes.save("Headings use a serif.", type="lesson", tags=["print"])
    assert notes.found("cache eviction", limit=1, types=["Decision"]) == [logo.id]
    assert set(notes.found("cache eviction", limit=2, tags=["brand", "print"])) == {logo.id, font.id}
    assert notes.found("cache eviction", types=["lesson"], tags=["brand"]) == []


def test_unrelated_result_is_kept_and_marked_weak(notes):
    notes.save("The certificate expires in May.")
    notes.save("Otters juggle pebbles.")
    assert [result.weak for result in notes.search("certificate expiry").results] == [False, True]


def test_long_note_appears_once_and_leaves_room_for_others(notes):
    long = notes.save(" ".join(f"The ledger was reconciled for branch {number}." for number in range(400)))
    others = {notes.save(text).id for text in ("The ledger is slow.", "Lunch is at noon.")}
    results = notes.search("ledger reconciled for branch", limit=3).results
    assert {result.memory_id for result in results} == {long.id, *others}
    assert {result.memory_id for result in results if result.truncated} == {long.id}


def test_also_ranks_several_workspaces_as_if_they_were_one(cast):
    texts = [f"{thing} backups run {when}." for thing in ("Mail", "Wiki", "Code") for when in ("daily", "at night")]
    here, there, together = (Notes(cast.member, cast.new_workspace()) for _ in range(3))
    for number, text in enumerate(texts):
        (here if number < 2 else there).save(text)
        together.save(text)
    split = here.search("wiki backups at night", also=[there.workspace.slug]).results
    whole = together.search("wiki backups at night").results
    assert [(r.text, r.final_score) for r in split] == [(r.text, pytest.approx(r.final_score)) for r in whole]
    assert {r.workspace for r in split} == {here.workspace.slug, there.workspace.slug}


def test_also_reaches_only_what_the_caller_can_read(cast):
    notes = Notes(cast.inner_admin, cast.inner)
    for name, refusal in [("acme", Forbidden), ("nowhere", NotFound), ("globex/globex", Invalid)]:
        with pytest.raises(refusal):
            notes.search("anything", also=[name])


def test_token_searches_its_default_also_unless_told_otherwise(cast):
    decision = Notes(cast.member, cast.top).save("All services log in JSON.", type="decision")
    agent = Notes(cast.with_token(cast.member, "agent", default_also_ids=[cast.top.id]), cast.inner)
    assert agent.found("log format") == [decision.id]
    assert agent.found("log format", also=[]) == []


def test_search_is_recorded_without_memory_text(notes):
    memory = notes.save("The vault is behind the painting.", 180)
    reply = notes.search("where is the safe")
    record = SearchRecord.objects.get(id=reply.search_id)
    assert (record.user, record.query, record.setting["strength"]) == (notes.actor.user, "where is the safe", 0.2)
    assert [(r["memory_id"], r["fade_part"]) for r in record.results] == [(str(memory.id), -0.1)]
    assert "painting" not in json.dumps(record.results)


def test_unrecorded_search_leaves_nothing(notes):
    notes.save("The vault is behind the painting.")
    assert search(notes.actor, notes.workspace, Query(query="vault"), record=False).search_id is None
    assert not SearchRecord.objects.exists()


def test_records_are_kept_for_thirty_days(notes):
    for age in (31, 29):
        with time_machine.travel(days_ago(age)):
            kept = notes.search("anything").search_id
    records.drop_old_searches()
    assert list(SearchRecord.objects.values_list("id", flat=True)) == [kept]


def test_use_is_counted_once_and_moves_no_rank(notes):
    memory = notes.save("The vault is behind the painting.", 100)
    notes.save("Otters juggle pebbles.", 100)
    before = scored(notes.search("vault"))
    notes.search("vault")
    records.count_recalls()
    records.count_recalls()
    assert list(Usage.objects.values_list("memory", "recall_count", "recall_days")) == [(memory.id, 2, 1)]
    assert scored(notes.search("vault")) == before


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"query": " "}, "query"),
        ({"query": "q" * 2001}, "query"),
        ({"query": "a\x00"}, "query"),
        ({"query": "a", "limit": 0}, "limit"),
        ({"query": "a", "limit": 101}, "limit"),
        ({"query": "a", "limit": True}, "limit"),
        ({"query": "a", "types": ["rumour"]}, "types"),
        ({"query": "a", "since": "last week"}, "since"),
        ({"query": "a", "until": "9999-12-31"}, "until"),
        ({"query": "a", "timezone": "../etc/passwd"}, "timezone"),
        ({"query": "a", "since": "2024-02-01", "until": "2024-01-01"}, "non_field_errors"),
        ({"query": "a", "top_k": 3}, "top_k"),
    ],
)
def test_bad_search_is_refused_by_field(api, cast, body, field):
    reply = api(cast.member).post("/api/v1/orgs/acme/workspaces/platform/search/", body)
    assert (reply.status_code, list(reply.json())) == (400, [field])


@pytest.mark.parametrize("query", ['"a" & (b | !c):*', "%s %(x)s \\", "the", "?!", "\x01type:insight", "😀"])
def test_any_characters_make_a_query(notes, query):
    memory = notes.save("Nothing here is syntax.")
    assert notes.found(query) == [memory.id]


@pytest.mark.parametrize("query", ["!zebra", "-zebra", "NOT zebra", "zebra & quokka", '"zebra quokka"', "tag:zebra"])
def test_query_is_plain_text(notes, query):
    """Read as an operator, each query would exclude the note or need a word that it lacks."""
    zebra = notes.save("The zebra queue drains hourly.")
    others = [notes.save(text) for text in ("Invoices go out monthly.", "Backups are kept in Oslo.")]
    found = notes.found(query)
    assert found[0] == zebra.id
    assert set(found[1:]) == {other.id for other in others}


def test_command_prints_the_parts_and_no_control_character(notes):
    notes.save("The build cache \x1b[31mlives on the second disk.", 90, type="correction")
    call_command("search", "acme/platform", "build cache", stdout=(printed := StringIO()))
    assert "final_score 1.260 = base_score 1.360 + fade_part -0.100" in printed.getvalue()
    assert "\x1b" not in printed.getvalue()
