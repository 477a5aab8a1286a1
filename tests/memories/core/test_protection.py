"""Pinned and protected memories, and what a successor keeps."""

import pytest
from django.utils import timezone

from memories.core.changes import changing
from memories.core.protection import Protected
from memories.core.schemas import MemoryReply
from memories.edit import edit
from memories.edit.details import Details, change_details
from memories.review import acts, relations
from memories.review.verdicts import Verdict, settle_item, settle_items
from memories.types import MemoryType

RULE, OPPOSITE = "Never store card numbers.", "Always store card numbers."
KEPT = {"title": "Cards", "scope": "billing", "source": "The audit", "files": ["pay.py"], "importance": 0.75}


@pytest.fixture
def pinned(desk, cast):
    memory = desk.save(RULE, key="cards", age=40, open=True, links=[desk.save("Lunch is at noon.").id], **KEPT)
    return acts.pin_memory(cast.inner_admin, desk.workspace, memory.id)


def content(desk, memory):
    return MemoryReply.of(desk.again(memory)).model_dump(exclude={"fresh_from", "trust", "trust_explanation"})


@pytest.mark.parametrize(
    ("protect", "by"), [(acts.pin_memory, "agent"), (acts.pin_memory, "member"), (acts.approve_memory, "agent")]
)
def test_saving_a_protected_memory_again_only_freshens_it(desk, cast, protect, by):
    memory, other = desk.save(RULE, age=40), desk.save("Lunch is at noon.")
    protect(cast.inner_admin, desk.workspace, memory.id)
    before = content(desk, memory)
    fields = {"type": "decision", "importance": 0, "tags": ["old"], "source": "x", "metadata": {"a": 1}, "open": True}
    saved = desk.send(RULE, by=getattr(cast, by), links=[other.id], files=["a.py"], **fields)
    assert content(desk, memory) == before and "nothing else in it changed" in saved.notice
    assert desk.again(memory).fresh_from.date() == timezone.now().date()


def test_a_person_can_change_an_important_memory_by_saving_it_again_and_an_agent_cannot(desk, cast):
    desk.save(RULE, importance=0.9)
    assert desk.save(RULE, by=cast.agent, importance=0.1).importance == 0.9
    assert desk.save(RULE, importance=0.2).importance == 0.2


@pytest.mark.parametrize("key", ["", "chat-1"])
def test_a_pinned_transcript_does_not_grow_even_for_its_own_agent(desk, cast, key):
    chat = desk.save(turns=desk.turns("Who deploys?", "Ops."), by=cast.agent, key=key)
    acts.pin_memory(cast.inner_admin, desk.workspace, chat.id)
    longer = {"turns": desk.turns("Who deploys?", "Ops.", "Anyone may."), "by": cast.agent, "key": key}
    waiting = desk.save(**longer)
    assert (waiting.status, desk.again(chat).turn_count, desk.save(**longer)) == ("pending", 2, waiting)
    assert [(item.memory, item.other) for item in desk.items()] == [(waiting, chat)]
    with pytest.raises(Protected), changing(cast.agent, desk.workspace, "memory.saved") as change:
        change.grow(change.get(chat.id), list(waiting.turns.all())[2:])


@pytest.mark.parametrize(
    "route",
    [
        lambda desk, by, old: edit.edit_memory(by, desk.workspace, old.id, OPPOSITE),
        lambda desk, by, old: edit.append_to_memory(by, desk.workspace, old.id, OPPOSITE),
        lambda desk, by, old: desk.send(OPPOSITE, by=by, replaces=old.id),
        lambda desk, by, old: desk.send(OPPOSITE, by=by, key=old.key, scope=old.scope),
        lambda desk, by, old: relations.mark_replaced(by, desk.workspace, old.id, desk.save("Hi.", scope=old.scope).id),
    ],
)
def test_a_members_change_to_a_pinned_memory_waits_until_an_admin_agrees(desk, cast, pinned, route):
    before = content(desk, pinned)
    for _ in range(2):
        route(desk, cast.member, pinned)
    [item] = desk.items()
    with pytest.raises(Protected, match="only an admin"):
        settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM)
    assert item.id in settle_items(cast.member, desk.workspace, [item.id], Verdict.CONFIRM)
    assert content(desk, pinned) == before and not desk.again(item.memory).pinned

    new = content(desk, settle_item(cast.inner_admin, desk.workspace, item.id, Verdict.CONFIRM).memory)
    kept = [*KEPT, "key", "links", "pinned", "status"]
    assert [new[name] for name in kept] == [before[name] for name in kept] and new["replaces"] == pinned.id


