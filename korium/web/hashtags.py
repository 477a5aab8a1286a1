"""The composer's #tags."""

import regex

_TAG = r"\#(?=[\p{N}_/.-]*+\p{L})[\p{L}\p{N}_][\w]*+(?:[/.-]\w++)*+(?:\+\+|\#(?!\w))?"
# Chinese and Japanese put no space before a tag.
_BEFORE_TAG = r"(?<=^|[\s\p{Han}\p{Hiragana}\p{Katakana}。、，！？])"
_PIECE = regex.compile(
    rf"""
      (?P<fence>`{{3,}}+) .*? (?: (?P=fence) | \Z )
    | (?<!`) (?P<ticks>`++) .*? (?<!`) (?P=ticks) (?!`)
    | :// \S++
    | (?<![ \t]) (?P<before>[ \t]*+) {_BEFORE_TAG}
      (?P<tag>{_TAG}) (?: ,?[ \t]*+ (?P<tag>{_TAG}) )*+ (?P<after>[ \t]*+)
    """,
    regex.VERBOSE | regex.DOTALL,
)


def split_tags(written: str) -> tuple[str, list[str]]:
    """The text without its #tags, and the tags in lower case. Code and addresses are left alone."""
    tags: list[str] = []

    def lift(piece: regex.Match[str]) -> str:
        if not piece["tag"]:
            return piece[0]
        tags.extend(tag[1:].lower() for tag in piece.captures("tag"))
        starts_line = piece.start() == 0 or written[piece.start() - 1] == "\n"
        return piece["before"] if starts_line else piece["after"]

    text = _PIECE.sub(lift, written)
    return text.strip() if tags else text, list(dict.fromkeys(tags))
