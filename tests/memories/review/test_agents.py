"""What an agent may not do: save credentials, get past review, or replace what is pinned."""

import pytest

from memories.edit import edit
from memories.review import acts, relations
from memories.review.verdicts import Verdict, settle_item
from orgs.errors import Forbidden, Invalid

# Put together here, so that no scanner takes this file for a leak.
CREDENTIALS = {
    "Private Key": "-----BEGIN RSA " + "PRIVATE KEY-----",
    "AWS Access Key": "AKIA" + "Q" * 16,
    "GitHub Token": "ghp_" + "a1B2" * 9,
    "Slack Token": "xoxb-" + "1234-5678-abcdef",
    "Anthropic API Key": "sk-ant-" + "api03-" + "a1B2" * 12,
}


@pytest.mark.parametrize("kind", CREDENTIALS)
def test_an_agents_credential_is_refused_by_kind_and_not_repeated(desk, cast, kind):
    secret = CREDENTIALS[kind]
    for fields in (
        {"text": "x " * 495 + secret},
        {"turns": desk.turns("Here it is.", secret)},
        {"text": "A note.", "metadata": {"key": secret}},
    ):
        with pytest.raises(Invalid, match=kind) as refusal:
            desk.save(by=cast.agent, **fields)
        assert secret not in refusal.value.message
    assert not desk.workspace.memories.exists()
    assert desk.save(secret).status == "current"


def test_koriums_own_token_is_a_credential(desk, cast):
    with pytest.raises(Invalid, match="Korium Token"):
        desk.save(f"Use {cast.secret(cast.agent)} to connect.", by=cast.agent)


def test_hashes_and_talk_of_passwords_are_not_credentials(desk, cast):
    text = "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 reads password = 'from the vault' in APIConnection."
    assert desk.save(text, by=cast.agent).status == "current"


@pytest.fixture
def cautious(cast):
    return cast.with_token(cast.member, "agent", review_first=True)


def test_a_review_first_save_changes_nothing_current_until_it_is_confirmed(desk, cast, cautious):
    old, friend = desk.save("Builds run on Jenkins.", age=9), desk.save("Lunch is at noon.")
    new = desk.save("Builds run on Buildkite.", by=cautious, replaces=old.id, links=[friend.id])
    assert desk.save(new.text, by=cautious, replaces=old.id) == new
    repeat = desk.send(old.text, by=cautious, type="decision", tags=["ci"])
    assert "nothing was changed" in repeat.notice
    assert (desk.again(old).type, desk.again(old).fresh_from) == (old.type, old.fresh_from)
    assert desk.current() == {old.text, friend.text} and not desk.linked(friend)
    [item] = desk.items()
    assert (item.kind, item.memory, item.other) == ("pending", new, old)
    settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM)
    assert desk.current() == {new.text, friend.text} and desk.linked(friend) == {new.id}


def test_a_review_first_transcript_does_not_grow_the_stored_one(desk, cast, cautious):
    stored = desk.save(turns=desk.turns("Hello.", "Hi."), by=cast.agent)
    longer = desk.save(turns=desk.turns("Hello.", "Hi.", "Goodbye."), by=cautious)
    assert (longer.status, desk.again(stored).turn_count) == ("pending", 2)
    settle_item(cast.member, desk.workspace, desk.items()[0].id, Verdict.CONFIRM)
    assert desk.again(stored).replaced_by == longer


def test_a_review_first_token_cannot_confirm_link_or_replace(desk, cautious):
    one, other = desk.save("Lunch is at noon."), desk.save("Builds run on Jenkins.")
    with pytest.raises(Forbidden, match="review first"):
        acts.confirm_memory(cautious, desk.workspace, one.id)
    for relate in (relations.link_memories, relations.mark_conflict):
        with pytest.raises(Forbidden, match="review first"):
            relate(cautious, desk.workspace, one.id, other.id)
    assert "waits" in relations.mark_replaced(cautious, desk.workspace, one.id, other.id)
    assert len(desk.current()) == 2 and len(desk.items()) == 1


def test_a_token_with_memory_off_is_told_why(desk, cast):
    with pytest.raises(Forbidden, match="Memory is switched off"):
        desk.save("A note.", by=cast.with_token(cast.member, "agent", memory_enabled=False))


@pytest.mark.parametrize(
    "route",
    [
        lambda desk, agent, pinned, _: desk.save("We host in Dublin.", by=agent, replaces=pinned.id),
        lambda desk, agent, pinned, other: desk.save(other.text, by=agent, replaces=pinned.id),
        lambda desk, agent, pinned, _: edit.edit_memory(agent, desk.workspace, pinned.id, "We host in Dublin."),
        lambda desk, agent, pinned, _: edit.append_to_memory(agent, desk.workspace, pinned.id, "Now Dublin."),
        lambda desk, agent, pinned, other: relations.mark_replaced(agent, desk.workspace, pinned.id, other.id),
    ],
)
def test_by_no_route_does_an_agent_replace_a_pinned_memory_but_an_admin_can(desk, cast, route):
    pinned, other = desk.save("We host in Frankfurt."), desk.save("Lunch is at noon.")
    acts.pin_memory(cast.inner_admin, desk.workspace, pinned.id)
    for _ in range(2):
        with pytest.raises(Forbidden, match="pinned: ask a person"):
            route(desk, cast.agent, pinned, other)
    assert desk.current() == {pinned.text, other.text}
    [item] = desk.items()
    assert (item.kind, item.other) == ("conflict", pinned)
    settle_item(cast.inner_admin, desk.workspace, item.id, Verdict.CONFIRM)
    assert desk.again(pinned).replaced_by == item.memory


def test_an_agents_conflict_counts_until_a_person_keeps_both(desk, cast):
    old, new = desk.save("We host in Frankfurt.", age=9), desk.save("Dublin is our only region.")
    assert relations.mark_conflict(cast.agent, desk.workspace, old.id, new.id).conflict_at
    settle_item(cast.member, desk.workspace, desk.items()[0].id, Verdict.KEEP_BOTH)
    assert desk.again(old).conflict_at is None
