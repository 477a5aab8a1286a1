from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.db import connection

from memories.core.selectors import version_ids
from memories.models import Entry, Memory
from orgs.errors import Conflict, Forbidden, Invalid
from orgs.models import AuditEntry
from tests.support.notes import Notes, turns

MEMORIES = "/api/v1/orgs/acme/workspaces/platform/memories/"


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


def at_once(work, count):
    def in_thread(number):
        try:
            return work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        return list(pool.map(in_thread, range(count)))


def test_text_is_stored_exactly_as_given_with_the_defaults(api, cast):
    text = "  Cafe\u0301\r\n#opens <b>early</b> "
    reply = api(cast.member).post(MEMORIES, {"text": text})
    memory = api(cast.viewer).get(f"{MEMORIES}{reply.json()['id']}/").json()
    assert reply.status_code == 201
    assert (memory["text"], memory["type"], memory["importance"], memory["tags"]) == (text, "insight", 0.6, [])
    assert (memory["author"], memory["status"], memory["indexed"]) == ("member@acme.example", "current", True)


def test_each_type_has_its_default_importance_in_any_letter_case(notes):
    expected = {
        "decision": 0.9, "preference": 0.9, "rejection": 0.8, "handoff": 0.8, "reflection": 0.7, "seed": 0.5,
        "lesson": 0.7, "pattern": 0.7, "insight": 0.6, "correction": 0.6, "drift": 0.4,
    }  # fmt: skip
    assert {label: notes.save(f"One {label}", type=label.upper()).importance for label in expected} == expected


