"""Finds the title, tags and links in Markdown text, outside its code and comments.

Regular expressions do this and not a parser, as a sync reads every file, changed or not.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import regex

from memories.importing.links import Link

FENCED_CODE = r"^[ \t>*-]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)|\Z)"
WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]{1,300}+)(?:\|([^\[\]\n]{0,300}+))?\]\]")

_HIDDEN = re.compile(rf"{FENCED_CODE}|(?P<code>`[^`\n]*+`)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_INLINE_CODE = re.compile(r"`[^`\n]*+`")
_TOP_HEADING = re.compile(r"^ {0,3}#[ \t]++(\S.*)|^(\S.*+)\n\n?={3,}+[ \t]*+$", re.MULTILINE)
_HEADING_MARKUP = re.compile(
    r"!\[[^\[\]]*\]\([^()]*\)|\]\([^()]*\)|\[\[(?:[^\[\]|]*\|)?|\]\]|\[(?=[^\[\]]*\]\()|\*\*|`"
)
_HEADING_EXTRAS = re.compile(r"</?(?:a|img|span|br|sup|small|b|i|em|strong|code)\b[^<>]*>|\{[#:][^{}]*\}| #+\s*$")
_PATH_LINK = re.compile(
    r"\]\(<([^<>\n]{1,500}+)>|\]\(((?:[^\s()]|\([^\s()]{0,100}+\)){1,500}+)|^ {0,3}\[(?!\^)[^\[\]\n]++\]: *+(\S++)",
    re.MULTILINE,
)
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_TAG = regex.compile(r"(?<!\S)(?<!\]: )#(?:\[\[([^\[\]\n]{1,100}+)\]\]|(\w[\w/-]*+)(?!\]))")
# Issue numbers, colours and C's directives.
_NO_TAG = re.compile(r"[\d/_-]+|\d+(?:st|nd|rd|th)|(?=.*\d|(.)\1\1)[0-9a-f]{3,8}|include|define|ifn?def|endif|pragma")


def without_blocks(text: str) -> str:
    """Remove fenced code and HTML comments."""
    return _HIDDEN.sub(lambda found: found["code"] or "", text)


def top_heading(prose: str) -> str:
    """Return the words of the first top-level heading, or ""."""
    found = _TOP_HEADING.search(prose)
    heading = (found[1] or found[2])[:1000] if found else ""
    return re.sub(r"\\(\W|_)", r"\1", _HEADING_MARKUP.sub("", _HEADING_EXTRAS.sub("", heading))).strip()


def inline_tags(prose: str) -> list[str]:
    found = (match[1] or match[2].rstrip("/-") for match in _TAG.finditer(_INLINE_CODE.sub("`", prose)))
    return [tag for tag in dict.fromkeys(map(str.lower, found)) if len(tag) <= 100 and not _NO_TAG.fullmatch(tag)]


def links_in(prose: str) -> Iterator[Link]:
    prose = _INLINE_CODE.sub("`", prose)
    yield from wiki_links(prose)
    for found in _PATH_LINK.finditer(prose):
        # Joplin links to a note as :/ and its id, which is its file's name.
        target = re.split("[#?]", found[1] or found[2] or found[3])[0].removeprefix(":/")
        if target and not _ELSEWHERE.match(target):
            yield Link(False, unquote(target))


def wiki_links(text: str) -> Iterator[Link]:
    for found in WIKI_LINK.finditer(text):
        target, after_bar = (part.split("#")[0].strip(" \\") for part in found.groups(""))
        if target:
            yield Link(True, target, after_bar)
