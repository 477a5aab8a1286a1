"""Digests and consolidation, which only propose."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from pytest import approx

from memories.forgetting_curve import Curve
from memories.models import Memory, Usage
from memories.review.queue import open_items
from memories.review.verdicts import Verdict, settle_item
from ranking.upkeep import groups
from ranking.upkeep.consolidation import merged_curve
from ranking.upkeep.jobs import keep_up

WEAK = ["Retry failed uploads three times.", "Failed uploads are retried, with a pause between the tries."]


def proposals(notes):
    return list(open_items(notes.workspace).filter(kind="digest"))


def members(item):
    return {origin.source for origin in item.memory.origins.all()}


def later(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


def test_more_than_ten_repetitive_notes_under_a_tag_become_a_digest_that_links_to_them(notes, repeat):
    saved = repeat(notes, 10)
    notes.save("The coffee machine is on the third floor.", tags=["deploy"])
    repeat(notes, 1, first=20, tags=["other"])
    assert keep_up(notes.workspace).digests == 0
    saved += repeat(notes, 1, first=10)
    with later(1):
        assert keep_up(notes.workspace).digests == 1
    [item] = proposals(notes)
    assert (item.memory.status, item.memory.type, item.memory.tags) == ("pending", "pattern", ["deploy"])
    assert item.memory.text.startswith("11 similar notes on deploy")
    settle_item(notes.actor, notes.workspace, item.id, Verdict.CONFIRM)
    assert {link.target for link in item.memory.links.filter(target__status="current")} == set(saved)


def test_digest_leaves_out_what_matters_and_what_is_long(notes, repeat):
    saved = repeat(notes, 19)
    spared = [
        {"pinned_trust": 1},
        {"approved_at": timezone.now()},
        {"given_importance": 0.8},
        {"type": "handoff"},
        {"conflicts_won": 1},
        {"open": True},
        {"text": saved[6].text * 6},
    ]
    for memory, fields in zip(saved, spared, strict=False):
        Memory.objects.filter(id=memory.id).update(**fields)
    Usage.objects.create(memory=saved[7], recall_count=2)
    Usage.objects.create(memory=saved[8], recall_count=1)
    Memory.objects.filter(id=saved[9].id).update(given_importance=0.79)
    keep_up(notes.workspace)
    assert list(map(members, proposals(notes))) == [set(saved[8:])]


def test_a_digest_never_crosses_a_scope(notes, repeat):
    theirs = repeat(notes, 11, scope="shop")
    repeat(notes, 6, first=20, scope="bank")
    repeat(notes, 6, first=40)
    keep_up(notes.workspace)
    assert [(item.memory.scope, members(item)) for item in proposals(notes)] == [("shop", set(theirs))]


def test_waiting_or_rejected_digest_is_not_proposed_again(notes, repeat):
    repeat(notes, 11, tags=["deploy", "staging"])
    assert keep_up(notes.workspace).digests == 1
    with later(1):
        assert keep_up(notes.workspace).digests == 0
    settle_item(notes.actor, notes.workspace, proposals(notes)[0].id, Verdict.REJECT)
    repeat(notes, 1, first=11)
    with later(2):
        assert keep_up(notes.workspace).digests == 0


def test_group_is_found_whole_from_a_sample_of_seeds_and_across_batches(notes, repeat, monkeypatch):
    monkeypatch.setattr(groups, "SEEDS", 11)
    monkeypatch.setattr(groups, "READ_AT_ONCE", 4)
    saved = repeat(notes, 14)
    keep_up(notes.workspace)
    assert list(map(members, proposals(notes))) == [set(saved)]


def test_weak_related_notes_are_proposed_as_one_that_is_stronger_and_loses_no_word(notes, set_model):
    set_model("forgetting")
    weak = [notes.save(WEAK[0], 300, type="lesson"), notes.save(WEAK[1], 200, type="drift")]
    notes.save("Retry failed uploads at least three times.", 10, type="lesson")
    notes.save("Always retry the failed uploads.", 300, type="lesson", importance=0.9)
    notes.save("The coffee machine is on the third floor.", 300, type="lesson")
    assert keep_up(notes.workspace).merges == 1
    [item] = proposals(notes)
    assert members(item) == set(weak)
    assert set(notes.found("failed uploads")) >= {memory.id for memory in weak}
    merge = settle_item(notes.actor, notes.workspace, item.id, Verdict.CONFIRM).memory
    assert set(merge.predecessors.all()) == set(weak)
    assert all(text in merge.text for text in WEAK)
    assert (merge.type, merge.protected) == ("lesson", False)
    assert (merge.usage.strength, merge.usage.retention) == approx((0.7 * 0.85 + 0.05 + 0.15, 0.99))


def test_merged_strength_stops_at_one():
    assert merged_curve([Curve(0.9, 0.95), Curve(0.2, 0.998)]) == Curve(1, 0.998)


@pytest.mark.parametrize(("strength", "merges"), [(0.299, 1), (0.3, 0)])
def test_linked_notes_are_related_and_weak_means_under_three_tenths(notes, set_model, strength, merges):
    set_model("forgetting")
    first = notes.save("The coffee machine is on the third floor.")
    for memory in (first, notes.save("Backups run at two.", links=[first.id])):
        Usage.objects.create(memory=memory, strength=strength)
    assert keep_up(notes.workspace).merges == merges


@pytest.mark.parametrize(("model", "enabled"), [("fade", True), ("forgetting", False)])
def test_age_weakens_nothing_under_another_model_or_with_the_switch_off(notes, set_model, set_fade, model, enabled):
    set_model(model)
    set_fade(enabled)
    for text in WEAK:
        notes.save(text, 300, type="lesson")
    assert keep_up(notes.workspace).merges == 0


def test_proposals_are_few_and_stop_while_many_wait(notes, set_model, monkeypatch):
    monkeypatch.setattr("ranking.upkeep.proposals.MAX_WAITING", 4)
    set_model("forgetting")
    for subject in ("invoices", "tomatoes", "Kubernetes pods", "violins", "passports"):
        first = notes.save(subject, 300, type="drift")
        notes.save(f"{subject} again", 300, type="drift", links=[first.id])
    nightly = []
    for night in range(3):
        with later(night):
            nightly.append(keep_up(notes.workspace).merges)
    assert nightly == [3, 1, 0]
