import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from korium.web.graph import graph
from korium.web.memory_list import views
from memories.extraction.tasks import ENTITY_SCAN
from memories.models import Memory
from orgs.models import Workspace
from tests.support.jobs import finish_jobs
from tests.support.notes import turns

COOKING = ["Simmer the tomato sauce with garlic", "Roast garlic for the pasta sauce", "Add basil to the tomato sauce"]
DATABASES = ["Postgres indexes speed up queries", "Vacuum the Postgres tables weekly", "Postgres replicas serve reads"]


def listed(reply):
    return [memory.id for memory in reply.context["shown"]]


def test_the_list_is_newest_first_and_pages_without_gaps(member, at, notes, monkeypatch):
    monkeypatch.setattr(views, "LIST_SIZE", 2)
    saved = [notes.save(text, age=age).id for age, text in enumerate(COOKING)]
    first = member.get(at("memories"))
    second = member.get(at("memories", cursor=first.context["next_cursor"]))
    assert (listed(first), listed(second)) == (saved[:2], saved[2:])


def test_each_filter_narrows_the_list(member, at, notes, cast):
    old = notes.save(COOKING[0])
    tagged = notes.save(COOKING[1], tags=["food"], replaces=old.id)
    decision = notes.save(DATABASES[0], type="decision")
    Memory.objects.filter(id=decision.id).update(author=cast.admin.user)
    assert listed(member.get(at("memories", tag="food", type=""))) == [tagged.id]
    assert listed(member.get(at("memories", type="decision"))) == [decision.id]
    assert listed(member.get(at("memories", status="replaced"))) == [old.id]
    assert listed(member.get(at("memories", author="admin@acme.example"))) == [decision.id]


def test_the_list_takes_the_filters_of_the_rest_list_and_counts(member, at, notes):
    oldest = notes.save(COOKING[0], scope="shop", tags=["food"], saved_at="2024-01-01")
    keyed = notes.save(DATABASES[0], key="db.md", type="decision", tags=["data"], saved_at="2024-06-01")
    newest = notes.save(DATABASES[1], type="lesson")
    for query, wanted in [
        ({"scope": "shop"}, [oldest]),
        ({"key": "db.md"}, [keyed]),
        ({"since": "2024-06-01", "timezone": "America/New_York"}, [newest, keyed]),
        ({"until": "2024-06-01", "order": "oldest"}, [oldest, keyed]),
        ({"stale": "true"}, [oldest]),
        ({"tags": "food, #Data"}, [keyed, oldest]),
        ({"type": ["decision", "lesson"]}, [newest, keyed]),
    ]:
        reply = member.get(at("memories", **query))
        assert (listed(reply), reply.context["count"]) == ([memory.id for memory in wanted], len(wanted))
    assert "2 memories match" in reply.text
    assert "type: decision, lesson" in reply.text


def test_a_bad_filter_is_named_beside_the_form(member, at):
    reply = member.get(at("memories", since="last week", scope="shop"))
    assert reply.status_code == 400
    assert "ISO 8601" in reply.text
    assert 'name="scope" value="shop"' in reply.text


def test_a_graph_node_is_labelled_by_its_title(member, at, notes):
    notes.save(COOKING[0], title="Sugo")
    assert member.get(at("graph")).context["graph"]["subjects"][0]["memories"][0]["label"] == "Sugo"


def test_choosing_another_workspace_keeps_the_filters(member, at):
    assert member.get(at("memories", workspace="me", tag="food")).url == "/w/acme/me/memories/list/?tag=food"


def test_the_last_used_view_is_remembered(member, at):
    for view in ("graph", "memories"):
        member.get(at(view))
        assert member.get(at("browse")).url == at(view)


def test_the_indexing_badge_shows_only_while_indexing_or_after_a_failure(member, at, notes):
    notes.save(COOKING[0])
    assert ">indexing" not in member.get(at("memories")).text
    Memory.objects.update(indexed=False)
    assert ">indexing<" in member.get(at("memories")).text
    Memory.objects.update(indexing_failed=True)
    assert ">indexing failed<" in member.get(at("memories")).text


def test_a_transcript_is_listed_by_its_first_turn(member, at, notes):
    notes.save(turns=turns("Shall we ship?", "On Tuesday."))
    assert "Ines: Shall we ship?" in member.get(at("memories")).text


