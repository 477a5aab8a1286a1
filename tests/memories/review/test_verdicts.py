import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.core.drafts import Draft
from memories.core.trust import trust_of
from memories.edit.edit import edit_memory
from memories.models import Usage
from memories.review import acts, proposals, queue
from memories.review.conflicts import Conflicts, conflicts_among
from memories.review.reconciliation import nominate
from memories.review.verdicts import Verdict, settle_item, settle_items
from orgs.errors import Conflict, Forbidden


@pytest.fixture
def settle(desk, cast):
    return lambda item, verdict, text=None: (
        settle_item(cast.member, desk.workspace, item.id, Verdict(verdict), text).memory
    )


def test_confirming_a_correction_replaces_the_old(desk, ports, settle):
    old, new, item = ports
    settle(item, "confirm")
    assert desk.found("staging port") == [new.text] and desk.again(old).replaced_by == new
    assert (desk.again(new).conflicts_won, desk.again(old).conflicts_lost) == (1, 1)
    with pytest.raises(Conflict, match="already settled"):
        settle(item, "reject")


def test_confirming_brings_up_the_next_note_that_states_the_old_value(desk, settle):
    olds = {desk.save("Priya lives in Lisbon."), desk.save("Send Priya's post to Lisbon.")}
    [first] = desk.send("Priya moved from Lisbon to Oslo.").raised
    settle(first, "confirm")
    assert {first.other, desk.items()[0].other} == olds


def test_editing_confirms_with_better_wording(desk, ports, settle):
    old, new, item = ports
    better = settle(item, "edit", "Staging's database is on port 5433.")
    assert desk.current() == {better.text} and set(better.predecessors.all()) == {old, new}


def test_editing_back_to_the_old_words_keeps_the_old(desk, ports, settle):
    old, _, item = ports
    assert settle(item, "edit", old.text) == old and desk.current() == {old.text}


def test_a_rejected_newcomer_does_not_come_back(desk, cast, ports, settle):
    old, new, item = ports
    settle(item, "reject")
    assert desk.save(new.text).status == "rejected"
    assert proposals.propose_fact(cast.agent, desk.workspace, Draft(text=new.text.rstrip("."))) is None
    assert desk.found("staging port") == [old.text] and not desk.items()


@pytest.mark.parametrize("verdict", ["keep_both", "conflict"])
def test_both_can_stay_and_the_pair_is_not_raised_again(desk, cast, ports, settle, verdict):
    old, new, item = ports
    settle(item, verdict)
    assert nominate(cast.member, desk.workspace, old.id, new.id) is None
    assert desk.current() == {old.text, new.text} and not desk.items()
    assert bool(desk.again(old).conflict_at) == (verdict == "conflict") and not desk.again(new).conflict_at


def test_confirming_an_overlap_loses_no_sentence(desk, settle):
    friend = desk.save("Lunch is at noon.")
    fuller = desk.save("Tag the release. Publish the notes.", links=[friend.id])
    merged = settle(desk.send("Publish the notes.").raised[0], "confirm")
    assert desk.current() == {friend.text, fuller.text} and desk.linked(friend) == {merged.id}


def test_a_pending_fact_is_fresh_from_its_confirmation(desk, cast, settle):
    chat = desk.save(turns=desk.turns("Which region?", "We host in Frankfurt."))
    draft = Draft(text="Hosting is in Frankfurt.", saved_at="2020-01-01")
    fact = proposals.propose_fact(cast.agent, desk.workspace, draft, chat.id, 2)
    assert draft.text not in desk.found("Frankfurt")
    assert [(origin.source, origin.turn) for origin in fact.origins.all()] == [(chat, 2)]
    confirmed = settle(desk.items()[0], "confirm")
    assert draft.text in desk.found("Frankfurt") and confirmed.fresh_from.date() == timezone.now().date()


def test_a_digest_links_to_its_members_and_a_merge_replaces_them(desk, cast, settle):
    members = [desk.save("Lunch is at noon."), desk.save("The door code is with reception.")]
    ids = [member.id for member in members]
    digest = proposals.propose_digest(cast.member, desk.workspace, Draft(text="Two things about the office."), ids)
    settle(desk.items()[0], "confirm")
    assert desk.linked(digest) == set(ids) and len(desk.current()) == 3
    merge = proposals.propose_merge(cast.member, desk.workspace, Draft(text="Eat at twelve; ask for the code."), ids)
    settle(desk.items()[0], "confirm")
    assert desk.current() == {digest.text, merge.text} and desk.linked(digest) == {merge.id}


def test_a_merge_whose_member_has_changed_cannot_be_confirmed(desk, cast, settle):
    members = [desk.save("Lunch is at noon."), desk.save("The door code is with reception.")]
    proposals.propose_merge(cast.member, desk.workspace, Draft(text="Office facts."), [m.id for m in members])
    desk.save("Lunch is off.", replaces=members[0].id)
    with pytest.raises(Conflict, match="has changed"):
        settle(desk.items()[0], "confirm")


