"""Showing where a text holds a query's words."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from memories.index.terms import matched_spans
from ranking.queries import MAX_QUERY_CHARACTERS

EXCERPT_CHARACTERS = 480
LEAD_IN = 80


def marked(text: str, query: str) -> SafeString:
    """Returns the text, escaped, with the query's words in <mark>."""
    html, done = [], 0
    for start, end in matched_spans(text, query[:MAX_QUERY_CHARACTERS]) if query else []:
        html.append(format_html("{}<mark>{}</mark>", text[done:start], text[start:end]))
        done = end
    return mark_safe("".join(html) + escape(text[done:]))


def excerpt(text: str, query: str) -> str:
    """Returns the stretch of a long text that holds the most different words of the query."""
    if len(text) <= EXCERPT_CHARACTERS:
        return text
    spans = matched_spans(text, query)

    def words_from(start: int) -> int:
        return len(
            {text[first:last].lower() for first, last in spans if start <= first and last <= start + EXCERPT_CHARACTERS}
        )

    start = max([0, *(max(0, first - LEAD_IN) for first, _ in spans)], key=words_from)
    end = start + EXCERPT_CHARACTERS
    if start:
        start = text.find(" ", start, start + LEAD_IN) + 1 or start
    return f"{'… ' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