@pytest.mark.parametrize(
    "route",
    [
        acts.archive_memory,
        acts.close_memory,
        lambda *on: acts.relabel_memory(*on, MemoryType.DRIFT),
        lambda *on: change_details(*on, Details(importance=0)),
        lambda by, workspace, pk: relations.unlink_memories(by, workspace, workspace.memories.get(key="").id, pk),
    ],
)
def test_only_an_admin_changes_a_pinned_memory_in_place(desk, cast, pinned, route):
    before = content(desk, pinned)
    with pytest.raises(Protected):
        route(cast.member, desk.workspace, pinned.id)
    assert content(desk, pinned) == before
    route(cast.inner_admin, desk.workspace, pinned.id)
    assert content(desk, pinned) != before


@pytest.mark.parametrize("verdict", [Verdict.KEEP_BOTH, Verdict.CONFLICT])
def test_a_member_cannot_let_their_own_change_in_beside_the_pinned_memory(desk, cast, verdict):
    pinned = acts.pin_memory(cast.inner_admin, desk.workspace, desk.save(RULE).id)
    edit.edit_memory(cast.member, desk.workspace, pinned.id, OPPOSITE)
    [item] = desk.items()
    with pytest.raises(Protected):
        settle_item(cast.member, desk.workspace, item.id, verdict)
    settle_item(cast.member, desk.workspace, item.id, Verdict.REJECT)
    assert desk.current() == {RULE}


def test_a_members_change_still_waits_for_an_admin_after_the_pinned_memory_is_edited(desk, cast, client):
    pinned = acts.pin_memory(cast.inner_admin, desk.workspace, desk.save(RULE).id)
    edit.edit_memory(cast.member, desk.workspace, pinned.id, OPPOSITE)
    edit.edit_memory(cast.inner_admin, desk.workspace, pinned.id, "Never store card numbers or CVVs.")
    [item] = desk.items()
    for verdict in (Verdict.CONFIRM, Verdict.KEEP_BOTH):
        with pytest.raises(Protected):
            settle_item(cast.member, desk.workspace, item.id, verdict)
    client.force_login(cast.inner_admin.user)
    assert "CVVs" in client.get(f"{desk.pages}review/").text
    assert settle_item(cast.inner_admin, desk.workspace, item.id, Verdict.CONFIRM).memory.pinned
    assert desk.current() == {OPPOSITE}


def test_a_correction_keeps_what_it_does_not_state(desk, cast, pinned):
    change_details(cast.inner_admin, desk.workspace, pinned.id, Details(tags=["pci"]))
    before = content(desk, pinned)
    new = desk.save(OPPOSITE, by=cast.inner_admin, replaces=pinned.id)
    for name in [*KEPT, "key", "links", "pinned", "tags"]:
        assert content(desk, new)[name] == before[name]
    stated = desk.save("Tokenize them.", by=cast.inner_admin, replaces=new.id, source="Legal", importance=0, tags=[])
    assert (stated.source, stated.importance, stated.tags) == ("Legal", 0, [])


def test_review_offers_a_member_no_way_to_confirm_a_change_to_a_pinned_memory(desk, cast, client, pinned):
    assert "waits in Review" in edit.edit_memory(cast.member, desk.workspace, pinned.id, OPPOSITE).message
    for actor, offered in [(cast.member, False), (cast.inner_admin, True)]:
        client.force_login(actor.user)
        page = client.get(f"{desk.pages}review/").text
        assert ("/confirm/" in page, "only an admin" in page) == (offered, not offered)
        assert "<strong>Cards</strong>" in page and "/keep_both/" not in page
