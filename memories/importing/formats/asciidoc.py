"""Reads AsciiDoc as text, with its headings, code blocks and cross-references rewritten as Markdown's."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memories.importing.formats.documents import Content, decoded
from memories.importing.formats.front_matter import split_front_matter
from memories.importing.sources import Document

_HEADING = re.compile(r"(={1,6}) +(?=\S)")
_ATTRIBUTE = re.compile(r":([\w-]+)!?:(?: +(.*))?")
_REVISION = re.compile(r"v?\d[\w.]*, *([^:]+)(?::.*)?")
_DELIMITER = re.compile(r"-{4,}|\.{4,}|/{4,}|```.*")
# Comments, block attributes, anchors, preprocessor lines, and the borders of tables and examples.
_NOT_SHOWN = re.compile(r"//.*|\[[^ ].*\]|(?:ifn?def|ifeval|endif|include|image|toc)::.*\]|[=*_+]{4,}|\|===+|\+|--")
_ADMONITION = re.compile(r"\[(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_REFERENCE = re.compile(
    r"\b(?:xref|link):([^\s\[\]]{1,300}+)\[([^\[\]]*+)\]|<<([^\s,<>]{1,300}\.adoc)[^,<>]*+,?([^<>]*+)>>"
)


def read_asciidoc(document: Document) -> Content:
    content, notices = decoded(document)
    properties, text, _ = split_front_matter(content)
    attributes: dict[str, str] = {}
    text = "\n".join(_markdown_lines(iter(text.split("\n")), attributes))
    tags = attributes.get("tags") or attributes.get("keywords")
    stated = {name: attributes[name] for name in ("date", "revdate", "status") if name in attributes}
    properties = stated | ({"tags": tags} if tags else {}) | properties
    return Content("asciidoc", re.sub(r"\n{3,}", "\n\n", text).strip(), properties, notices)


def _markdown_lines(lines: Iterator[str], attributes: dict[str, str]) -> Iterator[str]:
    """Yield the text's lines, and fill `attributes` with the document's."""
    in_header = False
    for line in map(str.rstrip, lines):
        in_header = line.startswith("= ") or (in_header and bool(line))
        if _DELIMITER.fullmatch(line):
            yield from _block(lines, "```" if line.startswith("```") else line)
        elif found := _ATTRIBUTE.fullmatch(line):
            attributes.setdefault(found[1], found[2] or "")
        elif in_header and (found := _REVISION.fullmatch(line)):
            attributes.setdefault("revdate", found[1])
        elif found := _HEADING.match(line):
            yield f"{'#' * len(found[1])} {line[found.end() :]}"
        elif found := _ADMONITION.fullmatch(line):
            yield f"{found[1]}:"
        elif not _NOT_SHOWN.fullmatch(line):
            yield _REFERENCE.sub(lambda to: f"[{to[2] or to[4] or to[1] or to[3]}]({to[1] or to[3]})", line)


def _block(lines: Iterator[str], closing: str) -> list[str]:
    inside = list(takewhile(lambda line: line.rstrip() != closing, lines))
    return [] if closing.startswith("/") else ["```", *inside, "```"]
