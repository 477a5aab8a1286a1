"""Cutting a text into pieces that the embedding model can read whole: at headings first, then between sentences.

It scans lines itself, since one text can be Markdown, AsciiDoc or neither, and its time must stay linear.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

# Sizes are in UTF-8 bytes, which follow the model's tokens across scripts better than characters do.
# A note, sentence or code block up to WHOLE_BYTES is never cut. Shorter sentences are packed up to PIECE_BYTES.
WHOLE_BYTES = 1000
PIECE_BYTES = 480
OVERLAP_BYTES = 120
LONGEST_HEADING = 300

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_HEADING = re.compile(r" {0,3}(#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+)")
_ASCIIDOC_FENCE = re.compile(r"(-{4,}|\.{4,}|/{4,})$")
_ITEM = re.compile(r"[ \t]*+(?:[-*+•] |\d{1,3}[.)] |\||\[[^\]]++\]:)")
_SENTENCE_END = re.compile(
    r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!^\d)[.!?]["')*_”]{0,3}\s++(?![a-z])|[。！？]\s*""", re.M
)
_SMALLER_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?;]\s"), re.compile(r"\s"))
_IMAGE = r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_NOT_PROSE = re.compile(
    rf"""(?: \s | \[{_IMAGE}\]\([^()]*+\) | {_IMAGE} | <img\b[^<>]*+> | <!--.*?--> | image::\S++
           | \[(?!\^)[^\]\n]++\]:\s*+\S++(?:[ ]++["'(][^\n]*+)?(?=\r?\n|\Z) | [-*_]{{3,}}+ )*+""",
    re.VERBOSE | re.DOTALL,
)

Span = tuple[int, int]


class Piece(NamedTuple):
    start: int
    stop: int
    headings: tuple[str, ...] = ()
    """Of the section that it is in, outermost first."""


class _Block(NamedTuple):
    """A paragraph, list item, table row, code block or heading."""

    start: int
    stop: int
    level: int = 0
    heading: str = ""
    is_code: bool = False


def cut_into_pieces(text: str) -> list[Piece]:
    """Returns at least one piece. A short text with at most one heading is a single piece."""
    blocks = list(_blocks(text))
    if _size(text) <= WHOLE_BYTES and sum(bool(block.level) for block in blocks) <= 1:
        return [Piece(0, len(text), tuple(block.heading for block in blocks[:1] if block.level))]
    prose = [block for block in blocks if block.level or not _NOT_PROSE.fullmatch(text, block.start, block.stop)]
    return [
        Piece(start, stop, headings)
        for headings, section in _sections(prose or blocks)
        for start, stop in _packed(text, [unit for block in section for unit in _units(text, block)])
    ] or [Piece(0, 0)]


def _blocks(text: str) -> Iterator[_Block]:
    lines = _LINE.finditer(text)
    paragraph: list[re.Match[str]] = []
    asciidoc = False
    for line in lines:
        written = line[0].rstrip()
        fence = _FENCE.match(written) or (asciidoc and _ASCIIDOC_FENCE.match(written))
        heading = len(written) <= LONGEST_HEADING and _HEADING.fullmatch(written)
        comment = written.lstrip().startswith("<!--") and (written.endswith("-->") or "-->" not in written)
        if not fence and len(paragraph) == 1 and _UNDERLINE.fullmatch(written) and _can_be_heading(paragraph[0][0]):
            above = paragraph.pop()
            yield _Block(above.start(), line.end(), 1 if "=" in written else 2, above[0].strip())
            continue
        if paragraph and (fence or heading or comment or not written or _ITEM.match(written)):
            yield _Block(paragraph[0].start(), paragraph[-1].end())
            paragraph = []
        if fence:
            closing = (other for other in lines if _closes(fence[1], other[0].strip()))
            yield _Block(line.start(), next((other.end() for other in closing), len(text)), is_code=True)
        elif comment:
            yield _Block(
                line.start(), next((other.end() for other in chain([line], lines) if "-->" in other[0]), len(text))
            )
        elif heading:
            asciidoc |= heading[1].startswith("=")
            yield _Block(*line.span(), len(heading[1]), re.sub(r"\s[#=]+$", "", heading[2]).strip())
        elif written:
            paragraph.append(line)
    if paragraph:
        yield _Block(paragraph[0].start(), paragraph[-1].end())


def _can_be_heading(line: str) -> bool:
    return len(line) <= LONGEST_HEADING and not _ITEM.match(line) and any(map(str.isalnum, line))


def _closes(fence: str, line: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _sections(blocks: list[_Block]) -> Iterator[tuple[tuple[str, ...], list[_Block]]]:
    """Yields each section's headings and body. A heading with nothing at all under it is its own body."""
    path: list[_Block] = []
    body: list[_Block] = []
    for block in [*blocks, _Block(0, 0, level=1)]:
        if not block.level:
            body.append(block)
            continue
        if body or (path and block.level <= path[-1].level):
            yield tuple(outer.heading for outer in path), body or path[-1:]
        path, body = [*(outer for outer in path if outer.level < block.level), block], []


def _units(text: str, block: _Block) -> Iterator[Span]:
    """Yields the spans that no piece may end inside."""
    written = text[block.start : block.stop]
    ends = [] if block.is_code else [block.start + found.end() for found in _SENTENCE_END.finditer(written)]
    for start, stop in zip([block.start, *ends], [*ends, block.stop], strict=True):
        if _size(text[start:stop]) > WHOLE_BYTES:
            yield from _parts(text, start, stop)
        elif start < stop:
            yield start, stop


def _parts(text: str, start: int, stop: int) -> Iterator[Span]:
    """Cuts an overlong sentence or code block, at the largest kind of break that each piece's second half has."""
    while (
        limit := start + len(text[start : start + PIECE_BYTES].encode()[:PIECE_BYTES].decode(errors="ignore"))
    ) < stop:
        breaks = (
            [found.end() for found in kind.finditer(text, (start + limit) // 2, limit)] for kind in _SMALLER_BREAKS
        )
        end = next((found[-1] for found in breaks if found), limit)
        yield start, end
        start = end
    yield start, stop


def _packed(text: str, units: list[Span]) -> Iterator[Span]:
    """Packs neighbouring units into pieces. A piece repeats a short last sentence of the one before."""
    held: list[Span] = []
    for start, stop in units:
        if held and not _fits(text, held[0][0], stop):
            yield from _trimmed(text, held[0][0], held[-1][1])
            last = held[-1]
            overlaps = len(held) > 1 and _size(text[slice(*last)]) <= OVERLAP_BYTES and _fits(text, last[0], stop)
            held = [last] if overlaps else []
        held.append((start, stop))
    if held:
        yield from _trimmed(text, held[0][0], held[-1][1])


def _trimmed(text: str, start: int, stop: int) -> Iterator[Span]:
    if length := len(text[start:stop].rstrip()):
        yield start, start + length


def _fits(text: str, start: int, stop: int) -> bool:
    return stop - start <= PIECE_BYTES and _size(text[start:stop]) <= PIECE_BYTES


def _size(text: str) -> int:
    return len(text.encode())
