import os

import pytest

from memories.importing.rows import Unreadable
from tests.memories.importing.findings import day, read, zipped


@pytest.fixture
def folder(written, tmp_path):
    """Writes files into one folder, and reads it."""

    def write_and_read(files):
        for name, content in files.items():
            os.utime(written(f"vault/{name}", content), (0, day(2021, 6, 1).timestamp()))
        return read(tmp_path / "vault")

    return write_and_read


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.md", "---\ntitle: Stated\n---\n# Heading", "Stated"),
        ("a.md", '+++\ntitle = "Stated"\n+++\nText', "Stated"),
        ("a.md", "title:: Stated\n\n- Text", "Stated"),
        ("a.md", "```sh\n# comment\n```\n<!--\n# old\n-->\n# The `cache` [guide](x) {#top}", "The cache guide"),
        ("a.md", "Underlined\n===\n\nText", "Underlined"),
        ("a.md", "# Notes on C#", "Notes on C#"),
        ("Release plan.md", "## Only a section", "Release plan"),
        ("ops___rota%3F.md", "Text", "ops/rota?"),
        ("Plain.txt", "Notes\nCall the bank, then post it.", "Plain"),
        ("a.md", f"# {'long ' * 100}", ("long " * 60)[:299] + "…"),
    ],
)
def test_the_title_is_the_front_matters_then_the_top_heading_then_the_name(folder, name, content, title):
    assert folder({name: content}).drafts[0].title == title


@pytest.mark.parametrize(
    ("name", "content", "source"),
    [
        ("2020-01-01.md", "---\ncreated: 2024-03-12\n---\nDate: 2020-02-02", "its own date field"),
        ("a.md", "---\ncreated: someday\ndate: 20240312\n---\nText", "its own date field"),
        ("a.md", "---\nupdated: 2024-03-12\n---\nText", "its own date field"),
        ("2020-01-01.md", "# Title\n\n* **Date:** 12 March 2024\n", "its Date line"),
        ("a.md", "| Status | Draft |\n| Date | 2024-03-12 (revised) |", "its Date line"),
        ("a.md", "# Title\n\n## Date\n\n2024-03-12", "its Date line"),
        ("2020-01-01/2024_03_12.md", "Date: to be agreed", "its name"),
        ("202403121504 Idea.md", "Text", "its name"),
        ("Retro March 12th, 2024.md", "Text", "its name"),
        ("Journal/2024/03/12.md", "Text", "its folders"),
        ("2024/03-March/12 Tuesday.md", "Text", "its folders"),
        ("2024/March/12/notes.md", "Text", "its folders"),
        ("Meetings/2024-03-12 Offsite/Agenda 2999-01-01.md", "Text", "its folders"),
    ],
)
def test_the_date_is_the_front_matters_then_a_date_line_then_the_names_then_the_folders(folder, name, content, source):
    found = folder({name: content})
    assert (found.drafts[0].saved_at, found.rows[0].dated_by) == (day(2024, 3, 12), source)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Move 2090-05-01.md", "Text"),
        ("a.md", "---\ndate: 2090-05-01\n---\nDate: 2090-05-01"),
        ("2024-13-45.md", "Text"),
        ("Release 2024.1.2.md", "Text"),
    ],
)
def test_a_future_or_impossible_date_leaves_the_files_own(folder, name, content):
    found = folder({name: content})
    assert (found.drafts[0].saved_at, found.rows[0].dated_by) == (day(2021, 6, 1), "the file's time")


def test_front_matter_gives_type_tags_and_importance(samples):
    [draft] = read(samples / "vault/projects/Checkout.md").drafts
    assert (draft.type, draft.tags, draft.importance) == ("decision", ["shop", "no"], 0.8)
    assert draft.text.startswith("The checkout waits") and draft.saved_at == day(2023, 5, 17)


def test_obsidian_habits_in_front_matter_are_understood(folder):
    note = '---\ntype: [Book, lesson]\ncreated: "[[2024-03-28]]"\ntags: "#one #two"\nrating: 4\n---\nText'
    [draft] = folder({"note.md": note}).drafts
    assert (draft.type, draft.tags, draft.saved_at) == ("lesson", ["one", "two", "book"], day(2024, 3, 28))
    assert draft.metadata == {"file": "note.md", "rating": "4"}


def test_inline_tags_are_tags_and_stay_in_the_text(folder):
    text = "# Plan\n#Ops and #team/web, #[[on call]] #काम\n"
    text += "Not #4821, #ff6600, C#, x.io/#top, `#code` or [a](#b).\n```\n#x\n```"
    [draft] = folder({"a.md": text}).drafts
    assert (draft.tags, draft.text) == (["ops", "team/web", "on call", "काम"], text)