@pytest.mark.parametrize(
    "written", ["2021-03-04", "2021-03-04 00:00", "2021-03-04T02:00:00+02:00", "2021-03-04t00:00z"]
)
def test_given_date_serves_for_all_four_and_is_utc_without_a_zone(notes, written):
    memory = notes.save("An old note.", saved_at=written)
    dates = {memory.saved_at, memory.current_since, memory.labelled_at, memory.saved_again_at}
    assert dates == {datetime(2021, 3, 4, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("body", "field", "cause"),
    [
        ({}, "non_field_errors", "either text"),
        ({"text": "a", "turns": turns("a")}, "non_field_errors", "either text"),
        ({"text": " \n"}, "text", "empty"),
        ({"text": "a\x00"}, "text", "NUL"),
        ({"text": "\ud800"}, "text", "lone surrogate"),
        ({"text": "é" * (512 * 1024 + 1)}, "text", "1 MB"),
        ({"turns": turns("x" * 600_000, "y" * 600_000)}, "non_field_errors", "1 MB"),
        ({"turns": turns(*"a" * 5001)}, "turns", "5000"),
        ({"turns": turns("a", "")}, "turns", "item 2, text"),
        ({"text": "a", "type": "rumour"}, "type", "decision"),
        ({"text": "a", "importance": "nan"}, "importance", "finite"),
        ({"text": "a", "importance": 1.1}, "importance", "1"),
        ({"text": "a", "saved_at": "2999-01-01"}, "saved_at", "ahead"),
        ({"text": "a", "saved_at": "0001-01-01T00:00+14:00"}, "saved_at", "before"),
        ({"text": "a", "saved_at": "03/04/2021"}, "saved_at", "ISO 8601"),
        ({"text": "a", "tags": list(map(str, range(51)))}, "tags", "50"),
        ({"text": "a", "tags": ["t" * 101]}, "tags", "100"),
        ({"text": "a", "links": [str(uuid4()) for _ in range(101)]}, "links", "100"),
        ({"text": "a", "links": [str(uuid4())]}, "links", "no memory"),
        ({"text": "a", "replaces": str(uuid4())}, "replaces", "no memory"),
        ({"text": "a", "metadata": nested(9)}, "metadata", "8 levels"),
        ({"text": "a", "metadata": {"a": "x" * 16384}}, "metadata", "16 KB"),
        ({"text": "a", "metadata": {"a\x00": 1}}, "metadata", "NUL"),
        ({"text": "a", "importnace": 1}, "importnace", "Unknown"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_save_names_the_cause_and_stores_nothing(notes, body, field, cause):
    with pytest.raises(Invalid) as refusal:
        notes.saved(**body)
    assert cause in refusal.value.fields[field][0]
    assert not Memory.objects.exists()


def test_save_at_the_limits_is_kept(notes):
    memory = notes.save("a", metadata=nested(8), tags=[f"{n:0100}" for n in range(50)])
    assert notes.found("a", tags=[f"{7:0100}"]) == [memory.id]


def test_viewer_cannot_save(cast):
    with pytest.raises(Forbidden):
        Notes(cast.viewer, cast.inner).save("A note.")


def test_links_never_cross_workspaces(cast, notes):
    elsewhere = Notes(cast.member, cast.top).save("Somewhere else.")
    with pytest.raises(Invalid):
        notes.save("A note.", links=[elsewhere.id])


def test_save_is_audited_in_its_session_without_its_text(notes):
    notes.save("The vault is behind the painting.", session="tidy-up")
    entry = AuditEntry.objects.get(action="memory.saved")
    assert (entry.user, entry.session) == (notes.actor.user, "tidy-up")
    assert "painting" not in str(entry.details)


def test_replacing_retires_the_old_and_history_reads_from_either_end(api, notes):
    first = notes.save("Builds run on Jenkins.")
    second = notes.save("We use Drone to compile.", replaces=first.id)
    third = notes.save("Buildkite does it now.", replaces=second.id)
    assert notes.found("Jenkins builds") == [third.id]
    assert not Entry.objects.filter(memory__in=[first, second]).exists()
    for end in (first, second, third):
        assert version_ids(notes.actor, notes.workspace, end.id) == [first.id, second.id, third.id]
    middle = api(notes.actor).get(f"{MEMORIES}{first.id}/history/").json()["results"][1]
    assert (middle["status"], middle["replaces"], middle["replaced_by"]) == ("replaced", str(first.id), str(third.id))


def test_replacing_a_replaced_memory_names_its_successor(notes):
    old = notes.save("Builds run on Jenkins.")
    new = notes.save("Builds run on Drone.", replaces=old.id)
    with pytest.raises(Conflict, match=str(new.id)):
        notes.save("Builds run on Buildkite.", replaces=old.id)
    assert Memory.objects.count() == 2


def test_retired_text_comes_back_only_on_purpose(notes):
    old = notes.save("Builds run on Jenkins.")
    new = notes.save("Builds run on Drone.", replaces=old.id)
    again = notes.saved("Builds run on Jenkins.")
    assert (again.memory, again.created, again.memory.replaced_by_id) == (old, False, new.id)
    assert "not searchable" in again.notice
    back = notes.save("Builds run on Jenkins.", replaces=new.id)
    assert notes.found("builds") == [back.id]
    assert version_ids(notes.actor, notes.workspace, old.id) == [old.id, new.id, back.id]
    assert notes.save("Builds run on Jenkins.") == back


def test_list_is_newest_first_filtered_and_paged(api, cast, notes):
    saved = [notes.save(f"Note {age}", age, type="lesson", tags=["a"]) for age in range(3)]
    other = Notes(cast.inner_admin, cast.inner).save("Another", 9)

    def listed(query):
        return api(cast.viewer).get(f"{MEMORIES}?{query}").json()

    first = listed("type=lesson&tag=a&limit=2")
    rest = api(cast.viewer).get(first["next"], HTTP_HOST="127.0.0.1").json()
    assert [memory["id"] for memory in first["results"] + rest["results"]] == [str(memory.id) for memory in saved]
    assert rest["next"] is None
    assert [memory["id"] for memory in listed("author=Inner-Admin@acme.example")["results"]] == [str(other.id)]
    assert listed("status=archived")["results"] == []


def test_simultaneous_identical_saves_end_as_one(transactional_db, notes):
    assert len(set(at_once(lambda _: notes.saved("Pin the compiler.").memory.id, 12))) == 1


def test_simultaneous_replacements_do_not_fork(transactional_db, notes):
    old = notes.save("Builds run on Jenkins.")

    def attempt(number):
        try:
            return notes.saved(f"Builds run on runner {number}.", replaces=old.id).created
        except Conflict:
            return False

    assert sum(at_once(attempt, 6)) == 1


def test_simultaneous_saves_are_all_found(transactional_db, notes):
    saved = at_once(lambda number: notes.saved(f"Parcel ZQ{number} left the depot.").memory, 24)
    assert all(memory.id in notes.found(f"ZQ{number}", limit=3) for number, memory in enumerate(saved))


def test_a_run_of_combining_marks_that_would_take_minutes_to_normalize_is_refused(notes):
    assert notes.save("a" + "\u0301\u0316" * 150).status == "current"
    with pytest.raises(Invalid, match="300 combining marks"):
        notes.save("a" + "\u0301\u0316" * 200_000)
