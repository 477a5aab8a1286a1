"""Markdown as HTML that is safe to show: no raw HTML, nothing loaded from elsewhere, and only web and mail links."""

import re
import time
from collections.abc import Sequence
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from korium.web.marking import marked
from memories.core.prose import words_of
from orgs.http.direction import has_right_to_left

CPU_SECONDS = 1.0
# A reference link repeats its address at each use, so a long one could multiply the page's size.
LONGEST_ADDRESS = 1000
# A passage further than this below its heading would be off the screen, so the page opens at the passage.
LINES_IN_VIEW = 15

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


class TooComplex(Exception):
    """The text takes too long to format, or nests so deeply that the parser would drop a part of it."""


def render_markdown(text: str, *, document: bool, title: str, query: str, found_line: int | None) -> SafeString:
    """Returns the HTML, with the query's words marked and `id="found"` at the section that holds `found_line`.

    In a `document`, lines are joined into paragraphs and comments are hidden. A typed note keeps both.
    """
    parser = _DOCUMENT if document else _TYPED
    env: dict[str, Any] = {"query": query, "deadline": time.thread_time() + CPU_SECONDS, "link_ends": []}
    tokens = parser.parse(text, env)
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        raise TooComplex
    _arrange_headings(tokens, title)
    if has_right_to_left(text):
        _let_blocks_choose_direction(tokens)
    if found_line is not None:
        _insert_anchor(tokens, found_line)
    return mark_safe(parser.renderer.render(tokens, parser.options, env))


def _arrange_headings(tokens: list[Token], title: str) -> None:
    """Drops a first heading that the page already shows as its title, and puts the others one level under it."""
    headings = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
    for place in headings:
        opening, inline, closing = tokens[place : place + 3]
        opening.attrSet("id", f"section-{slugify(words_of(inline), allow_unicode=True)}")
        opening.tag = closing.tag = f"h{min(6, int(opening.tag[1]) + 1)}"
    if headings and title in (words_of(tokens[headings[0] + 1]), tokens[headings[0] + 1].content):
        del tokens[headings[0] : headings[0] + 3]


def _let_blocks_choose_direction(tokens: list[Token]) -> None:
    """A browser skips what has its own `dir` when it looks for a block's first letter, so inner paragraphs get none."""
    for token in tokens:
        if token.nesting == 1 and (token.tag == "li" or (not token.level and token.tag not in {"ul", "ol"})):
            token.attrSet("dir", "auto")
        for code in (child for child in token.children or () if child.type == "code_inline"):
            code.attrSet("dir", "auto")


def _insert_anchor(tokens: list[Token], line: int) -> None:
    starts = {place: token.map[0] for place, token in enumerate(tokens) if token.map and not token.level}
    above = [place for place, start in starts.items() if start <= line] or [0]
    sections = [
        place
        for place in above
        if place in starts and tokens[place].type == "heading_open" and line - starts[place] <= LINES_IN_VIEW
    ]
    tokens.insert((sections or above)[-1], Token("found", "", 0))


class _Renderer(RendererHTML):
    """Each method renders the token of its name."""

    def found(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<span id="found"></span>'

    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        _check_time(env)
        return marked(tokens[idx].content, env["query"])

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<code{self.renderAttrs(tokens[idx])}>{self.text(tokens, idx, options, env)}</code>"

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<pre>{self.code_inline(tokens, idx, options, env)}</pre>"

    fence = code_block

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        written = tokens[idx].content
        return "<br>" if _LINE_BREAK_TAG.fullmatch(written) else escape(_COMMENT.sub("", written).strip())

    def html_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        written = _COMMENT.sub("", tokens[idx].content).strip()
        return format_html('<p class="prose" dir="auto">{}</p>', marked(written, env["query"])) if written else ""

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        label = escape(f"[Image: {tokens[idx].content}]" if tokens[idx].content else "[Image]")
        # A badge is an image inside a link, and links cannot nest.
        opening = "" if env["link_ends"] else _opening_tag(str(tokens[idx].attrs["src"]))
        return f"{opening}{label}</a>" if opening else label

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        opening = _opening_tag(str(tokens[idx].attrs["href"]))
        env["link_ends"].append("</a>" if opening else "")
        return opening

    def link_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(env["link_ends"].pop())

    def table_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        attributes = self.renderAttrs(tokens[idx])
        return f'<div class="table-wrap" tabindex="0" role="region" aria-label="Table"{attributes}><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>"


def _opening_tag(address: str) -> str:
    """Returns the <a> tag for an address, or "" where it must stay text. A relative path leads nowhere here."""
    if len(address) > LONGEST_ADDRESS:
        return ""
    if address.startswith("#"):
        return format_html('<a href="#section-{}">', address[1:].lower())
    return format_html('<a href="{}" rel="noreferrer nofollow">', address) if _WEB_ADDRESS.match(address) else ""


def _check_time(env: EnvType) -> None:
    if time.thread_time() > env["deadline"]:
        raise TooComplex


def _deadline_rule(state: StateBlock | StateInline, *_: object) -> bool:
    """A parser rule that matches nothing. It runs before every block and every inline token."""
    _check_time(state.env)
    return False


def _parser(*, html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": html}, renderer_cls=_Renderer).enable(["table", "strikethrough"])
    parser.block.ruler.before("table", "deadline", _deadline_rule)
    parser.inline.ruler.before("text", "deadline", _deadline_rule)
    return parser


_DOCUMENT = _parser(html=True)
# Without these rules a line break, the indentation after it, a backslash and `&amp;` stay as they were typed.
_TYPED = _parser(html=False).disable(["newline", "escape", "entity", "lheading", "reference"])
