"""A note's text as its page shows it."""

from contextlib import suppress
from dataclasses import dataclass

from django.utils.html import format_html
from django.utils.safestring import SafeString

from korium.web.marking import marked
from korium.web.memory.markdown import TooComplex, render_markdown
from memories.core.prose import is_markdown
from memories.models import Memory

# Formatting and marking take seconds a megabyte, so only this much around the found passage gets them.
WINDOW_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class NoteText:
    before: str
    """Plain text, like `after`. Both are empty unless the note is longer than the window."""
    html: SafeString
    after: str
    formatted: bool = False
    document: bool = False


def note_text(memory: Memory, *, query: str = "", passage: str = "", plain: bool = False) -> NoteText:
    """`passage` is the opening of the piece that a search found. Its section gets `id="found"`."""
    text = memory.text
    found = text.find(passage) if passage else -1
    start, stop = _window(text, max(found, 0))
    before, shown, after = text[:start], text[start:stop], text[stop:]
    if not plain and is_markdown(shown):
        line = text.count("\n", start, found) if found >= 0 else None
        document = _is_document(memory)
        with suppress(TooComplex):
            html = render_markdown(shown, document=document, title=memory.title, query=query, found_line=line)
            return NoteText(before, html, after, formatted=True, document=document)
    if found < 0:
        return NoteText(before, marked(shown, query), after)
    halves = marked(text[start:found], query), marked(text[found:stop], query)
    return NoteText(before, format_html('{}<span id="found"></span>{}', *halves), after)


def _is_document(memory: Memory) -> bool:
    """Whether it was written as a page, where a line break inside a paragraph means nothing."""
    return bool(memory.title) and ("\n#" in memory.text or memory.text.startswith("#"))


def _window(text: str, found: int) -> tuple[int, int]:
    start = max(0, min(found - WINDOW_CHARACTERS // 4, len(text) - WINDOW_CHARACTERS))
    stop = start + WINDOW_CHARACTERS
    return (
        _boundary(text, start, min(found, start + WINDOW_CHARACTERS // 5)) if start else 0,
        _boundary(text, stop, stop + WINDOW_CHARACTERS // 5) if stop < len(text) else len(text),
    )


def _boundary(text: str, start: int, stop: int) -> int:
    """Returns where the first section in the range begins, or failing that the first paragraph or line."""
    places = (text.find(separator, start, stop) for separator in ("\n\n#", "\n\n", "\n"))
    return next((place + 1 for place in places if place >= 0), start)
