"""Reading a pasted chat."""

import re

from memories.extraction.extraction import Chat
from orgs.inputs import parse

_SPEAKER = re.compile(r"^(?:\[[^]\n]{1,30}\] ?)?\**([^\W\d][\w .'@-]{0,30}?)(?::\**|\**:)[ \t]+(?=\S)", re.MULTILINE)
# These open a line of a task's outcome, and are what the rules look for.
_HEADINGS = {"decision", "preference", "correction", "lesson", "takeaway", "note", "result", "summary", "todo"}


def pasted_chat(text: str) -> Chat:
    """Lines that start "Name: " are turns, if at least two do. Anything else is one text."""
    starts = [found for found in _SPEAKER.finditer(text) if _is_speaker(found[1])]
    if len(starts) < 2:
        return parse(Chat, {"text": text})
    ends = [found.start() for found in starts[1:]] + [len(text)]
    turns = [
        {"speaker": found[1], "text": text[found.end() : end].strip()} for found, end in zip(starts, ends, strict=True)
    ]
    if opening := text[: starts[0].start()].strip():
        turns.insert(0, {"speaker": "unknown", "text": opening})
    return parse(Chat, {"turns": turns})


def _is_speaker(label: str) -> bool:
    return len(label.split()) <= 3 and label.lower() not in _HEADINGS
