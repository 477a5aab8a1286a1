"""Whatever is done in whatever order, histories stay straight, the indexes stay true, and undo goes back."""

from collections import Counter
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memories.edit.edit import append_to_memory, edit_memory
from memories.forget.forget import forget_memory
from memories.index.entries import wanted_passages
from memories.index.postings import unpack_postings
from memories.models import Entry, IndexState, PostingBlock
from memories.review import acts, reconciliation, relations
from memories.review.verdicts import Verdict, settle_item
from memories.undo.undo import Work, undo
from orgs.errors import Conflict, Invalid
from orgs.models import AuditEntry
from ranking.queries import Query
from ranking.search.search import search

texts = st.sampled_from(
    [
        "The gateway listens on port 80.",
        "gateway listens on port 80",
        "The gateway listens on port 81.",
        "The gateway listens on port 80. It logs to disk.",
        "It logs to disk.",
        "The gateway moved from port 80 to port 443.",
        "Lunch is at noon.",
    ]
)
picks = st.integers(0, 20)


class Curating(RuleBasedStateMachine):
    def __init__(self, desk):
        super().__init__()
        self.desk, self.admin = desk, desk.cast.inner_admin
        self.workspace = desk.workspace = desk.cast.new_workspace()
        self.names = count()
        self.undoable = []

    def results(self):
        reply = search(self.admin, self.workspace, Query(query="gateway port disk lunch", limit=30), record=False)
        return [(result.memory_id, result.turn, result.final_score, result.trust) for result in reply.results]

    def pick(self, number):
        memories = list(self.workspace.memories.order_by("saved_at", "digest"))
        return memories[number % len(memories)]

    def write(self, act):
        before, session = self.results(), f"step-{next(self.names)}"
        with suppress(Conflict, Invalid):
            act(self.admin.in_session(session))
        if AuditEntry.objects.filter(workspace=self.workspace, session=session).exists():
            self.undoable.append((session, before))
        else:
            assert self.results() == before

    def has_memories(self):
        return self.workspace.memories.exists()

    @initialize(automatically=st.booleans(), first=texts)
    def start(self, automatically, first):
        reconciliation.set_reconciling(self.admin, self.workspace, automatically)
        self.desk.save(first, by=self.admin, age=400)

    @rule(text=texts, label=st.sampled_from(["drift", "lesson", "decision"]), age=st.sampled_from([0, 200]))
    def save(self, text, label, age):
        self.write(lambda actor: self.desk.save(text, by=actor, type=label, age=age, tags=[label]))

    @rule(length=st.integers(1, 3), age=st.sampled_from([0, 200]))
    def save_transcript(self, length, age):
        turns = self.desk.turns("Which port?", "The gateway's.", "Lunch first.")[:length]
        self.write(lambda actor: self.desk.save(turns=turns, by=actor, age=age))

    @precondition(has_memories)
    @rule(old=picks, text=texts)
    def replace(self, old, text):
        self.write(lambda actor: self.desk.save(text, by=actor, replaces=self.pick(old).id))

    @precondition(has_memories)
    @rule(old=picks, text=texts, act=st.sampled_from([edit_memory, append_to_memory]))
    def edit(self, old, text, act):
        self.write(lambda actor: act(actor, self.workspace, self.pick(old).id, text))

    @precondition(has_memories)
    @rule(one=picks, act=st.sampled_from([acts.archive_memory, acts.restore_memory, acts.approve_memory]))
    def act(self, one, act):
        self.write(lambda actor: act(actor, self.workspace, self.pick(one).id))

    @precondition(has_memories)
    @rule(one=picks, act=st.sampled_from([relations.mark_replaced, relations.link_memories, relations.mark_conflict]))
    def relate(self, one, act):
        self.write(lambda actor: act(actor, self.workspace, self.pick(one).id, self.pick(one + 1).id))

    @precondition(lambda self: self.desk.items())
    @rule(verdict=st.sampled_from(Verdict), text=texts)
    def review(self, verdict, text):
        item, text = self.desk.items()[0], text if verdict == Verdict.EDIT else None
        self.write(lambda actor: settle_item(actor, self.workspace, item.id, verdict, text))

    @precondition(has_memories)
    @rule(one=picks)
    def forget(self, one):
        forget_memory(self.admin, self.workspace, self.pick(one).id)
        self.undoable = [(session, None) for session, _ in self.undoable]

    @precondition(lambda self: self.undoable)
    @rule()
    def undo_the_latest(self):
        session, before = self.undoable.pop()
        report = undo(self.admin, self.workspace, Work(session=session))
        if before is not None:
            assert not report.skipped_count and self.results() == before

    @precondition(lambda self: len(self.undoable) > 1)
    @rule(one=picks)
    def undo_an_earlier_one(self, one):
        session, _ = self.undoable[one % (len(self.undoable) - 1)]
        undo(self.admin, self.workspace, Work(session=session))
        self.undoable = [(session, None) for session, _ in self.undoable]

    def teardown(self):
        while self.undoable:
            self.undo_the_latest()
        self.indexes_agree_with_the_rows()

    @invariant()
    def no_history_forks_or_loops(self):
        memories = self.workspace.memories.in_bulk()
        for memory in memories.values():
            assert (memory.status == "replaced") == (memory.replaced_by_id is not None)
            passed = set()
            while memory.replaced_by_id:
                assert memory.id not in passed
                passed.add(memory.id)
                memory = memories[memory.replaced_by_id]

    @invariant()
    def every_pending_memory_is_in_the_queue(self):
        assert set(self.workspace.memories.filter(status="pending")) <= {item.memory for item in self.desk.items()}

    @invariant()
    def indexes_agree_with_the_rows(self):
        wanted = wanted_passages(list(self.workspace.memories.all()))
        entries = list(Entry.objects.filter(workspace=self.workspace))
        assert Counter((entry.memory_id, entry.words_digest, entry.meaning_digest) for entry in entries) == Counter(
            (passage.memory.id, passage.words_digest, passage.meaning_digest) for passage in wanted
        )
        blocks = PostingBlock.objects.filter(workspace=self.workspace)
        posted = [(b.term, number) for b in blocks for number in unpack_postings(b.term, b.postings)["number"].tolist()]
        assert sorted(posted) == sorted((term, entry.number) for entry in entries for term in entry.terms)
        state = IndexState.objects.filter(workspace=self.workspace).first() or IndexState()
        assert (state.entry_count, state.total_length) == (len(entries), sum(entry.length for entry in entries))


@pytest.mark.slow
def test_any_order_of_acts_keeps_histories_indexes_and_undo_sound(desk):
    run_state_machine_as_test(lambda: Curating(desk), settings=settings(max_examples=10, stateful_step_count=15))
