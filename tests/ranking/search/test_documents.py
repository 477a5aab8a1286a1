"""Titles, sections, scopes and long texts in search."""

from memories.index import lookup
from memories.index.embedding import Embedder

GUIDE = "# Runbook\n\n## Backups\n\nThey go to tape.\n\n## Paging\n\nCall the second line after {} minutes."


def test_title_file_name_and_aliases_are_searched_with_every_section(notes):
    metadata = {"file": "ops/night-shift.md", "aliases": ["Owl book"]}
    guide = notes.save(GUIDE.format(10), title="Kestrel", metadata=metadata)
    notes.save("A falcon nests on the roof, and calls at night.")
    for name in ("kestrel", "night shift", "owl book"):
        first = notes.search(f"{name} paging").results[0]
        assert (first.memory_id, first.title, first.heading, first.weak) == (guide.id, "Kestrel", "Paging", False)
        assert (first.text, first.truncated) == ("Call the second line after 10 minutes.", True)


def test_title_is_found_by_meaning(notes):
    wanted = notes.save("Agreed at 40k.", title="Replacing the delivery vans")
    notes.save("Agreed at 50k.")
    assert notes.found("buying new trucks")[0] == wanted.id


def test_new_version_embeds_only_its_changed_pieces(notes, monkeypatch):
    notes.save(GUIDE.format(10), key="runbook")
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, text: embedded.append(text) or embed(self, text))
    notes.save(GUIDE.format(20), key="runbook")
    assert embedded == ["Paging\nCall the second line after 20 minutes."]


def test_scope_covers_itself_and_the_unscoped_before_the_cut(notes):
    for number in range(4):
        notes.save("Is allergic to peanuts.", scope=f"user-{number}")
    own, general = notes.save("Likes tea.", scope="user-9"), notes.save("Lunch is at noon.")
    assert set(notes.found("allergic to peanuts", limit=2, scope="user-9")) == {own.id, general.id}
    assert notes.found("allergic to peanuts", scope="nobody") == [general.id]
    assert len(notes.found("allergic to peanuts")) == 6


def test_search_reads_a_few_pieces_of_long_notes_whether_found_or_linked(notes, monkeypatch):
    linked = notes.save("Otters juggle pebbles. " * 500)
    ledger = notes.save("The ledger was reconciled. " * 500, links=[linked.id])
    read, read_rows = [], lookup.read_rows
    monkeypatch.setattr(lookup, "read_rows", lambda *asked: read.extend(asked[2]) or read_rows(*asked))
    candidates = notes.search("ledger", limit=1, explain=True).candidates
    assert [(each.memory_id, each.origin) for each in candidates] == [(ledger.id, "first_page"), (linked.id, "linked")]
    assert len(read) <= 4 < ledger.entries.count()
