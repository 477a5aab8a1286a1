"""Users' right-to-left text on a left-to-right page."""

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def has_right_to_left(text: str) -> bool:
    return _RIGHT_TO_LEFT.search(text) is not None


def isolated(name: object) -> str:
    """Keeps a name from reordering the words and numbers around it, as <bdi> does, and also where no tag may stand."""
    text = str(name)
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" if has_right_to_left(text) else text


def quotation_isolated(sentence: str) -> str:
    """Isolates what an English sentence quotes."""
    return regex.sub(r"(?s)(?<=“).*(?=”)", lambda quoted: isolated(quoted[0]), sentence, count=1)
