import re

import pytest
from django.utils.html import escape

from korium.web.memory import markdown, note_text
from memories.models import Memory


def shown(text, title="", **options):
    return note_text.note_text(Memory(text=text, title=title), **options)


def document(body, **options):
    return shown(f"# Guide\n\n{body}", "Guide", **options).html


def test_a_document_is_formatted_without_its_comments_or_a_second_title():
    html = document("<!-- lint: off -->\n## Ship\n\nOn **Tuesday**,\nsee [below](#Ship).\n\n| a |\n|---|\n| 1 |")
    assert html.startswith('<h3 id="section-ship">Ship</h3>')
    assert '<strong>Tuesday</strong>,\nsee <a href="#section-ship">below</a>' in html
    assert "<td>1</td>" in html


@pytest.mark.parametrize("text", ["for row in rows:\n    write(row)\n\n    commit()", "2*3*4 in __init__, C:\\*.txt"])
def test_a_plain_note_is_shown_as_typed(text):
    assert shown(text).html == escape(text)


def test_a_typed_note_with_markup_keeps_its_lines_indentation_and_comments():
    assert shown("Run `make`\n    then <!-- wait -->").html == (
        "<p>Run <code>make</code>\n    then &lt;!-- wait --&gt;</p>\n"
    )


@pytest.mark.parametrize("title", ["", "Guide"])
@pytest.mark.parametrize(
    "body",
    [
        "<script>alert(1)</script>",
        "text <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#115;cript:x) <vbscript:x>",
        "[a](data:image/png;base64,AA) [b](//example.com) [c](/accounts/logout/) [d](file:///etc/hosts)",
        "![a](data:image/png;base64,AA)",
        '```"><img src=x>\ncode\n```',
    ],
)
def test_no_raw_html_or_unsafe_link_reaches_the_page(title, body):
    html = shown(f"# Guide\n\n{body}", title).html
    assert set(re.findall(r"<(\w+)", html)) <= {"h2", "p", "pre", "code"}


def test_an_image_becomes_a_link_and_is_never_loaded():
    assert document("![A chart](https://example.com/a.png)") == (
        '<p><a href="https://example.com/a.png" rel="noreferrer nofollow">[Image: A chart]</a></p>\n'
    )


def test_the_anchor_goes_to_the_section_of_the_passage_though_two_share_a_name():
    html = document("## Risks\n\nFirst.\n\n## Risks\n\nSecond.", passage="Second.", query="second")
    assert re.search(r'First.</p>\n<span id="found"></span><h3[^>]*>Risks</h3>\n<p><mark>Second</mark>', html)


def test_a_long_text_is_formatted_only_around_the_passage_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(note_text, "WINDOW_CHARACTERS", 500)
    note = shown("".join(f"## Part {n}\n\nWords of part {n}.\n\n" for n in range(200)), passage="Words of part 120.")
    assert '<span id="found"></span><h3 id="section-part-120">' in note.html
    assert note.html.count("<h3") < 25
    assert re.findall(r"part (\d+)\.", note.before + note.html + note.after) == [str(n) for n in range(200)]


def test_text_that_is_too_slow_or_too_deep_to_format_is_shown_plain(monkeypatch):
    deep = "> " * 30 + "the last word"
    assert shown(deep).html == escape(deep)
    monkeypatch.setattr(markdown, "CPU_SECONDS", -1)
    assert shown("**Slow**").html == "**Slow**"