def test_rival_corrections_are_one_group_and_confirming_them_ends_at_the_newest(desk, cast):
    for age, port in [(9, 5432), (6, 5433), (3, 6432)]:
        newest = desk.save(f"The staging database listens on port {port}.", age=age)
    assert len(desk.items()) == 2 and len({item.group for item in desk.items()}) == 1
    while items := desk.items():
        settle_items(cast.member, desk.workspace, [item.id for item in reversed(items)], Verdict.CONFIRM)
    assert desk.current() == {newest.text}


def test_editing_one_of_a_pair_does_not_drop_the_question(desk, cast, ports):
    old, new, _ = ports
    edited = edit_memory(cast.member, desk.workspace, old.id, "Our staging database listens on port 5432.").memory
    assert [{item.memory, item.other} for item in desk.items()] == [{edited, new}]


def test_a_proposed_fact_is_shown_beside_its_turn(desk, cast, client):
    chat = desk.save(turns=desk.turns("Which region?", "Frankfurt, <i>since</i> March."))
    proposals.propose_fact(cast.agent, desk.workspace, Draft(text="Hosting is in Frankfurt."), chat.id, 2)
    client.force_login(cast.viewer.user)
    page = client.get(f"{desk.pages}review/").text
    assert "Turn 2: Frankfurt, &lt;i&gt;since&lt;/i&gt; March." in page and "formaction" not in page


def test_what_search_returns_most_comes_first(desk, cast, ports):
    old, _, item = ports
    desk.save("Keep 3 replicas.")
    [later] = desk.send("Keep 4 replicas.").raised

    def order():
        groups, _ = queue.list_groups(cast.viewer, desk.workspace, None, 1)
        listed = queue.list_items(cast.viewer, desk.workspace, queue.QueueQuery()).results
        assert [group.items[0] for group in groups] == listed
        return listed

    assert order() == [later, item]
    Usage.objects.create(memory=old, recall_count=3)
    assert order() == [item, later]


def test_reviewing_needs_a_person_who_is_a_member(desk, cast, ports):
    for actor in (cast.agent, cast.viewer):
        with pytest.raises(Forbidden):
            settle_item(actor, desk.workspace, ports[2].id, Verdict.CONFIRM)


def test_a_confirmed_duplicate_keeps_the_higher_type_importance_and_trust(desk, cast, settle):
    old = desk.save("Refunds must be approved by a team lead.", type="decision", importance=0.95, title="Refunds")
    acts.approve_memory(cast.member, desk.workspace, old.id)
    [item] = desk.send("Refunds have to be approved by a team lead.", importance=0.2).raised
    new = settle(item, "confirm")
    assert (new.type, new.importance, new.title) == ("decision", 0.95, "Refunds")
    assert trust_of(new, timezone.now().date()).value == 1


def test_rejecting_an_edit_brings_back_the_version_before_it(desk, cast, settle):
    other, friend = desk.save("The staging database listens on port 5432."), desk.save("Lunch is at noon.")
    before = desk.save("Ask ops about the replica.", key="note", links=[friend.id], age=9)
    [item] = edit_memory(cast.member, desk.workspace, before.id, "The staging database listens on port 5433.").raised
    settle(item, "reject")
    assert set(desk.found("replica")) == {other.text, friend.text, before.text}
    assert desk.linked(friend) == {before.id} and desk.again(before).fresh_from == before.fresh_from


def test_a_pages_open_and_recorded_conflicts_are_read_in_one_query(desk, ports, settle, django_assert_num_queries):
    old, new, item = ports
    expected = {old.id: Conflicts([new.id], new.id), new.id: Conflicts([old.id], None)}
    with django_assert_num_queries(1):
        assert conflicts_among([old.id, new.id]) == expected
    settle(item, "conflict")
    assert conflicts_among([old.id]) == {old.id: expected[old.id]}
    desk.save("Lunch is at noon.", replaces=new.id)
    assert conflicts_among([old.id]) == {}


def test_the_review_page_takes_as_many_queries_for_many_items_as_for_one(desk, cast, client):
    def queries_after(scopes):
        for scope in scopes:
            desk.save("Keep 3 replicas.", scope=scope), desk.save("Keep 4 replicas.", scope=scope)
        client.get(f"{desk.pages}review/")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"{desk.pages}review/").text.count("<ins>4</ins>") == len(desk.items())
        return len(queries)

    client.force_login(cast.member.user)
    assert queries_after("a") == queries_after("bcde")


def test_the_review_page_shows_a_change_at_the_end_of_a_long_document(desk, cast, client):
    opening = "The same words again. " * 3000
    pinned = acts.pin_memory(cast.inner_admin, desk.workspace, desk.save(opening + "Never log cards.").id)
    edit_memory(cast.member, desk.workspace, pinned.id, opening + "Always log cards.")
    client.force_login(cast.inner_admin.user)
    page = client.get(f"{desk.pages}review/").text
    assert "<del>Never</del>" in page and "<ins>Always</ins>" in page and "<textarea" not in page


def test_a_reviewer_is_warned_before_their_wording_saves_a_credential(desk, cast, client, ports):
    route, text = f"{desk.pages}review/{ports[2].id}/edit/", "Use postgres://app:walrus7pickle@db.example:5433/shop."
    client.force_login(cast.member.user)
    assert "Password in a URL" in client.post(route, {"text": text}).text and text not in desk.current()
    client.post(route, {"text": text, "keep_credential": "yes"})
    assert desk.current() == {text}
