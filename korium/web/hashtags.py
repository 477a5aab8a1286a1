"""The #tags at the end of a typed note."""

import regex

# Room for the most tags that a memory may have, at their longest.
_TAIL_CHARACTERS = 6000
_TAG = regex.compile(
    r"""
    (?<= ^ | [\s\p{Han}\p{Hiragana}\p{Katakana}。、，！？] | \#\w+, )  # Chinese and Japanese put no space before a tag.
    \# (?! (?: (?=[a-f]*\d)[\da-f]{6}(?:[\da-f]{2})? | f{3} | f{6} | endif | else ) $ )  # a colour, or C
    (?=[\p{N}_/.-]*+\p{L}) [\p{L}\p{N}_] \w*+ (?:[/.-]\w++)*+ (?: \+\+ | \# )?
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# "Ask in #incidents" needs its last word, and so do "color: #abc" and an address.
_UNFINISHED = regex.compile(
    r"""
    (?: (?<!\S) (?: an? | and | are | as | at | by | channel | for | from | in | into | is | of | on | or | the | to
                  | use | via | was | with ) [ \t]+
      | (?<!\btags?) [:=] [ \t]+
      | :// \S*
    ) \Z
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.REVERSE,
)


def split_tags(written: str) -> tuple[str, list[str]]:
    """Returns the text without the #tags that end it, and those tags in lower case."""
    if written.count("```") % 2:
        return written, []
    head, tail = written[:-_TAIL_CHARACTERS], written[-_TAIL_CHARACTERS:].rstrip()
    tags: list[str] = []
    while (start := tail.rfind("#", 0, -1)) >= 0 and _TAG.fullmatch(tail, start):
        if _UNFINISHED.match(tail, 0, start):
            break
        tags.append(tail[start + 1 :].lower())
        tail = tail[:start].rstrip().removesuffix(",")
    return ((head + tail).rstrip(), list(dict.fromkeys(reversed(tags)))) if tags else (written, [])
