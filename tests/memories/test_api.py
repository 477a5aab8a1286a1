"""The routes for programs: batches, PATCH, the list's filters and scopes."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.core import reply_size
from memories.edit.workspace_copy import Destination, copy_memory


@pytest.fixture
def call(api, desk, cast):
    return lambda method, route, body=None, by=None: getattr(api(by or cast.member), method)(desk.api + route, body)


def test_a_bad_memory_in_a_batch_costs_only_itself(call, desk, cast):
    old = desk.save("Builds run on Jenkins.")
    bodies = [
        {"text": "Builds run on Drone.", "replaces": str(old.id)},
        {"text": ""},
        "not an object",
        {"text": "Builds run on Bamboo.", "replaces": str(old.id)},
        {"text": "Builds run on Drone.", "tags": ["ci"]},
    ]
    results = call("post", "memories/batch/", {"memories": bodies, "session": "load"}).json()["results"]
    assert [result["status"] for result in results] == [201, 400, 400, 409, 200]
    assert results[1] == {"status": 400, "errors": {"text": ["Must not be empty."]}}
    assert results[3]["errors"]["replaced_by"] == results[0]["memory"]["id"] == results[4]["memory"]["id"]
    call("post", "audit/undo/", {"session": "load"})
    assert desk.current() == {old.text}
    assert "100" in call("post", "memories/batch/", {"memories": [{"text": "x"}] * 101}).json()["memories"][0]
    assert call("post", "memories/batch/", {"memories": bodies}, cast.viewer).status_code == 403


def test_a_patch_sets_only_what_it_names_freshens_nothing_and_can_be_undone(call, desk):
    memory = desk.save("Backups run at two.", age=90, tags=["old"], source="wiki", metadata={"a": 1}, importance=0.3)
    route = f"memories/{memory.id}/"
    before = call("get", route).json()
    changes = {"title": "Kestrel", "tags": ["new"], "metadata": {"b": 2}}
    assert call("patch", route, changes | {"importance": None, "session": "tidy"}).json() == before | changes | {
        "importance": 0.6
    }
    assert [
        len(call("post", "search/", {"query": "backups", "tags": [tag]}).json()["results"]) for tag in ("old", "new")
    ] == [0, 1]
    call("post", "audit/undo/", {"session": "tidy"})
    assert {name: call("get", route).json()[name] for name in [*changes, "importance"]} == {
        name: before[name] for name in [*changes, "importance"]
    }


def test_a_patch_is_refused_with_its_cause(call, desk, cast):
    memory, twin = desk.save("Backups run at two."), desk.save("Backups run at two.", title="Backups")
    route = f"memories/{memory.id}/"
    for body in ({}, {"text": "New."}, {"scope": "a"}, {"importance": 2}):
        assert call("patch", route, body).status_code == 400
    assert "credential" in call("patch", route, {"title": "ghp_" + "a1B2" * 9}, cast.agent).text
    assert call("patch", route, {"title": "Backups"}).json()["memory_id"] == str(twin.id)
    for actor in (cast.viewer, cast.with_token(cast.member, "agent", review_first=True)):
        assert call("patch", route, {"title": "Mine"}, actor).status_code == 403
    assert desk.again(memory).title == ""


def test_the_list_is_filtered_ordered_and_counted(call, desk):
    desk.save("a", saved_at="2024-01-01", tags=["Ops"], type="decision", scope="one", key="k")
    desk.save("b", saved_at="2024-01-02T03:00:00Z", tags=["#Café"], type="lesson", scope="two", key="k")
    desk.save("c", saved_at="2024-01-02T12:00:00Z", type="seed")
    for query, expected in {
        "": "cba",
        "order=oldest": "abc",
        "scope=one": "a",
        "key=k": "ba",
        "tag=%23ops&tag=CAFÉ": "ba",
        "type=Seed&type=decision": "ca",
        "stale=true": "b",
        "since=2024-01-02": "cb",
        "until=2024-01-01": "a",
        "until=2024-01-02T12:00:00Z": "ba",
        "since=2024-01-01&until=2024-01-01&timezone=America/New_York": "ba",
        "until=2023-12-31&timezone=America/New_York": "",
    }.items():
        page = call("get", f"memories/?{query}").json()
        assert ("".join(memory["text"] for memory in page["results"]), page["count"]) == (expected, len(expected)), (
            query
        )
    second = call("get", call("get", "memories/?order=oldest&limit=2").json()["next"].partition(desk.api)[2]).json()
    assert ([memory["text"] for memory in second["results"]], second["count"]) == (["c"], 3)
    for query in ("since=soon", "until=9999-12-31", "timezone=../etc", "timezone=America", "order=best", "key=%00"):
        assert list(call("get", f"memories/?{query}").json()) == [query.partition("=")[0]]


def test_scopes_are_listed_by_name_with_their_current_memories(call, desk, cast):
    for text, scope in [("One.", "b"), ("Two.", "b"), ("Three.", "a"), ("Four.", "")]:
        desk.save(text, scope=scope)
    call("post", f"memories/{desk.save('Five.', scope='c').id}/archive/", {})
    first = call("get", "scopes/?limit=2", by=cast.viewer).json()
    assert first["results"] == [{"scope": "a", "count": 1}, {"scope": "b", "count": 2}]
    assert call("get", first["next"].partition(desk.api)[2]).json() == {
        "results": [{"scope": "c", "count": 0}],
        "next": None,
    }
    assert call("get", "scopes/", by=cast.outsider).status_code == 404


def test_a_copy_keeps_the_title_key_and_scope(desk, cast):
    memory = desk.save("Is vegetarian.", title="Diet", key="diet", scope="user-1")
    copy = copy_memory(cast.member, desk.workspace, memory.id, Destination(workspace="me")).memory
    assert (copy.title, copy.key, copy.scope) == ("Diet", "diet", "user-1") and copy != memory


def test_an_admin_erases_a_scope_and_only_that(call, desk, cast):
    gone, kept = (desk.save("Is vegetarian.", scope=scope) for scope in ("user/1", "user/2"))
    assert call("delete", "scopes/?scope=user/1").status_code == 403
    for unnamed in ("", "?scope=", "?scope=%20"):
        assert call("delete", f"scopes/{unnamed}", by=cast.inner_admin).status_code == 400
    assert call("delete", "scopes/?scope=user/1", by=cast.inner_admin).status_code == 204
    assert [call("get", f"memories/{memory.id}/").status_code for memory in (gone, kept)] == [404, 200]


def test_forgetting_only_a_replacement_makes_the_version_before_it_current(call, desk):
    junk = desk.save("Junk.", replaces=desk.save("We host in Frankfurt.", key="host").id)
    assert call("delete", f"memories/{junk.id}/?this_version_only=true").status_code == 204
    assert desk.current() == {"We host in Frankfurt."}


def pages(call, desk, route):
    while route:
        page = call("get", route).json()
        yield [memory["id"] for memory in page["results"]]
        route = page["next"] and page["next"].partition(desk.api)[2]


def test_a_page_of_large_memories_ends_early_and_the_next_goes_on(call, desk, monkeypatch):
    monkeypatch.setattr(reply_size, "MAX_REPLY_BYTES", 10_000)
    bodies = [
        {"text": "Short."},
        {"text": "Brief."},
        {"text": "x" * 7000},
        {"turns": desk.turns(*"abcdefghijklmnopqrst")},
        {"turns": desk.turns("y" * 7000)},
        {"text": "Last."},
    ]
    ids = [str(desk.save(key="k", **body).id) for body in bodies]
    expected = [ids[:2], *([memory_id] for memory_id in ids[2:])]
    assert list(pages(call, desk, f"memories/{ids[3]}/history/")) == expected
    assert list(pages(call, desk, "memories/?status=replaced&order=oldest")) == expected[:-1]
    assert call("get", f"memories/{ids[0]}/history/?cursor={desk.save('Other.').id}").status_code == 400


def test_a_batch_that_repeats_large_transcripts_leaves_their_turns_out_and_says_so(call, desk, monkeypatch):
    monkeypatch.setattr(reply_size, "MAX_REPLY_BYTES", 10_000)
    desk.save(turns=desk.turns(*"abcdefghij"))
    results = call("post", "memories/batch/", {"memories": [{"turns": desk.turns("a")}] * 2}).json()["results"]
    first, second = (result["memory"] for result in results)
    assert (len(first["turns"]), second["turns"]) == (10, None) and "left out" in second["notice"]


@pytest.mark.parametrize("route", ["memories/?status=replaced", "memories/{}/history/", "scopes/", "review/"])
def test_a_list_takes_as_many_queries_for_many_rows_as_for_few(call, desk, route):
    def queries_after(numbers):
        for number in numbers:
            desk.save(f"Keep {number} replicas.", scope=f"s{number // 2}")
            latest = desk.save(turns=desk.turns(f"Version {number}."), key="chat")
        call("get", route.format(latest.id))
        with CaptureQueriesContext(connection) as queries:
            assert call("get", route.format(latest.id)).json()["results"]
        return len(queries)

    assert queries_after(range(2)) == queries_after(range(2, 8))