def test_the_graph_groups_by_subject_and_draws_links_and_tags(member, at, notes):
    cooking = [str(notes.save(text, tags=["food"]).id) for text in COOKING]
    databases = [str(notes.save(text).id) for text in DATABASES[:2]]
    databases.append(str(notes.save(DATABASES[2], links=[cooking[0]]).id))
    drawn = member.get(at("graph")).context["graph"]
    by_word = {each["name"].split(",")[0]: {node["id"] for node in each["memories"]} for each in drawn["subjects"]}
    assert by_word == {"food": set(cooking), "postgres": set(databases)}
    assert [set(link) for link in drawn["links"]] == [{cooking[0], databases[2]}]
    assert [set(each["memory_ids"]) for each in drawn["mentions"] if each["label"] == "#food"] == [set(cooking)]


def test_a_large_graph_holds_the_newest_and_what_they_link_to(member, at, notes, monkeypatch):
    monkeypatch.setattr(graph, "GRAPH_SIZE", 1)
    linked = notes.save(COOKING[0], age=9)
    notes.save(COOKING[1], age=5)
    newest = notes.save(DATABASES[0], links=[linked.id])
    drawn = member.get(at("graph")).context["graph"]
    assert {node["id"] for each in drawn["subjects"] for node in each["memories"]} == {str(newest.id), str(linked.id)}
    assert drawn["next_cursor"]


@pytest.mark.parametrize("page", ["home", "search", "answer", "memories", "graph", "memory"])
def test_queries_do_not_grow_with_the_data(member, at, notes, page):
    hub = notes.save("Postgres is our only store", age=99)

    def queries_after_saving(texts):
        for text in texts:
            notes.save(text, tags=["a"], links=[hub.id])
            notes.save(turns=turns(text, "Agreed."))
        address = at(page, hub if page == "memory" else None, q="postgres")
        member.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert member.get(address).status_code == 200
        return len(queries)

    few = queries_after_saving(DATABASES[:1])
    assert queries_after_saving(DATABASES[1:] + COOKING) <= few


@pytest.mark.parametrize("page", ["home", "search", "answer", "browse", "memories", "graph", "memory", "memory-card"])
def test_an_outsider_finds_no_page(client, at, notes, cast, page):
    memory = notes.save(COOKING[0])
    client.force_login(cast.outsider.user)
    assert client.get(at(page, memory if page in ("memory", "memory-card") else None)).status_code == 404


def test_a_card_offers_its_actions_only_to_those_who_may_save(client, at, notes, cast):
    notes.save(COOKING[0])
    for actor, offered in ((cast.member, True), (cast.viewer, False)):
        client.force_login(actor.user)
        assert ("Archive</button>" in client.get(at("memories")).text) == offered


def test_the_graph_draws_an_entity_that_leads_to_its_memories(member, at, notes):
    memory = notes.save("We build with Buildkite now.", tags=["builds"])
    finish_jobs(ENTITY_SCAN)
    tag, entity = member.get(at("graph")).context["graph"]["mentions"]
    assert (tag["label"], entity["label"], entity["memory_ids"]) == ("#builds", "Buildkite", [str(memory.id)])
    assert memory.text in member.get(entity["url"]).text


@pytest.mark.parametrize("few", [1, 1000], ids=["common", "rare"])
def test_a_tag_lists_the_same_however_common_it_is(member, at, notes, monkeypatch, few):
    monkeypatch.setattr("memories.core.browse._FEW", few)
    tagged = [notes.save(text, age=age, tags=["food"]).id for age, text in enumerate(COOKING)]
    notes.save(DATABASES[0])
    assert listed(member.get(at("memories", tag="food"))) == tagged


@pytest.mark.parametrize("page", ["home", "search", "memories"])
def test_a_page_does_not_grow_with_the_organizations_workspaces(client, at, cast, page):
    client.force_login(cast.admin.user)

    def size_after_adding(numbers):
        made = (Workspace(organization=cast.organization, slug=f"team-{n}", name=f"Team {n}") for n in numbers)
        Workspace.objects.bulk_create(made)
        return len(client.get(at(page)).content)

    assert size_after_adding(range(100, 220)) == size_after_adding(range(220, 400))
