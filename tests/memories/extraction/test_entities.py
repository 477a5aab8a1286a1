import pytest
from playwright.sync_api import expect

from memories.core.changes import changing
from memories.extraction import entities, mentions
from memories.extraction.entities import Merging, Renaming
from memories.extraction.names import names_of
from memories.extraction.tasks import ENTITY_SCAN
from memories.forget.forget import forget_memory
from memories.models.extraction import Entity
from memories.undo.undo import Work, undo
from orgs.errors import Conflict, Forbidden, NotFound
from tests.support.jobs import finish_jobs
from tests.support.notes import Notes, turns

W = "/api/v1/orgs/acme/workspaces/platform/"


def mentioned(notes):
    finish_jobs(ENTITY_SCAN)
    return {
        each.entity.name: len(each.memory_ids) for each in entities.recent_entities(notes.actor, notes.workspace, 50)
    }


def named(notes, name):
    return entities.entity_named(notes.actor, notes.workspace, name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ines prefers Buildkite on Mondays.", {"Ines": "person", "Buildkite": "topic"}),
        ("Our office in New York runs Project Atlas.", {"New York": "place", "Atlas": "project"}),
        ("Restart billing-service, then the Ledger API.", {"billing-service": "service", "Ledger API": "service"}),
        ("See OPS-12: parseConfig reads `app.toml`.", {"OPS-12": "topic", "parseConfig": "topic", "app.toml": "topic"}),
        ("Deploys freeze for Black Friday, and on Monday Ines says when.", {"Black Friday": "topic", "Ines": "person"}),
        ("Deploys freeze. Nothing else does, I hear.", {}),
    ],
)
def test_rules_find_names_and_identifiers(text, expected):
    assert {name.text: name.kind for name in names_of(text, "assistant", [])} == expected


def test_a_documents_headings_labels_and_code_are_no_entities():
    document = """# Retry Proposal
- Start Date: 2024-03-01
- [Design Details](#design-details)

## Summary
**Open Questions**: we MUST retry each `commit` in a TaskRun, as TaskRuns fail on GOV.UK.
Each Worker has a queue, and a worker reads [the guide](https://example.com/Kafka_Guide).

| Option | Cost |
|---|---|

```yaml
apiVersion: Pod
```
"""
    assert [name.text for name in names_of(document, None, [])] == ["TaskRun", "GOV.UK"]


def test_among_many_memories_an_entity_of_one_or_of_nearly_all_is_not_shown(notes, monkeypatch):
    monkeypatch.setattr(entities, "MANY_MEMORIES", 3)
    for text in ("Builds run on Jenkins.", "Tests need Jenkins.", "Lunch is in Lisbon."):
        notes.save(text, tags=["wiki"])
    assert mentioned(notes) == {"Jenkins": 2}


def test_a_notes_entities_follow_a_change_of_its_tags_and_go_when_it_is_undone(notes):
    note = notes.save("Builds run on Jenkins.", tags=["old"], session="run")
    assert mentioned(notes) == {"Jenkins": 1, "old": 1}
    with changing(notes.actor.in_session("run"), notes.workspace, "memory.retagged") as change:
        change.update(note, tags=["new"])
    assert mentioned(notes) == {"Jenkins": 1, "new": 1} and Entity.objects.count() == 2
    undo(notes.actor, notes.workspace, Work(session="run"))
    assert not Entity.objects.exists()


def test_entities_come_from_text_speakers_and_tags_of_current_memories(notes, monkeypatch):
    monkeypatch.setattr(mentions, "ENTRIES_AT_ONCE", 2)
    old = notes.save("Builds run on Jenkins.", tags=["ci"])
    notes.save(turns=turns("Is the wiki on JENKINS too?", "It is not."))
    assert mentioned(notes) == {"Jenkins": 2, "ci": 1, "Ines": 1, "Olaf": 1}
    notes.save("Builds run on Drone.", replaces=old.id)
    assert mentioned(notes) == {"Jenkins": 1, "Drone": 1, "ci": 1, "Ines": 1, "Olaf": 1}
    assert not mentions.unread_indexes().exists()


def test_rename_and_merge_hold_for_later_memories(notes):
    notes.save("Invoices are stored in Postgres.")
    notes.save("Backups of PG go to tape.")
    finish_jobs(ENTITY_SCAN)
    postgres, pg = named(notes, "postgres"), named(notes, "pg")
    with pytest.raises(Conflict, match="Merge"):
        entities.rename_entity(notes.actor, notes.workspace, pg.id, Renaming(name="Postgres"))
    entities.rename_entity(notes.actor, notes.workspace, postgres.id, Renaming(name="PostgreSQL"))
    entities.merge_entity(notes.actor, notes.workspace, pg.id, Merging(into=postgres.id))
    notes.save("Replicas of PostgreSQL lag at night.")
    notes.save("Nobody may restart PG by hand.")
    assert mentioned(notes) == {"PostgreSQL": 4}
    assert entities.memories_mentioning(named(notes, "pg")).count() == 4


def test_entities_never_cross_workspaces_and_only_people_change_them(api, cast, notes):
    notes.save("Builds run on Jenkins.")
    top = Notes(cast.member, cast.top)
    top.save("Docs run on Sphinx.")
    finish_jobs(ENTITY_SCAN)
    jenkins = named(notes, "Jenkins")
    with pytest.raises(NotFound):
        entities.merge_entity(cast.member, cast.inner, jenkins.id, Merging(into=named(top, "Sphinx").id))
    for actor in (cast.viewer, cast.agent):
        with pytest.raises(Forbidden):
            entities.rename_entity(actor, cast.inner, jenkins.id, Renaming(name="CI"))
    assert [entity["name"] for entity in api(cast.viewer).get(f"{W}entities/").json()["results"]] == ["Jenkins"]
    assert len(api(cast.viewer).get(f"{W}entities/{jenkins.id}/memories/").json()["results"]) == 1


def test_forget_removes_the_names_that_only_it_used(cast, notes):
    secret = notes.save("We are buying Initech with help from Deloitte.")
    notes.save("The audit is done by Deloitte.")
    finish_jobs(ENTITY_SCAN)
    entities.rename_entity(notes.actor, notes.workspace, named(notes, "Initech").id, Renaming(name="Initech Ltd"))
    forget_memory(cast.admin, cast.inner, secret.id)
    assert list(Entity.objects.values_list("key", flat=True)) == ["deloitte"]


def test_graph_shows_entities(client, cast, notes):
    notes.save("Builds run on Jenkins.")
    notes.save("Nobody may restart Jenkins by hand.")
    finish_jobs(ENTITY_SCAN)
    client.force_login(cast.viewer.user)
    [mention] = client.get("/w/acme/platform/memories/graph/").context["graph"]["mentions"]
    assert (mention["kind"], mention["label"], len(mention["memory_ids"])) == ("entity", "Jenkins", 2)
    assert "restart Jenkins" in client.get(mention["url"]).content.decode()


def test_renaming_and_merging_in_the_browser(browse, cast, notes, assert_accessible):
    notes.save("Invoices are stored in Postgres.")
    notes.save("Backups of PG go to tape.")
    finish_jobs(ENTITY_SCAN)
    page = browse(cast.member, "/w/acme/platform/entities/")
    page.on("dialog", lambda dialog: dialog.accept())
    assert_accessible(page)
    page.get_by_role("link", name="PG", exact=True).click()
    page.get_by_label("Merge into").fill("postgres")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("article.memory")).to_have_count(2)
    page.get_by_label("Name", exact=True).fill("<i>PostgreSQL</i>")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<i>PostgreSQL</i>")
    assert_accessible(page)
