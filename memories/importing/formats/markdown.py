"""Reads Markdown, MDX and plain text."""

import re

from memories.importing.formats.documents import Content, decoded
from memories.importing.formats.front_matter import split_front_matter
from memories.importing.formats.prose import FENCED_CODE
from memories.importing.sources import Document

# Outside fenced code: an import or export statement, a comment, or a component's tag on a line of its own.
_MDX_CODE = re.compile(
    rf"(?P<kept>{FENCED_CODE})"
    r"""|^(?:import (?:['"{*]|\w++(?:,| from ['"]))|export (?:const|default|function|let|\{))(?:[^\n]++\n?)*+"""
    r"|\{/\*.*?(?:\*/\}|\Z)"
    r"|^[ \t]*+</?[A-Z](?P<attributes>[^<>]{0,2000}+)>[ \t]*+$",
    re.DOTALL | re.MULTILINE,
)
_SHOWN_ATTRIBUTE = re.compile(r'\b(?:title|label|caption|description|summary)="([^"]*)"')


def read_markdown(document: Document) -> Content:
    content, notices = decoded(document)
    properties, text, notice = split_front_matter(content)
    if document.suffix == ".mdx":
        text = _MDX_CODE.sub(_words_of_mdx, text).strip()
    return Content("markdown", text, properties, [*notices, notice] if notice else notices, has_inline_tags=True)


def read_plain_text(document: Document) -> Content:
    content, notices = decoded(document)
    properties, text, _ = split_front_matter(content)
    return Content("text", text, properties, notices)


def _words_of_mdx(found: re.Match[str]) -> str:
    return found["kept"] or " ".join(_SHOWN_ATTRIBUTE.findall(found["attributes"] or ""))