def test_logseqs_opening_properties_are_front_matter(folder):
    [draft] = folder({"a.md": "alias:: [[Duty list]], Rota\ntags:: [[on call]], ops\n\n- Weekly\n  done:: yes"}).drafts
    assert (draft.tags, draft.metadata["aliases"]) == (["on call", "ops"], ["Duty list", "Rota"])
    assert draft.text == "- Weekly\n  done:: yes"


@pytest.mark.parametrize(
    ("odd", "notice"),
    [
        ("importance: 7", "importance"),
        ("updated: '{{date}}'", "updated"),
        ("tags: {a: b}", "tags"),
        (f"tags: [{'x' * 200}]", "A tag"),
        (f"tags: {list(range(60))}", "at most 50 tags"),
        ("summary: one: two", "not valid YAML"),
        ("a: &a [x, x]\nb: [*a, *a]", "not valid YAML"),
        (f"cover: {'x' * 20_000}", "too large"),
        (f"deep: {'[' * 20}{']' * 20}", "deeply nested"),
        ('note: "\\0"', "broken character"),
    ],
    ids=lambda value: value[:20],
)
def test_one_odd_property_is_set_aside_and_the_rest_is_read(folder, odd, notice):
    found = folder({"a.md": f"---\ncreated: 2024-03-12\n{odd}\ntitle: Kept\n---\nText"})
    [draft] = found.drafts
    assert (draft.title, draft.text, draft.saved_at) == ("Kept", "Text", day(2024, 3, 12))
    assert notice in found.notices[0]


def test_two_spellings_of_one_property_are_both_kept(folder):
    [draft] = folder({"a.md": "---\ndate: 2024-03-12\nDate: Tuesday\n---\nText"}).drafts
    assert (draft.saved_at, draft.metadata["Date"]) == (day(2024, 3, 12), "Tuesday")


@pytest.mark.parametrize("block", ["Just a line between rules", "**MINUTES**\nChair: Ops", "# A heading", "- a\n- b"])
def test_a_leading_block_that_is_not_front_matter_stays_in_the_text(folder, block):
    assert folder({"a.md": f"---\n{block}\n---\nText"}).texts == [f"---\n{block}\n---\nText"]


def test_a_file_of_properties_alone_is_a_note_and_an_empty_one_is_passed_over(folder):
    found = folder({"a.md": "---\nphone: 555 0100\nsells: [ink, paper]\n---\n", "b.md": "", "c.md": "title:: C\n\n-"})
    assert found.texts == ["phone: 555 0100\nsells: ink, paper"]
    assert found.notices == ["A file with no text was passed over."] * 2


def test_a_broken_byte_is_replaced_but_another_encoding_costs_its_file(folder):
    found = folder({"a.md": b"Cut \xe2 off", "b.md": "déjà été là".encode("cp1252"), "c.md": "Wide".encode("utf-16")})
    assert found.texts == ["Cut \ufffd off"] and "broken character" in found.notices[0]
    assert [refusal[:27] for refusal in found.refusals] == [f"{name}.md: The file is not UTF-8" for name in "bc"]


@pytest.mark.parametrize(
    ("content", "kind", "status"),
    [
        ("---\nstatus: Accepted\n---\nText", "decision", "current"),
        (
            "# 4. Queue\n\n## Status\n\nAccepted\n\nSupersedes [2. Rejected, twice](2.md)\n\n## Why",
            "decision",
            "current",
        ),
        ("## Status\n\nAccepted\n\nPartly superseded by 9", "decision", "current"),
        ("# Queue\n\n* Status: **accepted** on 3 May", "decision", "current"),
        ("## Status\n\nAccepted\n\nSuperceded by [9. Streams](9.md)", "decision", "archived"),
        ("## Status\n~~Accepted~~ Deprecated (no successor)", "decision", "archived"),
        ("---\nstatus: rejected\n---\nText", "decision", "archived"),
        ("---\nstatus: superseded by ADR-9\ntype: lesson\n---\nText", "lesson", "archived"),
        ("## Status\n\nProposed\n\n## Options\n\nRejected", None, "current"),
        ("## Status\n\nAccepted\n\nRejected: polling.", "decision", "current"),
        ("## Status\n\n- 2020-01-01 Proposed\n- 2020-02-01 Accepted", "decision", "current"),
        ("## Status\n\n- active: in use\n- deprecated: going away", None, "current"),
        ("## Status\n\nRejected requests are retried.", None, "current"),
        ("---\nstatus: expired\n---\nText", None, "archived"),
    ],
)
def test_a_decision_records_status_sets_its_type_and_archives_it(folder, content, kind, status):
    found = folder({"a.md": content})
    assert (found.drafts[0].type, found.rows[0].status) == (kind, status)
    assert any("imported as archived" in notice for notice in found.notices) == bool(kind and status == "archived")


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[Plan]]", "web/Plan.md"),
        ("[[plan#Dates|the plan]]", "web/Plan.md"),
        ("[[api/Plan]]", "api/Plan.md"),
        ("[[../api/Plan]]", "api/Plan.md"),
        ("[[Budget]]", "web/2024/Budget.md"),
        ("[[How to start|First day]]", "First day.md"),
        ("[[Onboarding]]", "First day.md"),
        ("[start](../First%20day.md#laptop)", "First day.md"),
        ("[start](<../First day.md>)", "First day.md"),
        ("[plan][1]\n\n[1]: ../api/Plan.html", "api/Plan.md"),
        ("[api](/api/)", "api/README.md"),
        ("[[Risks]]", None),
        ("[gone](../ops/Plan.md)", None),
    ],
)
def test_a_link_goes_to_the_nearest_file_of_its_name(folder, link, target):
    others = ["api/Plan.md", "api/README.md", "api/Budget.md", "api/Risks.md", "ops/Risks.md", "web/Plan.md"]
    files = dict.fromkeys([*others, "web/2024/Budget.md"], "Text") | {
        "First day.md": "---\nalias: Onboarding\n---\nText"
    }
    assert folder(files | {"web/Kickoff.md": link}).links == [("web/Kickoff.md", target)]


