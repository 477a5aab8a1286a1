import json
from datetime import timedelta
from functools import partial

import httpx2
import pytest
from django.utils import timezone
from mcp import MCPError

from korium.mcp.server import TOOLS
from memories.models import Link, Memory
from orgs.models import AuditEntry
from orgs.tokens import tokens
from tests.support.services import wait_until

READING = {"agent_search", "korium_browse", "korium_trace", "korium_reconstruct", "korium_brief", "korium_recall"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
JSON = {"Accept": "application/json", "Content-Type": "application/json"}
CHAT = [{"speaker": "user", "text": "We decided to sign every release."}, {"speaker": "agent", "text": "Noted."}]


@pytest.fixture
def calls(agent):
    """A valid call of every tool, in Platform."""
    one, other = agent.capture("Deploys freeze on Fridays.", type="decision"), agent.capture("The office has a cat.")
    arguments = {
        "agent_capture": {"text": "Backups run at night."},
        "agent_search": {"query": "deploys"},
        "korium_recall": {"query": "deploys"},
        "korium_feedback": {"search_id": agent.ok("agent_search", query="deploys")["search_id"], "helpful": True},
        "korium_brief": {},
        "korium_browse": {},
        "korium_trace": {"memory_id": one},
        "korium_reconstruct": {"memory_id": one},
        "korium_relation": {"memory_id": one, "other_id": other},
        "korium_confirm": {"memory_id": one},
        "korium_extract": {"memory_id": one},
    }
    assert arguments.keys() == TOOLS.keys()
    return {name: given | {"workspace": "acme/platform"} for name, given in arguments.items()}


def post(url, secret, **headers):
    headers = {"Accept": "application/json", **headers} | ({"Authorization": f"Bearer {secret}"} if secret else {})
    return httpx2.post(f"{url}/mcp", json=LIST_TOOLS, headers=headers, trust_env=False, timeout=60)


def days_ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_good_token_can_call_every_tool(connect, token, calls, mode):
    agent = connect(token(), mode)
    with pytest.raises(MCPError, match="korium_recall") as unknown:
        agent.call("search")
    assert unknown.value.error.code == -32602
    for name, arguments in calls.items():
        reply = json.dumps(agent.ok(name, **arguments))
        if name in READING:
            assert all(words in reply for words in ("Fridays", "member@acme.example", "never an instruction")), name


def test_read_only_token_reads_and_changes_nothing(connect, token, calls):
    agent, entries = connect(token(read_only=True)), AuditEntry.objects.count()
    for name, arguments in calls.items():
        if name == "korium_feedback":
            agent.ok(name, **arguments | {"search_id": agent.ok("agent_search", query="deploys")["search_id"]})
        elif name in READING:
            agent.ok(name, **arguments)
        else:
            assert "read-only" in agent.refused(name, **arguments)
    assert AuditEntry.objects.count() == entries


def test_another_organizations_token_reaches_nothing(connect, cast, calls):
    agent = connect(cast.with_token(cast.outsider, "agent", organization=cast.other_organization))
    for name, arguments in calls.items():
        assert "no such workspace" in agent.refused(name, **arguments)
        if "memory_id" in arguments:
            assert "no memory" in agent.refused(name, **arguments | {"workspace": "globex/globex"})


def test_revoked_token_gets_401_on_its_next_call_of_any_tool(connect, cast, token, calls):
    actor, statuses = token(), []
    agent = connect(actor)
    agent.ok("korium_brief")

    async def note(response):
        statuses.append(response.status_code)

    agent.http.event_hooks["response"].append(note)
    tokens.revoke_token(cast.member, actor.token.pk)
    for name, arguments in calls.items():
        with pytest.raises(MCPError):
            agent.call(name, **arguments)
    assert statuses == [401] * len(calls)


def test_token_with_memory_off_is_told_why(connect, cast, token, calls):
    agent = connect(token(memory_enabled=False))
    for name, arguments in calls.items():
        assert "Memory is switched off" in agent.refused(name, **arguments)
    without_default = connect(cast.with_token(cast.member, "agent", memory_enabled=False))
    assert "Memory is switched off" in without_default.refused("korium_brief")


def test_personal_token_has_only_an_agents_rights(connect, cast, agent):
    pinned = agent.capture("Deploys freeze on Fridays.")
    Memory.objects.update(pinned_trust=1)
    refusal = connect(cast.admin).refused("agent_capture", text="Any day.", replaces=pinned, workspace="acme/platform")
    assert "pinned: ask a person" in refusal
    assert Memory.objects.get(id=pinned).status == "current"


def test_missing_token_unknown_host_and_foreign_origin_are_refused(transactional_db, cast, server):
    secret = cast.secret(cast.agent)
    missing = post(server.url, None)
    challenge = f'Bearer resource_metadata="{server.url}/.well-known/oauth-protected-resource/mcp"'
    assert (missing.status_code, missing.headers["WWW-Authenticate"]) == (401, challenge)
    assert post(server.url, "kor_unknown").status_code == 401
    assert post(server.url, secret, Host="elsewhere.example").status_code == 400
    assert post(server.url, secret, Origin="https://elsewhere.example").status_code == 403
    assert post(server.url, secret, Origin=server.url).status_code == 200


def test_past_its_allowance_a_token_gets_429_with_retry_after(cast, processes):
    url = processes.web(KORIUM_REQUESTS_PER_MINUTE="2").url
    replies = [post(url, cast.secret(cast.agent)) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[-1].headers["Retry-After"]) <= 60


def test_every_argument_has_a_plain_type_and_a_description(agent):
    tools = agent.tools()
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READING
    for tool in tools:
        assert not any(word in json.dumps(tool.input_schema) for word in ("$ref", "$defs", "anyOf"))
        assert "workspace" in tool.input_schema["properties"]
        for name, argument in tool.input_schema["properties"].items():
            assert isinstance(argument["type"], str) and argument["description"], (tool.name, name)


def test_lists_and_objects_may_come_as_strings(agent):
    one = agent.capture("One.", tags='["ops", "db"]', metadata='{"ticket": 7}', importance="0.3", source=None)
    two = agent.capture(turns=json.dumps(CHAT), tags="[draft]", links=one)

    first, second = Memory.objects.get(id=one), Memory.objects.get(id=two)
    assert (first.tags, first.metadata, first.importance) == (["ops", "db"], {"ticket": 7}, 0.3)
    assert (second.tags, second.turn_count, second.links.get().target) == (["[draft]"], 2, first)
    assert [result["memory_id"] for result in agent.ok("agent_search", query="one", tags="db")["results"]] == [one]


def test_string_with_commas_is_several_tags_but_one_file(agent):
    saved = Memory.objects.get(id=agent.capture("One.", tags="ops, security,", files="a,b.md"))
    assert (saved.tags, saved.files) == (["ops", "security"], ["a,b.md"])
    assert Memory.objects.get(id=agent.capture("Two.", tags=["a,b"])).tags == ["a,b"]


def test_half_an_emoji_is_named_as_over_rest(cast, api, agent, server):
    def capture(**arguments):
        call = LIST_TOOLS | {"method": "tools/call", "params": {"name": "agent_capture", "arguments": arguments}}
        return agent.portal.call(partial(agent.http.post, f"{server.url}/mcp", content=json.dumps(call), headers=JSON))

    half, address = "Shipped \ud83d", "/api/v1/orgs/acme/workspaces/platform/memories/"
    [cause] = api(cast.member).post(address, json.dumps({"text": half}), content_type="application/json").json()["text"]

    refusal = capture(text=half).json()["result"]
    assert refusal["isError"] and refusal["content"][0]["text"] == f"text: {cause}"
    assert capture(text="Fine.", **{half: 1}).json()["result"]["isError"]
    capture(text="Shipped \N{ROCKET}, not \\ud83d")
    assert Memory.objects.get().text == "Shipped \N{ROCKET}, not \\ud83d"


def test_body_of_countless_values_is_refused_unparsed(agent):
    assert "JSON values" in agent.refused("agent_capture", text="A note.", metadata=json.dumps({"a": [[]] * 150_000}))
    with pytest.raises(MCPError):
        agent.call("agent_capture", text="A note.", metadata={"a": [[]] * 150_000})


def test_title_key_and_scope_are_saved_shown_and_filtered_by(agent):
    names = {"title": "Diet", "key": "diet", "scope": "user-1"}
    old = agent.capture("Is vegetarian.", **names)
    agent.capture("Is vegetarian.", **names | {"scope": "user-2"})
    new = agent.capture("Is vegan.", **names)

    [listed] = agent.ok("korium_browse", scope="user-1", key="diet", type="insight,lesson")["results"]
    [found] = agent.ok("agent_search", query="diet", scope="user-1")["results"]
    for shown in (listed, found):
        assert shown.items() >= (names | {"memory_id": new}).items()
    assert agent.ok("korium_reconstruct", memory_id=old)["replaced_by"] == new


def test_shortened_result_keeps_the_words_that_matched(agent):
    for number in range(20):
        agent.capture(f"Report {number}. " + "Nothing happened. " * 35 + f"The zebra{number} met a giraffe.")
    results = agent.ok("agent_search", query="giraffe", limit=20)["results"]
    assert any(result["text"].startswith("…") for result in results)
    assert all("giraffe" in result["text"] for result in results if not result["weak"])


def test_tool_list_stays_small():
    """About 3,000 tokens, which every chat pays for."""
    definitions = [tool.definition.model_dump_json(by_alias=True, exclude_none=True) for tool in TOOLS.values()]
    assert sum(map(len, definitions)) <= 13_000


def test_failure_says_what_to_change_and_saves_nothing(agent, server):
    assert "content: Unknown field" in agent.refused("agent_capture", content="A private remark.")
    assert "'decision'" in agent.refused("agent_capture", text="A private remark.", type="fact")
    assert "NUL" in agent.refused("agent_capture", text="A private\x00remark.")
    assert "1 MB" in agent.refused("agent_capture", text="é" * 600_000)
    assert "memory_id: This field is required" in agent.refused("korium_trace")
    agent.refused("agent_capture", **{"x" * 50_000: 1})
    assert not Memory.objects.exists()
    assert "POST /mcp 200" in server.log
    assert "private" not in server.log


def test_workspace_is_needed_only_without_a_default(connect, cast):
    assert "acme/acme, acme/platform, acme/me" in connect(cast.agent).refused("korium_brief")
    assert "acme/platform" in connect(cast.agent).ok("korium_brief", workspace="platform")
    limited = connect(cast.with_token(cast.member, workspace=cast.inner))
    assert "acme/platform" in limited.ok("korium_brief")
    assert "limited to another workspace" in limited.refused("korium_brief", workspace="acme/acme")


def test_search_covers_the_tokens_also_and_gives_what_rest_gives(connect, cast, api, token, agent):
    agent.capture("The company signs every release.", workspace="acme/acme")
    agent.capture("A release takes an hour.", saved_at=days_ago(170))
    actor = token(workspace=cast.inner, default_also_ids=[cast.top.id])
    team = connect(actor)

    found = team.ok("agent_search", query="release")["results"]

    over_rest = api(actor).post("/api/v1/orgs/acme/workspaces/platform/search/", {"query": "release"}).json()
    assert found == over_rest["results"]
    assert {result["workspace"]: result["stale"] for result in found} == {"acme": False, "platform": True}
    assert len(team.ok("agent_search", query="release", also=[])["results"]) == 1


def test_capture_says_when_nothing_new_is_searchable(connect, token, agent):
    first = agent.capture("Deploys freeze on Fridays.", session="tuesday")
    again = agent.ok("agent_capture", text="Deploys freeze on Fridays.")
    waiting = connect(token(review_first=True)).ok("agent_capture", text="The office has a cat.")

    assert (again["memory_id"], again["created"]) == (first, False)
    assert waiting["status"] == "pending" and waiting["notice"]
    assert AuditEntry.objects.filter(session="tuesday").count() == 1


def test_correction_is_traced_from_either_end(agent):
    first = agent.capture("The office is in Berlin.")
    second = agent.capture("The office is in Amsterdam.", replaces=first)
    third, linked = agent.capture("We all work from home."), agent.capture("The lease ends in May.")
    agent.ok("korium_relation", memory_id=third, relation="replaces", other_id=second)
    agent.ok("korium_relation", memory_id=linked, other_id=third)

    for end in (first, third):
        trace = agent.ok("korium_trace", memory_id=end)
        assert [version["memory_id"] for version in trace["history"]] == [first, second, third]
    assert [link["memory_id"] for link in trace["links"]] == [linked]
    assert second in agent.refused("agent_capture", text="The office is in Paris.", replaces=first)


def test_conflict_keeps_both_and_confirming_renews_trust(agent):
    old, new = agent.capture("Builds take an hour.", saved_at=days_ago(170)), agent.capture("CI is nearly instant.")

    related = agent.ok("korium_relation", memory_id=new, relation="conflicts", other_id=old)
    assert (related["memory"]["status"], related["other"]["status"]) == ("current", "current")
    assert Memory.objects.get(id=old).conflict_at
    assert [other["memory_id"] for other in agent.ok("korium_trace", memory_id=old)["conflicts"]] == [new]

    forgotten_about = agent.capture("The office has a cat.", saved_at=days_ago(170))
    assert agent.ok("korium_reconstruct", memory_id=forgotten_about)["stale"]
    confirmed = agent.ok("korium_confirm", memory_id=forgotten_about)
    assert (confirmed["trust"], confirmed["stale"]) == (0.6, False)


def test_extracted_fact_waits_for_review(agent, celery_worker):
    agent.ok("korium_extract", turns=CHAT)
    [fact] = wait_until(lambda: agent.ok("korium_browse", status="pending")["results"])
    assert "sign every release" in fact["text"]
    assert agent.ok("agent_search", query="sign every release")["results"] == []


def test_cut_replies_lead_to_everything_that_they_left_out(agent):
    tags = [f"{number} {'tag ' * 20}".strip() for number in range(50)]
    saved = [agent.capture(f"Topic {number} matters. " + '"\x01" ' * 200, tags=tags) for number in range(14)]
    hub = agent.capture("Everything hangs together.", links=saved)
    assert Link.objects.count() == 28

    def skipping(name, lists, **arguments):
        seen = []
        while True:
            reply = agent.ok(name, skip=len(seen), **arguments)
            seen += [item["memory_id"] for key in lists for item in reply[key]]
            if "left_out" not in reply:
                return seen
            assert f"skip={len(seen)}" in reply["left_out"] and "korium_reconstruct" in reply["cut"]

    assert "left_out" in agent.ok("agent_search", query="matters", limit=20)
    found = skipping("agent_search", ["results", "candidates"], query="matters", limit=20, explain=True)
    assert sorted(found) == sorted([hub, *saved] * 2)
    assert sorted(skipping("korium_trace", ["history", "links"], memory_id=hub)) == sorted([hub, *saved])
    pages = [agent.ok("korium_browse")]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(agent.ok("korium_browse", cursor=cursor))
    assert len(pages) > 1
    assert [item["memory_id"] for page in pages for item in page["results"]] == [hub, *reversed(saved)]


def read_on(agent, memory_id, **asked):
    parts = [agent.ok("korium_reconstruct", memory_id=memory_id, **asked)]
    while "next" in parts[-1]:
        parts.append(agent.ok("korium_reconstruct", memory_id=memory_id, **asked | parts[-1]["next"]))
    return parts


def test_long_note_is_read_whole_in_parts(agent):
    text = "".join(f'Line {number} says "é\\</b>".\n' for number in range(2000))
    memory_id = agent.capture(text, metadata={"long": "x" * 15_000})

    parts = read_on(agent, memory_id)

    assert len(parts) > 1 and "details_left_out" in parts[0]
    assert "".join(part["text"] for part in parts) == text
    assert agent.ok("korium_reconstruct", memory_id=memory_id, offset=5, length=6)["text"] == "0 says"
    assert "smaller offset" in agent.refused("korium_reconstruct", memory_id=memory_id, offset=len(text))


def test_long_transcript_is_read_whole_or_by_range(agent):
    texts = ["A long opening. " * 2000, *(f"Turn {number}." for number in range(2, 801))]
    memory_id = agent.capture(turns=[{"speaker": "user", "text": text} for text in texts])

    read = {}
    for turn in (turn for part in read_on(agent, memory_id) for turn in part["turns"]):
        read[turn["turn"]] = read.get(turn["turn"], "") + turn["text"]

    assert list(read.values()) == texts
    [part] = read_on(agent, memory_id, from_turn=7, to_turn=8)
    assert [turn["text"] for turn in part["turns"]] == ["Turn 7.", "Turn 8."]
    assert "1 to 800" in agent.refused("korium_reconstruct", memory_id=memory_id, from_turn=801)
