"""Where a text is cut."""

from hypothesis import given
from hypothesis import strategies as st

from memories.index.pieces import WHOLE_BYTES, cut_into_pieces

FILLER = " ".join(f"Point {number} of the plan was agreed by all who were there." for number in range(40))


def cut(text):
    return [(text[piece.start : piece.stop], piece.headings) for piece in cut_into_pieces(text)]


def test_short_note_is_one_piece_and_keeps_its_heading():
    assert cut("Plain.\n\nTwo paragraphs.\n") == [("Plain.\n\nTwo paragraphs.\n", ())]
    assert cut("# Backups\nThey run at two.") == [("# Backups\nThey run at two.", ("Backups",))]


def test_document_is_cut_at_headings_of_any_style():
    text = "Intro.\r\n\r\nGuide\r\n=====\r\n## Setup ##\r\nInstall C#.\r\n\r\nUse\r\n---\r\nRun it.\r\n### Last\r\n"
    assert cut(text) == [
        ("Intro.", ()),
        ("Install C#.", ("Guide", "Setup")),
        ("Run it.", ("Guide", "Use")),
        ("### Last", ("Guide", "Use", "Last")),
    ]
    asciidoc = "= Guide\n\n== Setup\n----\n# a comment\n----\n\n== Use\nRun it."
    assert cut(asciidoc) == [("----\n# a comment\n----", ("Guide", "Setup")), ("Run it.", ("Guide", "Use"))]


def test_code_block_that_fits_is_whole_and_holds_no_heading():
    code = "```sh\n" + "# Step one. Then\nmake all\n\n" * 25 + "```"
    pieces = cut(f"# Build\n{FILLER}\n\n{code}\n\n{FILLER}")
    assert (code, ("Build",)) in pieces
    assert {headings for _, headings in pieces} == {("Build",)}


def test_pieces_overlap_and_end_between_sentences_even_when_lines_are_wrapped():
    texts = [text for text, _ in cut(FILLER.replace("was ", "was\n"))]
    assert len(texts) > 3
    assert all(text.startswith("Point") and text.endswith("there.") for text in texts)
    assert texts[1].split(".")[0] in texts[0]


def test_link_definitions_images_and_comments_are_no_pieces():
    noise = '<!-- draft\n\n# Hidden\n-->\n\n![plan](plan.png)\n\n[a]: https://example.com/a\n[b]: /b "Bee"\n'
    assert cut(f"# One\nSaid.\n# Two\nAlso said.\n\n{noise * 20}") == [("Said.", ("One",)), ("Also said.", ("Two",))]
    assert "plan.png" in cut("![plan](plan.png)\n\n" * 100)[0][0]


def test_edit_changes_only_the_pieces_of_its_section():
    before, after = (f"# A\n{FILLER}\n# B\n{word}\n# C\n{FILLER}" for word in ("Old.", "New, and longer."))
    assert set(cut(after)) - set(cut(before)) == {("New, and longer.", ("B",))}


@given(
    st.lists(st.sampled_from(["word", "語" * 90, "x" * 700, ". A", " ", "\n", "\n\n", "\n- ", "\n```\n"]), max_size=60)
)
def test_pieces_are_small_and_leave_out_only_white_space(parts):
    text = "Start" + "".join(parts)
    pieces = cut_into_pieces(text)
    covered = {place for piece in pieces for place in range(piece.start, piece.stop)}
    assert all(character.isspace() for place, character in enumerate(text) if place not in covered)
    assert all(0 < len(text[piece.start : piece.stop].encode()) <= WHOLE_BYTES for piece in pieces)
