import io

import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from memories.importing.formats import conversion
from memories.importing.rows import Unreadable
from tests.memories.importing.findings import day, read, zipped

PAGE = """<!doctype html><meta charset="windows-1252"><title>Wiki</title><meta name="date" content="2024-03-12">
<nav>Home</nav><script>track()</script>
<main><h1>Café rota</h1><h2>Weekends<a class="headerlink" href="#w">¶</a></h2>
<p>See <a href="guide.html">the_guide</a><img src="data:image/png;base64,AAAA">.</p></main>"""
GUIDE = """Guide
=====

:Date: 2023-01-05

Restoring
---------

Run :command:`restore`, then read :doc:`the rota <page>`.

.. versionadded:: 2.0
   Dry runs.

.. code-block:: sh
   :caption: Example

   # not a heading
"""


def pdf(*pages, bookmark=None, password=None):
    writer = pypdf.PdfWriter()
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(name): NameObject(value) for name, value in names.items()})
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        content.set_data(f"BT /F1 12 Tf 50 700 Td {''.join(f'({line}) Tj 0 -20 Td ' for line in lines)}ET".encode())
        page.replace_contents(content)
    if bookmark:
        writer.add_outline_item(bookmark, 0)
    if password:
        writer.encrypt(password)
    writer.add_metadata({"/Title": "Microsoft Word - draft.doc", "/CreationDate": "D:20220405000000Z"})
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def docx(*paragraphs):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
            "word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>',
        }
    )


def test_each_converted_format_becomes_markdown_with_headings_and_a_bad_file_costs_only_itself(written):
    files = {
        "broken.pdf": b"%PDF-1.7 and no more",
        "broken.docx": b"Not a zip",
        "locked.pdf": pdf(["Private"], password="x"),
        "scan.pdf": pdf([]),
        "page.html": PAGE.encode("cp1252"),
        "guide.rst": GUIDE,
        "Lease.pdf": pdf(["Signed in May.", "Rent", "# 5 is due monthly."], bookmark="Rent"),
        "pages.pdf": pdf([r"One \256le"], [], ["Three"]),
        "policy.docx": docx(("Heading1", "Travel"), ("Heading2", "Trains"), ("Normal", "Book early.")),
    }
    found = read(written("docs.zip", zipped(files)))
    assert [(draft.title, draft.text) for draft in found.drafts] == [
        ("Café rota", "# Café rota\n\n## Weekends\n\nSee [the_guide](guide.html)."),
        (
            "Guide",
            "# Guide\n\nDate: 2023-01-05\n\n## Restoring\n\nRun `restore`, then read [the rota](page.rst).\n\n"
            "Added:\n\n2.0\nDry runs.\n\n```\n# not a heading\n```",
        ),
        ("Lease", "Signed in May.\n\n## Rent\n\n\\# 5 is due monthly."),
        ("pages", "## Page 1\n\nOne file\n\n## Page 3\n\nThree"),
        ("Travel", "# Travel\n\n## Trains\n\nBook early."),
    ]
    assert [draft.saved_at for draft in found.drafts[:3]] == [day(2024, 3, 12), day(2023, 1, 5), day(2022, 4, 5)]
    assert found.links == [("page.html", "guide.rst"), ("guide.rst", "page.html")]
    assert found.refusals == [
        "broken.pdf: The file is damaged, or is not valid PDF.",
        "broken.docx: The file is damaged, or is not valid DOCX.",
        "locked.pdf: The PDF is protected by a password. Save it without one.",
    ]
    assert "The PDF has no text" in found.passed_over["scan.pdf"]
    assert found.notices == ["A PDF has pages with no text, such as scans."]


def test_a_single_docx_is_a_document_and_not_a_zip_of_files(written):
    assert read(written("download", docx(("Normal", "Book early.")))).texts == ["Book early."]


def test_restructured_text_reads_no_other_file(written):
    secret = written("secret.svg", "<svg><text>hunter2</text></svg>")
    page = (
        f"Kept.\n\n.. include:: {secret}\n\n.. raw:: html\n   :file: {secret}\n\n"
        f".. csv-table::\n   :url: {secret.as_uri()}\n\n.. image:: {secret}\n   :loading: embed\n"
    )
    [text] = read(written("page.rst", page)).texts
    assert text.startswith("Kept.") and "hunter2" not in text


@pytest.mark.parametrize(
    ("limit", "value", "markup", "cause"),
    [("CPU_SECONDS", 0.3, "<p>", "0.3 seconds"), ("MEMORY_BYTES", 200 * 1024**2, "x" * 70, "200 MB")],
    ids=["time", "memory"],
)
def test_a_file_past_a_limit_is_stopped_and_the_next_is_read(written, monkeypatch, limit, value, markup, cause):
    monkeypatch.setattr(conversion, limit, value)
    files = {"large.html": markup * 1_000_000, "small.docx": docx(("Normal", "Kept"))}
    found = read(written("docs.zip", zipped(files)))
    assert found.texts == ["Kept"]
    assert found.refusals[0].startswith(f"large.html: Reading the file needs more than {cause}")


def test_a_file_past_the_size_limit_is_refused_unread(written, monkeypatch):
    monkeypatch.setattr(conversion, "MAX_FILE_BYTES", 1024**2)
    with pytest.raises(Unreadable, match="larger than 1 MB"):
        read(written("a.pdf", b"%PDF-" + b"x" * 1024**2))
