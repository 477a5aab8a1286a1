import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.core import tombstones
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.edit import edit
from memories.forget import forget, views
from memories.forget.forget import forget_memory, forget_scope
from memories.forget.plan import Choice, relatives_of
from memories.importing.tasks import IMPORT
from memories.models import Memory
from memories.review import acts, proposals
from memories.review.verdicts import Verdict, settle_item
from orgs.errors import Conflict, Forbidden, Invalid
from ranking.queries import Query
from ranking.search.search import search
from tests.support.jobs import finish_jobs
from tests.support.tables import tables_holding

SECRET = "The vault phrase is zebrafjord."


def copies(api, desk, actor, memory, **choice):
    return api(actor).get(f"{desk.api}memories/{memory.id}/copies/", choice).json()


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
    finish_jobs(IMPORT)
    before = {"memories_memory", "memories_entry", "memories_postingblock", "memories_importrow", "orgs_auditentry"}
    assert before | {"ranking_searchrecord"} <= tables_holding("zebrafjord")

    listed = relatives_of(cast.member, desk.workspace, memory.id)
    assert listed.versions == [first] and len(listed.derived) == 3 and fact in listed.derived
    forget_memory(cast.member, desk.workspace, memory.id, listed.fingerprint)
    assert tables_holding("zebrafjord") == set()
    assert list(Memory.objects.all()) == [bystander] and not desk.linked(bystander)


def test_nothing_is_forgotten_that_was_not_listed(desk, cast):
    memory = desk.save(SECRET)
    seen = relatives_of(cast.member, desk.workspace, memory.id)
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


def test_the_source_of_a_forgotten_fact_stays_and_is_pointed_out(desk, cast, api):
    chat = desk.save(turns=desk.turns("What is the phrase?", SECRET))
    fact = proposals.propose_fact(cast.member, desk.workspace, Draft(text=SECRET), chat.id, 2)
    assert copies(api, desk, cast.member, fact)["staying"] == [str(chat.id)]
    forget_memory(cast.member, desk.workspace, fact.id)
    assert proposals.propose_fact(cast.member, desk.workspace, Draft(text=SECRET), chat.id, 2) is None


def test_a_pending_correction_keeps_its_item_when_the_old_memory_is_forgotten(desk, cast):
    old = desk.save(SECRET)
    new = desk.save("Ask for it.", by=cast.with_token(cast.member, "agent", review_first=True), replaces=old.id)
    forget_memory(cast.member, desk.workspace, old.id)
    assert [(item.memory, item.other) for item in desk.items()] == [(new, None)]


def test_only_a_person_brings_it_back(desk, cast):
    forget_memory(cast.member, desk.workspace, desk.save(SECRET).id)
    with pytest.raises(Conflict, match="forgotten"):
        desk.save("the vault phrase is zebrafjord", by=cast.agent)
    assert desk.send(SECRET).created and not desk.send(SECRET, by=cast.agent).created


def test_a_forgotten_transcript_blocks_only_itself_and_its_authors_continuations(desk, cast):
    said, other_agent = ["Hello.", SECRET], cast.with_token(cast.inner_admin, "agent")
    forget_memory(cast.member, desk.workspace, desk.save(turns=desk.turns(*said), by=cast.agent).id)
    for again, by in [(said, cast.agent), (said, other_agent), ([*said, "Bye."], cast.agent)]:
        with pytest.raises(Conflict):
            desk.save(turns=desk.turns(*again), by=by)
    assert desk.send(turns=desk.turns("Hello."), by=cast.agent).created
    assert desk.send(turns=desk.turns(*said, "Bye."), by=other_agent).created


def test_a_forgotten_greeting_blocks_no_new_chat_but_one_that_says_more_does(desk, cast):
    for opening in ("Hello", "Hello, 4821"):
        forget_memory(cast.member, desk.workspace, desk.save(turns=desk.turns(opening), by=cast.agent).id)
    assert desk.send(turns=desk.turns("Hello", "How do I deploy?"), by=cast.agent).created
    with pytest.raises(Conflict):
        desk.save(turns=desk.turns("Hello, 4821", "How do I deploy?"), by=cast.agent)


def test_a_tombstone_blocks_neither_another_scope_nor_another_wording(desk, cast):
    forget_memory(cast.member, desk.workspace, desk.save("Few customers use it.", scope="shop").id)
    with pytest.raises(Conflict):
        desk.save("Few customers use it.", scope="shop", key="any", by=cast.agent)
    for text, scope in [
        ("Few customers use it.", ""),
        ("Few customers use it.", "bank"),
        ("A few customers use it.", "shop"),
    ]:
        assert desk.send(text, scope=scope, by=cast.agent).created


