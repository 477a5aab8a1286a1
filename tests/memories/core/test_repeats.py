"""Sameness under titles, keys and scopes."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from memories.core.changes import changing
from memories.core.drafts import Draft
from memories.core.repeats import find_repeats
from memories.core.steps import Created, dump_steps
from memories.core.unsaved import Unsaved
from memories.edit.edit import edit_memory
from memories.forget.forget import forget_memory
from memories.models import Memory
from memories.review import acts, proposals, relations
from memories.review.reconciliation import nominate, set_reconciling
from memories.review.verdicts import Verdict, settle_item
from memories.sameness import loose_digest, note_digest, opening_digests
from memories.undo.undo import Work, undo
from orgs import audit
from orgs.errors import Conflict, Invalid

FAULTY = "for row in rows:\n    write(row)\n    commit()"


def test_a_key_has_one_current_version_also_when_it_returns_to_an_earlier_text(desk):
    friend = desk.save("Lunch is at noon.")
    first = desk.save("Limit: 100.", key="limit", title="Limit", type="decision", tags=["api"], links=[friend.id])
    sent = [desk.send(f"Limit: {n}.", key="limit") for n in (100, 500, 100)]
    assert [saved.created for saved in sent] == [False, True, True] and sent[0].memory == first
    last = sent[-1].memory
    assert (last.title, last.type, last.tags, desk.linked(last)) == ("Limit", "decision", ["api"], {friend.id})
    assert list(Memory.objects.current().filter(key="limit")) == [last] and not desk.items()
    assert desk.send("Limit: 100.", key="limit", title="Rate limit").memory.predecessors.get() == last


def test_one_text_is_a_memory_of_its_own_under_each_title_key_and_scope(desk):
    names = [{}, {"title": "A"}, {"title": "B"}, {"key": "a"}, {"key": "b"}, {"scope": "a"}, {"scope": "a", "key": "a"}]
    stored = [desk.save("Is vegetarian.", **name) for name in names]
    assert len(set(stored)) == len(names)
    assert [desk.save("Is vegetarian.", **name) for name in names] == stored


def test_a_batch_is_compared_in_three_queries(desk, cast, django_assert_num_queries):
    drafts = [Draft(text="One."), Draft(text="Two.", key="two"), Draft(turns=desk.turns("Hello.", "Hi."), scope="s")]
    stored = [desk.save(**draft.model_dump(exclude_unset=True)) for draft in drafts]
    unsaved = [Unsaved.of(cast.member, desk.workspace, draft) for draft in [*drafts, Draft(text="one")] * 20]
    with django_assert_num_queries(3):
        found = find_repeats(desk.workspace, unsaved, exact=True)
    assert [found.get(item.memory.id) for item in unsaved] == [*stored, None] * 20


@pytest.mark.parametrize("other", ["inner_admin", "agent"])
def test_a_transcript_grows_only_by_its_own_author(desk, cast, other):
    hers = desk.save(turns=desk.turns("Hello."))
    theirs = desk.save(turns=desk.turns("Hello.", "My salary is low."), by=getattr(cast, other))
    assert theirs != hers and desk.again(hers).turn_count == 1
    assert desk.save(turns=desk.turns("Hello.", "Good morning.")) == hers


def test_a_keyed_transcript_repeats_grows_or_is_replaced(desk, cast):
    chat = desk.save(turns=desk.turns("a", "b"), key="chat")
    assert (
        desk.save(turns=desk.turns("a"), key="chat") == desk.save(turns=desk.turns("a", "b", "c"), key="chat") == chat
    )
    rewound = desk.save(turns=desk.turns("a", "x"), key="chat")
    carried_on = desk.save(turns=desk.turns("a", "x", "y"), key="chat", by=cast.inner_admin)
    assert (desk.again(chat).replaced_by, desk.again(rewound).replaced_by) == (rewound, carried_on)


def test_saving_again_keeps_a_new_source_and_merges_metadata(desk):
    desk.save("Warm the cache.", source="chat", metadata={"a": 1, "b": 1})
    assert desk.save("Warm the cache.").source == "chat"
    again = desk.save("Warm the cache.", source="wiki", metadata={"b": 2, "c": "x" * 9000})
    assert (again.source, again.metadata) == ("wiki", {"a": 1, "b": 2, "c": "x" * 9000})
    with pytest.raises(Invalid, match="16 KB"):
        desk.save("Warm the cache.", metadata={"d": "x" * 9000})


@pytest.mark.parametrize("mended", [FAULTY.replace("    commit", "commit"), FAULTY.replace("row in", "row  in")])
def test_a_replacement_and_an_edit_compare_exact_text(desk, cast, mended):
    replaced = desk.send(mended, replaces=desk.save(FAULTY).id)
    assert replaced.created and desk.current() == {mended}
    assert not desk.send(mended, replaces=replaced.memory.id).created
    edit_memory(cast.member, desk.workspace, replaced.memory.id, FAULTY)
    assert desk.current() == {FAULTY}


def test_no_route_makes_two_memories_current_under_one_key(desk, cast):
    archived = acts.archive_memory(cast.member, desk.workspace, desk.save("First.", key="k").id)
    holder, other = desk.save("Second.", key="k"), desk.save("Lunch is at noon.")
    for clash in (
        lambda: acts.restore_memory(cast.member, desk.workspace, archived.id),
        lambda: desk.save("Third.", replaces=archived.id),
        lambda: desk.save("Third.", replaces=other.id, key="k"),
        lambda: relations.mark_replaced(cast.member, desk.workspace, archived.id, other.id),
    ):
        with pytest.raises(Conflict, match="key") as refusal:
            clash()
        assert str(holder.id) not in refusal.value.readable
    with pytest.raises(Conflict, match="same key"), changing(cast.member, desk.workspace, "memory.saved") as change:
        change.update(change.get(other.id), key="k")
    assert list(Memory.objects.current().filter(key="k")) == [holder]


def test_a_waiting_version_replaces_whichever_holds_its_key_when_it_is_confirmed(desk, cast):
    cautious = cast.with_token(cast.member, "agent", review_first=True)
    waiting = desk.save("Limit: 500.", key="limit", by=cautious)
    assert desk.save("Limit: 500.", key="limit", by=cautious) == waiting
    meanwhile = desk.save("Limit: 100.", key="limit")
    [item] = desk.items()
    with pytest.raises(Conflict, match="not keep_both"):
        settle_item(cast.member, desk.workspace, item.id, Verdict.KEEP_BOTH)
    settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM)
    assert desk.again(meanwhile).replaced_by == waiting


def test_a_waiting_edit_replaces_the_version_that_is_current_when_it_is_confirmed(desk, cast):
    first = desk.save("Lunch is at noon.")
    cautious = cast.with_token(cast.member, "agent", review_first=True)
    waiting = edit_memory(cautious, desk.workspace, first.id, "Lunch is at two.").memory
    meanwhile = edit_memory(cast.member, desk.workspace, first.id, "Lunch is at one.").memory
    [item] = desk.items()
    settle_item(cast.member, desk.workspace, item.id, Verdict.CONFIRM)
    assert desk.current() == {waiting.text} and desk.again(meanwhile).replaced_by == waiting


def test_a_keys_new_version_stays_open_unless_the_save_says_otherwise(desk):
    desk.save("Login fails.", key="ticket-1", open=True)
    assert desk.save("Login fails on Safari.", key="ticket-1").open
    assert not desk.save("Login works again.", key="ticket-1", open=False).open


@pytest.mark.parametrize("key", ["", "chat-1"])
def test_only_a_person_grows_an_opening_back_into_a_forgotten_transcript(desk, cast, key):
    turns = desk.turns("What opens the safe?", "Let me look.", "The code is 4821.", "Thanks.")
    forget_memory(cast.inner_admin, desk.workspace, desk.save(turns=turns[:3], key=key, by=cast.agent).id)

    def assert_refused(memory):
        for count in (3, 4):
            with pytest.raises(Conflict, match="forgotten"):
                desk.save(turns=turns[:count], key=key, by=cast.agent)
        assert desk.again(memory).turn_count == memory.turns.count() == 2

    assert_refused(desk.save(turns=turns[:2], key=key, by=cast.agent))
    own = desk.save(turns=turns[:2], key="own")
    assert desk.save(turns=turns[:3], key="own", session="on purpose") == own
    assert undo(cast.member, desk.workspace, Work(session="on purpose")).undone_count == 1
    assert_refused(own)


def test_nothing_crosses_a_scope(desk, cast):
    scopes = ["", *"abcdefghijklmnopqrst"]
    general, one, other, *_ = (desk.save(f"Has {2 + (scope != 'a')} children.", scope=scope) for scope in scopes)
    assert not desk.items() and nominate(cast.member, desk.workspace, one.id, other.id) is None
    assert [item.other for item in desk.send("Has 3 children!!!!", scope="a").raised] == [one]
    assert proposals.propose_merge(cast.member, desk.workspace, Draft(text="Has some."), [one.id, other.id]) is None
    assert proposals.propose_fact(cast.member, desk.workspace, Draft(text="Is a parent."), one.id).scope == "a"
    for relate in (relations.mark_conflict, relations.mark_replaced):
        with pytest.raises(Conflict, match="different scopes"):
            relate(cast.member, desk.workspace, general.id, one.id)
    with pytest.raises(Invalid, match="own scope"):
        desk.save("Has 4 children.", scope="b", replaces=one.id)


def test_a_memory_with_a_key_is_never_merged_unasked(desk, cast):
    set_reconciling(cast.inner_admin, desk.workspace, True)
    desk.save("Tag the release.", key="ticket-1")
    desk.save("Tag the release. Publish the notes.")
    assert len(desk.current()) == 2 and [item.kind for item in desk.items()] == ["overlap"]


def test_the_longest_key_and_scope_are_stored_and_longer_or_blank_ones_are_refused(desk):
    key = "".join(chr(0x20000 + number * 7919 % 40_000) for number in range(500))
    assert desk.save("A note.", key=key, scope=key[:-201:-1], title=" Two\n lines ").title == "Two lines"
    for field, value in [("title", "x" * 301), ("key", "x" * 501), ("scope", "x" * 201), ("scope", " "), ("key", "\0")]:
        with pytest.raises(Invalid, match=field):
            desk.save("A note.", **{field: value})


def test_the_digests_that_old_tombstones_were_made_from_never_change():
    assert loose_digest("The linter needs a\n  config file!") == "648e438b5caf657a4864ab94c9f9e57a"
    assert opening_digests([("Ines", "Hello."), ("Olaf", "Hi.")])[-1] == "52c5a407c4d67b515c58df5a7ba4e6aa"


def test_an_upgrade_titles_imported_memories_and_digests_notes_again(desk, cast):
    migration = import_module("memories.migrations.0006_stored_titles_and_digests")
    imported, by_program = (desk.save(text, metadata={"Title": " Row\nloop "}) for text in (FAULTY, "A few do."))
    details = {"steps": dump_steps([Created(memories=[str(imported.id)])])}
    audit.record(
        cast.member, "memory.imported", organization=cast.organization, workspace=desk.workspace, details=details
    )
    Memory.objects.update(digest="0" * 32, wording_digest="0" * 32)
    with connection.schema_editor() as editor:
        editor.execute(migration.TITLES, None)
        migration.digest_notes_again(apps, editor)
    assert (desk.again(imported).title, desk.again(imported).digest) == ("Row loop", note_digest(FAULTY))
    assert desk.save("a few do") == by_program and desk.again(by_program).title == ""
