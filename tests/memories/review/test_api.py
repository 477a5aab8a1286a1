import pytest

from memories.edit.actions import ACTS

FOR_AGENTS = {"edit", "append", "reinstate", "confirm", "link", "unlink", "replace_with", "conflict"}
UNDOES = {"unpin": "pin", "restore": "archive", "unlink": "link", "withdraw_conflict": "conflict", "reinstate": "edit"}


@pytest.fixture
def call(api, desk, cast):
    def send(method, route, body=None, by=None):
        return getattr(api(by or cast.inner_admin), method)(desk.api + route, body)

    return send


def test_an_item_is_listed_and_confirmed(call, ports):
    old, new, item = ports
    [listed] = call("get", "review/").json()["results"]
    assert [listed[key] for key in ("id", "kind", "memory_id", "other_id")] == [
        str(item.id),
        "conflict",
        str(new.id),
        str(old.id),
    ]
    assert call("get", "review/?kind=stale").json()["results"] == []
    assert call("post", f"review/{item.id}/edit/", {}).json() == {"text": ["This field is required."]}
    assert call("post", f"review/{item.id}/confirm/", {}).json()["memory"]["replaces"] == str(old.id)
    again = call("post", "review/", {"ids": [str(item.id)], "action": "reject"}).json()
    assert again["settled"] == [] and "already settled" in again["refused"][str(item.id)]


@pytest.mark.parametrize("name", ACTS)
def test_each_act_is_audited_and_is_refused_to_those_without_the_right(call, desk, cast, name):
    memory, other = desk.save("We host in Frankfurt.", open=True, age=3), desk.save("Lunch is at noon.")
    values = {"text": "New words.", "type": "seed", "other_id": str(other.id), "trust": 0.7, "session": "tidying"}

    def act(name, by=None):
        return call(
            "post", f"memories/{memory.id}/{name}/", {key: values[key] for key in ACTS[name].shape.model_fields}, by
        )

    if first := UNDOES.get(name):
        assert act(first).status_code == 200
    assert (act(name, cast.viewer).status_code, act(name, cast.outsider).status_code) == (403, 404)
    if name not in FOR_AGENTS:
        assert act(name, cast.agent).status_code == 403
    assert act(name, cast.agent if name in FOR_AGENTS else None).status_code == 200
    entries = call("get", "audit/?session=tidying").json()["results"]
    changed = desk.again(memory).replaced_by if name == "reinstate" else memory
    assert len(entries) == (2 if first else 1) and str(changed.id) in entries[0]["memory_ids"]


def test_forgetting_lists_copies_first_and_tells_an_agent_so(call, desk, cast):
    old = desk.save("The phrase is otter.")
    new = desk.save("The phrase is heron.", replaces=old.id)
    assert call("get", f"memories/{old.id}/copies/").json()["versions"] == [str(new.id)]
    assert call("delete", f"memories/{old.id}/", by=cast.agent).status_code == 403
    assert call("delete", f"memories/{old.id}/").status_code == 204
    assert call("get", f"memories/{new.id}/").status_code == 404
    assert call("post", "memories/", {"text": new.text}, cast.agent).status_code == 409


def test_the_log_is_filtered_by_person_token_and_session_and_a_session_is_undone(call, desk, cast):
    desk.save("By hand.", by=cast.inner_admin)
    desk.save("By an agent.", by=cast.agent, session="run")
    for wanted in ("user=Member@acme.example", f"token={cast.agent.token.id}", "session=run"):
        assert [entry["session"] for entry in call("get", f"audit/?{wanted}").json()["results"]] == ["run"]
    preview = call("get", "audit/undo/?session=run").json()
    assert (preview["undone_count"], len(desk.current())) == (1, 2)
    assert call("post", "audit/undo/", {}).status_code == 400
    assert call("post", "audit/undo/", {"session": "run"}).json() == preview and desk.current() == {"By hand."}
    assert call("get", "audit/?session=run").json()["results"][0]["undone_at"]


def test_the_setting_the_scan_and_changed_files_have_routes(call, desk, cast):
    assert call("patch", "review/settings/", {"reconcile_automatically": True}, cast.member).status_code == 403
    call("patch", "review/settings/", {"reconcile_automatically": True})
    assert call("get", "review/settings/", by=cast.viewer).json() == {"reconcile_automatically": True}
    memory = desk.save("The parser is recursive.", files=["parser.py"])
    raised = call("post", "changed-files/", {"changed": ["parser.py"]}, cast.agent).json()["results"]
    assert [item["memory_id"] for item in raised] == [str(memory.id)]
    assert call("post", "review/scan/", {}).status_code == 202
    assert call("get", "review/scan/").json()["total"] == 1