def test_what_the_first_release_forgot_stays_blocked(desk, cast):
    # By the rule of release 0.1.0, for SECRET, the chat "Hello.", "Hi." and the chat "Hello.", SECRET, "Noted.".
    digests = [
        "5b28d48a66d762d0d14e6b5c61975e82",
        "0e98f74ed06d94df980b8deaf976395b",
        "6bb0b285e42a531b2b2d0d88719215b7",
        "0de54d6913e800b55b94c167b9aa0245",
        "45d7a5a769f2bc82c047fad2877b739c",
        "74bd3b600a847dde2c770eeb83fb1589",
        "ce4fd638c199d6aa4833e5cf5de023ea",
    ]
    tombstones.restore_tombstones(
        cast.admin, desk.workspace, [tombstones.KeptTombstone(key="ab" * 32, digest=digest) for digest in digests]
    )
    for blocked in (
        {"text": SECRET},
        {"text": "vault phrase\n  is zebrafjord", "scope": "shop"},
        {"turns": desk.turns("Hello.", "Hi.")},
        {"turns": desk.turns("Hello.", SECRET)},
        {"turns": desk.turns("Hello.", SECRET, "Noted.")},
        {"turns": desk.turns("Hello.", SECRET, "Noted.", "Bye."), "scope": "shop"},
    ):
        with pytest.raises(Conflict):
            desk.save(by=cast.agent, **blocked)
    for new_chat in (["Hello."], ["Hello.", "Hi.", "How do I deploy?"]):
        assert desk.send(turns=desk.turns(*new_chat), by=cast.agent).memory.turn_count == len(new_chat)


def test_tombstones_are_keyed_by_workspace_and_can_be_carried_to_another(desk, cast):
    here, there = cast.inner, cast.top
    desk.workspace = there
    forget_memory(cast.member, there, desk.save("Another thing.").id)
    desk.workspace = here
    forget_memory(cast.member, here, desk.save(SECRET).id)
    unsaved = [Unsaved.of(cast.member, there, Draft(text=text)) for text in (SECRET, "Another thing.", "Fine.")]
    assert tombstones.forgotten_among(there, unsaved) == {unsaved[1].memory.digest}
    tombstones.restore_tombstones(cast.admin, there, list(tombstones.export_tombstones(cast.admin, here)))
    assert tombstones.forgotten_among(there, unsaved) == {item.memory.digest for item in unsaved[:2]}


def test_a_member_forgets_only_what_they_wrote_and_nothing_pinned(desk, cast):
    theirs, pinned, own = desk.save("Theirs.", by=cast.inner_admin), desk.save("Pinned."), desk.save("Mine.")
    acts.pin_memory(cast.inner_admin, desk.workspace, pinned.id)
    for actor, memory in [(cast.member, theirs), (cast.member, pinned), (cast.agent, own), (cast.viewer, own)]:
        with pytest.raises(Forbidden):
            forget_memory(actor, desk.workspace, memory.id)
    forget_memory(cast.inner_admin, desk.workspace, own.id)
    assert desk.current() == {"Theirs.", "Pinned."}


def test_forgetting_only_an_agents_junk_makes_the_approved_decision_current_again(desk, cast, client):
    friend = desk.save("Lunch is at noon.")
    decision = desk.save("Refunds need a lead.", by=cast.inner_admin, key="refunds", links=[friend.id], age=9)
    acts.approve_memory(cast.inner_admin, desk.workspace, decision.id)
    junk = edit.edit_memory(cast.member, desk.workspace, decision.id, "Junk zebrafjord.").memory
    with pytest.raises(Forbidden, match="only your own"):
        forget_memory(cast.member, desk.workspace, junk.id)
    client.force_login(cast.member.user)
    url = f"{desk.pages}memories/{junk.id}/forget/"
    page = client.get(url).context
    assert [(option.ticked, option.allowed) for option in page["versions"]] == [(False, False)]
    assert "current again" in client.post(url, {"listed": page["relatives"].fingerprint}, follow=True).text
    restored = desk.again(decision)
    assert (restored.status, restored.fresh_from, desk.linked(restored)) == (
        "current",
        decision.fresh_from,
        {friend.id},
    )
    assert restored.approved_at and desk.found("refunds")[0] == decision.text and not tables_holding("zebrafjord")


def test_forgetting_only_the_versions_that_hold_it_leaves_one_history(desk, cast):
    versions = [desk.save("The vault has a phrase.")]
    for text in (SECRET, f"{SECRET} It changes monthly.", "Ask Ines for the phrase."):
        versions.append(desk.save(text, replaces=versions[-1].id))
    first, second, _, last = versions
    forget_memory(cast.member, desk.workspace, second.id, choice=Choice(keep=[first.id, last.id]))
    assert desk.again(first).replaced_by == last and desk.current() == {last.text}
    assert not tables_holding("zebrafjord")


def test_the_older_versions_of_a_long_history_share_one_checkbox(desk, cast, client, monkeypatch):
    monkeypatch.setattr(views, "OPTIONS_LISTED", 1)
    *_, listed, last = [desk.save(f"Status {number}.", key="status") for number in range(4)]
    client.force_login(cast.member.user)
    url = f"{desk.pages}memories/{last.id}/forget/"
    page = client.get(url).context
    assert (page["older_versions"], [option.memory for option in page["versions"]]) == (2, [listed])
    client.post(url, {"listed": page["relatives"].fingerprint, "erase": ["older"]})
    assert list(Memory.objects.current()) == list(Memory.objects.all()) == [listed]


