"""A short stretch of Markdown as blocks of plain words, for previews and quotations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from markdown_it import MarkdownIt
from markdown_it.token import Token

# An excerpt can start inside a nested list, whose indentation would otherwise read as code.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6} |```|~~~|> |[-*] |\|.*\|$)|<!--|\]\(|\*\*\w[^*\n]*\*\*|`[^`\n]+`", re.MULTILINE)
_BARE_ADDRESS = re.compile(r"\w+://\S+")


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    LINKS = auto()
    CODE = auto()


_LINES = {Kind.HEADING: "{}: ", Kind.ITEM: "• {}\n"}


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str
    depth: int = 0
    """Greater inside a list than for the line that introduces it."""


def is_markdown(text: str) -> bool:
    """Whether the text has markup that plain writing would not have by accident, as `2*3*4` and `__init__` do."""
    return bool(_MARKUP.search(text))


def without_markup(text: str, heading: str = "") -> str:
    """Returns the words of the text, a block to a line, less an opening heading that only repeats `heading`."""
    if not is_markdown(text):
        return text
    found = blocks(text)
    if len(found) > 1 and found[0] == Block(Kind.HEADING, heading):
        del found[0]
    return "".join(_LINES.get(block.kind, "{}\n").format(block.text) for block in found).rstrip(": \n")


def blocks(text: str) -> list[Block]:
    """Returns the text's blocks in order, without comments, images and link definitions."""
    if not is_markdown(text):
        parts = [" ".join(part.split()) for part in text.split("\n\n")]
        return [Block(Kind.LINKS if _BARE_ADDRESS.fullmatch(part) else Kind.PARAGRAPH, part) for part in parts if part]
    return [block for block in _blocks(_PARSER.parse(_COMMENT.sub("", text))) if block.text]


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    columns: list[str] = []
    cells: list[str] = []
    for place, token in enumerate(tokens):
        if token.type == "fence":
            yield Block(Kind.CODE, token.content.strip("\n"), token.level)
        elif token.type == "thead_close":
            columns, cells = cells, []
        elif token.type == "tr_close" and tokens[place - 1].type == "td_close":
            named = (
                f"{column}: {cell}" if column else cell for column, cell in zip(columns, cells, strict=True) if cell
            )
            yield Block(Kind.ROW, "; ".join(named))
            cells = []
        elif token.type != "inline":
            continue
        elif tokens[place - 1].tag in ("th", "td"):
            cells.append(words_of(token))
        elif token.content.startswith("|"):  # An excerpt that starts below its table's header
            rows = (_PARSER.parseInline(line.strip("| "))[0] for line in token.content.splitlines())
            yield from (Block(Kind.ROW, words_of(row)) for row in rows)
        else:
            yield Block(_kind(tokens, place), words_of(token), token.level - 1)


def _kind(tokens: list[Token], place: int) -> Kind:
    if tokens[place - 1].type == "heading_open":
        return Kind.HEADING
    if not any(map(str.isalnum, _BARE_ADDRESS.sub("", _outside_links(tokens[place])))):
        return Kind.LINKS
    return Kind.ITEM if tokens[place - 2].type == "list_item_open" else Kind.PARAGRAPH


def _outside_links(inline: Token) -> str:
    outside, depth = [], 0
    for child in inline.children or []:
        depth += {"link_open": 1, "link_close": -1}.get(child.type, 0)
        if not depth and child.type != "image":
            outside.append(child.content)
    return "".join(outside)


def words_of(inline: Token) -> str:
    """Returns the text of a paragraph, heading or cell, on one line."""
    shown = {"softbreak": " ", "hardbreak": " ", "image": "", "html_inline": ""}
    return " ".join("".join(shown.get(child.type, child.content) for child in inline.children or []).split())
