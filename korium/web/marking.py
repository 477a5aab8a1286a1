"""Showing where a text holds a query's words."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from memories.index.matching import matched_spans
from ranking.brief import excerpts
from ranking.queries import MAX_QUERY_CHARACTERS

EXCERPT_CHARACTERS = 480
# Finding the words takes about a second a megabyte.
MARKED_CHARACTERS = 120_000


def marked(text: str, query: str) -> SafeString:
    """Returns the text, escaped, with the query's words in <mark>."""
    html, done = [], 0
    for start, end in matched_spans(text[:MARKED_CHARACTERS], query[:MAX_QUERY_CHARACTERS]) if query else []:
        html.append(format_html("{}<mark>{}</mark>", text[done:start], text[start:end]))
        done = end
    return mark_safe("".join(html) + escape(text[done:]))


def excerpt(text: str, query: str) -> str:
    """Returns the stretch of a long text that holds the query's words, with an ellipsis at each cut."""
    shown = excerpts.excerpt(text, query, EXCERPT_CHARACTERS)
    return shown if text.endswith(shown.removeprefix(excerpts.ELLIPSIS)) else shown + excerpts.ELLIPSIS