def test_forgetting_a_merge_can_leave_a_colleagues_clean_note(desk, cast):
    memory, clean = desk.save(SECRET), desk.save("Lunch is at noon.", by=cast.inner_admin)
    merge = proposals.propose_merge(cast.member, desk.workspace, Draft(text="Noon; zebrafjord."), [memory.id, clean.id])
    settle_item(cast.member, desk.workspace, desk.items()[0].id, Verdict.CONFIRM)
    forget_memory(cast.inner_admin, desk.workspace, merge.id, choice=Choice(keep=[clean.id]))
    assert desk.found("lunch") == [clean.text] and not tables_holding("zebrafjord")


def test_this_version_only_does_not_bring_back_an_earlier_version_with_the_same_text(desk, cast):
    clean = desk.save("Ask Ines for the phrase.", replaces=desk.save(SECRET).id)
    again = desk.save(SECRET, replaces=clean.id)
    forget_memory(cast.member, desk.workspace, again.id, choice=Choice(this_version_only=True))
    assert desk.current() == {clean.text} and not tables_holding("zebrafjord")


def test_a_near_copy_is_offered_ticked_and_goes_only_if_chosen(desk, cast, api, client):
    memory = desk.save("The VPN shared key is Walrus7Pickle for all staff.")
    near = desk.save("For all staff, the shared VPN key is Walrus7Pickle.")
    keyed = desk.save(memory.text, key="vpn")
    rotated = desk.save("The VPN shared key is Walrus8Pickle for all staff.")
    client.force_login(cast.member.user)
    offered = client.get(f"{desk.pages}memories/{memory.id}/forget/").context["near_copies"]
    assert {option.memory: option.ticked for option in offered} == {near: True, keyed: True, rotated: False}
    listed = copies(api, desk, cast.member, memory, also=[near.id, keyed.id])
    assert len(listed["near_copies"]) == 3 and listed["staying"] == [str(rotated.id)]
    with pytest.raises(Invalid, match="not a near copy"):
        forget_memory(cast.member, desk.workspace, memory.id, choice=Choice(also=[desk.save("Lunch.").id]))
    assert api(cast.member).delete(f"{desk.api}memories/{memory.id}/?also={near.id}&also={keyed.id}").status_code == 204
    assert desk.current() == {rotated.text, "Lunch."}


def test_copies_lists_a_copy_only_in_workspaces_that_the_actor_can_read(desk, cast, api):
    memory = desk.save(SECRET, by=cast.inner_admin)
    desk.workspace = cast.top
    copy = desk.save(SECRET)
    assert copies(api, desk, cast.admin, memory)["elsewhere"] == [{"workspace": "acme", "memory_id": str(copy.id)}]
    assert copies(api, desk, cast.inner_admin, memory)["elsewhere"] == []


def test_listing_copies_takes_as_many_queries_for_a_long_history_as_for_a_short_one(desk, cast, api, client):
    client.force_login(cast.member.user)
    cast.secret(cast.member)
    desk.found("lunch")
    counts = []
    for length in (3, 3, 15):
        versions = [
            desk.save(f"Version {number} of {len(counts)}.", key="k", scope=f"s{len(counts)}")
            for number in range(length)
        ]
        with CaptureQueriesContext(connection) as queries:
            assert len(copies(api, desk, cast.member, versions[1])["versions"]) == length - 1
            client.get(f"{desk.pages}memories/{versions[1].id}/forget/")
        counts.append(len(queries))
    # The first round fills caches.
    assert counts[1] == counts[2]


def test_forgetting_a_scope_takes_all_of_it_and_nothing_else(desk, cast, monkeypatch):
    monkeypatch.setattr(forget, "MEMORIES_AT_ONCE", 2)
    scope = "zebrafjord-7"
    others = {desk.save("Is vegetarian.", scope=name) for name in ("", "user-2")}
    old = desk.save("Is vegetarian.", scope=scope, key="diet", links=[other.id for other in others])
    desk.save("Is vegan.", scope=scope, key="diet", replaces=old.id, tags=["zebrafjord"])
    acts.archive_memory(cast.member, desk.workspace, desk.save("Lives in Zebrafjord.", scope=scope).id)
    acts.pin_memory(cast.inner_admin, desk.workspace, desk.save(turns=desk.turns("Hi zebrafjord"), scope=scope).id)
    desk.save("Pending.", scope=scope, by=cast.with_token(cast.member, "agent", review_first=True))
    for actor, name, error in [(cast.member, scope, Forbidden), (cast.inner_admin, "", Invalid)]:
        with pytest.raises(error):
            forget_scope(actor, desk.workspace, name)
    assert forget_scope(cast.inner_admin, desk.workspace, scope) == 5
    assert set(Memory.objects.all()) == others and not tables_holding("zebrafjord")
    with pytest.raises(Conflict):
        desk.save("Is vegan.", scope=scope, by=cast.agent)
