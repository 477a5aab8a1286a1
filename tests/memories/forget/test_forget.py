import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from memories.core import tombstones
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.edit import edit
from memories.forget.forget import forget_memory, plan_forgetting
from memories.models import Memory
from memories.review import acts, proposals
from memories.review.verdicts import Verdict, settle_item
from orgs.errors import Conflict, Forbidden
from ranking.queries import Query
from ranking.search.search import search

SECRET = "The vault phrase is zebrafjord."


def tables_holding(word):
    holding = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(
                f'SELECT FROM "{table}" AS row WHERE row::text ILIKE %s OR row::text LIKE %s',
                [f"%{word}%", f"%{word.encode().hex()}%"],
            )
            holding |= {table} if cursor.rowcount else set()
    return holding


def test_after_a_forget_the_text_is_in_no_table(desk, cast, client):
    first = desk.save("The vault phrase is zebrafjord!?")
    memory = edit.edit_memory(cast.member, desk.workspace, first.id, SECRET).memory
    desk.save(SECRET, tags=["zebrafjord"], files=["zebrafjord.txt"])
    bystander = desk.save("Lunch is at noon.", links=[memory.id])
    fact = proposals.propose_fact(cast.agent, desk.workspace, Draft(text="Say zebrafjord to open it."), memory.id)
    settle_item(cast.member, desk.workspace, desk.items()[0].id, Verdict.EDIT, "Whisper zebrafjord to open it.")
    proposals.propose_digest(cast.member, desk.workspace, Draft(text="Noon; zebrafjord."), [memory.id, bystander.id])
    desk.found("zebrafjord")
    for query in ("vault", "penguins"):
        search(cast.member, desk.workspace, Query(query=query, tags=["zebrafjord"]))
    client.force_login(cast.member.user)
    client.post(f"{desk.pages}import/", {"file": SimpleUploadedFile("notes.md", SECRET.encode()), "target": "platform"})
    before = {"memories_memory", "memories_entry", "memories_postingblock", "memories_uploadchunk", "orgs_auditentry"}
    assert before | {"ranking_searchrecord"} <= tables_holding("zebrafjord")

    plan = plan_forgetting(cast.member, desk.workspace, memory.id)
    assert plan.versions == [first] and len(plan.derived) == 3 and fact in plan.derived
    forget_memory(cast.member, desk.workspace, memory.id, plan.fingerprint)
    assert tables_holding("zebrafjord") == set()
    assert list(Memory.objects.all()) == [bystander] and not desk.linked(bystander)


def test_nothing_is_forgotten_that_was_not_listed(desk, cast):
    memory = desk.save(SECRET)
    seen = plan_forgetting(cast.member, desk.workspace, memory.id)
    edit.append_to_memory(cast.member, desk.workspace, memory.id, "It changes monthly.")
    with pytest.raises(Conflict, match="has changed"):
        forget_memory(cast.member, desk.workspace, memory.id, seen.fingerprint)
    assert Memory.objects.count() == 2


def test_a_note_that_was_merged_with_a_forgotten_one_returns_to_search(desk, cast):
    memory, fellow = desk.save(SECRET), desk.save("Lunch is at noon.")
    proposals.propose_merge(cast.member, desk.workspace, Draft(text="Noon; zebrafjord."), [memory.id, fellow.id])
    settle_item(cast.member, desk.workspace, desk.items()[0].id, Verdict.CONFIRM)
    forget_memory(cast.member, desk.workspace, memory.id)
    assert desk.found("lunch zebrafjord") == [fellow.text] and Memory.objects.count() == 1


def test_the_source_of_a_forgotten_fact_stays_and_is_pointed_out(desk, cast):
    chat = desk.save(turns=desk.turns("What is the phrase?", SECRET))
    fact = proposals.propose_fact(cast.member, desk.workspace, Draft(text=SECRET), chat.id, 2)
    assert forget_memory(cast.member, desk.workspace, fact.id).staying == [chat]
    assert proposals.propose_fact(cast.member, desk.workspace, Draft(text=SECRET), chat.id, 2) is None


def test_a_pending_correction_keeps_its_item_when_the_old_memory_is_forgotten(desk, cast):
    old = desk.save(SECRET)
    new = desk.save("Ask for it.", by=cast.with_token(cast.member, "agent", review_first=True), replaces=old.id)
    forget_memory(cast.member, desk.workspace, old.id)
    assert [(item.memory, item.other) for item in desk.items()] == [(new, None)]


def test_only_a_person_brings_it_back(desk, cast):
    forget_memory(cast.member, desk.workspace, desk.save(SECRET).id)
    with pytest.raises(Conflict, match="forgotten"):
        desk.save("vault phrase is zebrafjord", by=cast.agent)
    assert desk.send(SECRET).created and not desk.send(SECRET, by=cast.agent).created


def test_a_forgotten_transcript_cannot_return_shorter_or_longer(desk, cast):
    said = ["Hello.", SECRET, "Thanks."]
    forget_memory(cast.member, desk.workspace, desk.save(turns=desk.turns(*said)).id)
    for again in (said, said[:2], [*said, "Bye."]):
        with pytest.raises(Conflict):
            desk.save(turns=desk.turns(*again), by=cast.agent)
    assert desk.send(turns=desk.turns("Hello.", "Hi."), by=cast.agent).created


def test_tombstones_are_keyed_by_workspace_and_can_be_carried_to_another(desk, cast):
    here, there = cast.inner, cast.top
    desk.workspace = there
    forget_memory(cast.member, there, desk.save("Another thing.").id)
    desk.workspace = here
    forget_memory(cast.member, here, desk.save(SECRET).id)
    unsaved = [Unsaved.of(cast.member, there, Draft(text=text)) for text in (SECRET, "Another thing.", "Fine.")]
    assert tombstones.forgotten_among(there, unsaved) == {unsaved[1].memory.digest}
    tombstones.restore_tombstones(cast.admin, there, list(tombstones.export_tombstones(cast.member, here)))
    assert tombstones.forgotten_among(there, unsaved) == {item.memory.digest for item in unsaved[:2]}


def test_a_member_forgets_only_what_they_wrote_and_nothing_pinned(desk, cast):
    theirs, pinned, own = desk.save("Theirs.", by=cast.inner_admin), desk.save("Pinned."), desk.save("Mine.")
    acts.pin_memory(cast.inner_admin, desk.workspace, pinned.id)
    for actor, memory in [(cast.member, theirs), (cast.member, pinned), (cast.agent, own), (cast.viewer, own)]:
        with pytest.raises(Forbidden):
            forget_memory(actor, desk.workspace, memory.id)
    forget_memory(cast.inner_admin, desk.workspace, own.id)
    assert desk.current() == {"Theirs.", "Pinned."}