def test_code_images_and_other_sites_are_not_links(folder):
    text = "`[[b]]` ![[b.png]] [b](https://example.com/b.md) [src](b.py)\n~~~\n[[b]]\n~~~"
    assert folder({"a.md": text, "b.md": "Text"}).links == []


def test_in_obsidian_a_label_is_never_taken_for_the_target(folder):
    assert folder({".obsidian/app.json": "{}", "a.md": "[[Unwritten|b]]", "b.md": "Text"}).links == [("a.md", None)]


def test_mdx_loses_its_code_but_not_its_examples(folder):
    page = "import Tabs from '@theme/Tabs';\n\n# Setup\n\n{/* todo */}\n<Tab label=\"Linux\">\nRun it.\n</Tab>\n"
    example = "```js\nimport x from 'y';\n```"
    [text] = folder({"a.mdx": page + example}).texts
    assert text.split() == ["#", "Setup", "Linux", "Run", "it.", *example.split()]


def test_asciidoc_gets_markdowns_headings_and_code_blocks(folder):
    page = (
        "= Backups\nv1.2, 2024-03-12\n:keywords: ops, disks\n\n"
        "// Unshown\n== Restore\n\nSee xref:b.adoc#top[the list].\n\n"
        "[source,sh]\n----\n== kept\n----\n"
    )
    found = folder({"a.adoc": page, "b.adoc": "Text"})
    draft = found.drafts[0]
    assert draft.text == "# Backups\n\n## Restore\n\nSee [the list](b.adoc#top).\n\n```\n== kept\n```"
    assert (draft.title, draft.tags, draft.saved_at) == ("Backups", ["ops", "disks"], day(2024, 3, 12))
    assert found.links == [("a.adoc", "b.adoc")]


def test_joplins_raw_export_gives_its_notes_with_their_tags_and_links(written):
    note, other, tag, tagging, trashed = (digit * 32 for digit in "12345")

    def item(name, content, kind, *fields):
        return f"{name}.md", content + "\n".join([f"id: {name}", *fields, f"type_: {kind}"])

    files = [
        item(
            note, f"Gutters\n\nClear them.\n\nSee [roof](:/{other})\n\n", 1, "user_created_time: 2022-11-05T00:00:00Z"
        ),
        item(other, "Roof\n\n", 1, "deleted_time: 0"),
        item(tag, "autumn\n\n", 5),
        item(tagging, "", 6, f"note_id: {note}", f"tag_id: {tag}"),
        item(trashed, "Old\n\nBinned\n\n", 1, "deleted_time: 1700000000000"),
        (f"resources/{tag}.txt", "Attached"),
    ]
    found = read(written("joplin.zip", zipped(dict(files))))
    gutters, roof = found.drafts
    assert (gutters.title, gutters.tags, gutters.saved_at) == ("Gutters", ["autumn"], day(2022, 11, 5))
    assert (gutters.text, roof.text) == (f"Clear them.\n\nSee [roof](:/{other})", "Roof")
    assert (found.links, list(found.passed_over)) == ([(f"{note}.md", f"{other}.md")], [f"resources/{tag}.txt"])


def test_a_document_too_long_for_a_memory_is_refused_by_its_size(written):
    with pytest.raises(Unreadable, match="at most 1 MB"):
        read(written("a.md", "x" * 3_000_000))
