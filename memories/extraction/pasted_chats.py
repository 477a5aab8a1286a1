"""Splits a pasted chat into turns."""

import re

from memories.extraction.extraction import Chat
from orgs.inputs import parse

UNKNOWN_SPEAKER = "unknown"

_ROLES = "user|human|you|me|assistant|ai|agent|system|chatgpt|claude|gemini|copilot"
_TIME = r"\d{1,2}[:.]\d\d(?::\d\d)?"
_AM_PM = r"[ ]?[AaPp]\.?[ ]?[Mm]\.?"
_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"
_DAY_AT = r"(?:[A-Z][a-z]{2,8}(?:[ ]\d{1,2}(?:st|nd|rd|th)?)?(?:,[ ]\d{4})?[ ]at[ ])"
_WHEN = rf"(?:(?:{_DAY_AT}|{_DATE},?[ ])?{_TIME}(?:{_AM_PM})?|\d{{1,2}}[ ](?:minute|hour|day|month)s?[ ]ago)"
_NAME = r"[^\W\d][\w.'’()-]{0,30}(?:[ ][\w.'’()-]{1,30}){0,3}"

# Each matches what opens a turn in one application's copied text. They are tried in this order.
_APPLICATIONS = [
    re.compile(pattern, re.MULTILINE | re.VERBOSE)
    for pattern in (
        # WhatsApp: "[12/03/2024, 14:05] Ines: …", or "12/03/2024, 14:05 - Ines: …".
        rf"""^(?: \[ (?:{_DATE},?[ ]{_TIME}(?:{_AM_PM})? | {_TIME}(?:{_AM_PM})?,[ ]{_DATE}) \][ ]
                | {_DATE},?[ ]{_TIME}(?:{_AM_PM})?[ ]-[ ] )
             (?:~[ ]?)? (?P<speaker>[^:\n]{{1,60}}) :[ ]""",
        # ChatGPT: "You said:" on a line of its own.
        rf"^(?:\#{{1,6}}[ ])? (?P<speaker>(?i:{_ROLES})) (?:[ ]said:?|:)? [ ]*$",
        # Slack and Discord: the name and then the time, on one line or two. A bare time opens a follow-up message.
        rf"""^(?P<speaker>{_NAME}) (?:\n?(?:APP|:[\w+-]{{1,40}}:))?
             (?: [ ]{{2,8}} | [ ][—–][ ] | [ ](?=\[|{_TIME}{_AM_PM}) | \n[ ]{{1,8}} | \n(?={_DAY_AT}|{_TIME}{_AM_PM}) )
             \[?{_WHEN}\]? [ ]*$""",
    )
]
_LABEL = re.compile(
    r"^(?:\[[^]\n]{1,30}\] ?)?\**(?P<speaker>[^\W\d][\w .'@-]{0,30}?)(?::\**|\**:)[ \t]+(?=\S)", re.MULTILINE
)
# Words that label a line of prose, a log or a report.
_NOT_A_NAME = re.compile(
    r"""(?:\w*(?:error|exception|warning)|action|actual|answer|background|caused?|cc|command|conclusion|context
    |correction|critical|date|debug|decision|description|detail|edit|example|expected|fail(?:ed|ure)?|fatal|file|fix
    |fyi|goal|hint|impact|important|info|input|issue|lesson|line|link|message|nb|next|note|option|outcome|output|panic
    |path|plan|preference|problem|ps|question|re|reason|reminder|request|response|result|root|solution|source|status
    |stderr|stdout|step|subject|summary|takeaway|task|time|tip|title|todo|trace(?:back)?|update|url|usage|version|warn
    |workaround)s?\b""",
    re.VERBOSE | re.IGNORECASE,
)
_ROLE = re.compile(_ROLES, re.IGNORECASE)
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_BARE_TIME = re.compile(rf"^\[?{_TIME}\]?$\n?", re.MULTILINE)
# Direction marks and special spaces, which the applications put around names and times.
_PLAIN = str.maketrans({"\r": None, "\u200e": None, "\u202a": None, "\u202c": None, "\u202f": " ", "\xa0": " "})


def pasted_chat(text: str) -> Chat:
    """Returns the turns of a WhatsApp, ChatGPT or Slack chat, or of "Name: …" lines. Anything else is one text."""
    plain = text.translate(_PLAIN)
    starts = _turn_starts(plain)
    ends = [start.start() for start in starts[1:]] + [len(plain)]
    said = [(start["speaker"].strip(), plain[start.end() : end]) for start, end in zip(starts, ends, strict=False)]
    if said:
        said.insert(0, (UNKNOWN_SPEAKER, plain[: starts[0].start()]))
    turns = [{"speaker": who, "text": words} for who, raw in said if (words := _BARE_TIME.sub("", raw).strip())]
    return parse(Chat, {"turns": turns} if turns else {"text": text})


def _turn_starts(text: str) -> list[re.Match[str]]:
    # Blanked to the same length, so that positions still hold.
    text = _CODE_BLOCK.sub(lambda code: "`" * len(code[0]), text)
    for opening in _APPLICATIONS:
        starts = [found for found in opening.finditer(text) if not _NOT_A_NAME.fullmatch(found["speaker"])]
        if len(starts) > 1 or (starts and not text[: starts[0].start()].strip()):
            return starts
    starts = _speakers_among([found for found in _LABEL.finditer(text) if _could_be_a_name(found["speaker"])])
    return starts if len(starts) > 1 else []


def _could_be_a_name(label: str) -> bool:
    words = label.split()
    is_phrase = len(words) > 3 or (words[0].istitle() and words[-1].islower())
    return not is_phrase and not any(map(_NOT_A_NAME.match, words))


def _speakers_among(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """Keeps only the roles in a chat with an assistant, and drops lower-case keys if the names have capitals."""
    roles = [label for label in labels if _ROLE.fullmatch(label["speaker"])]
    if len({role["speaker"].lower() for role in roles}) > 1:
        return roles
    if labels and not labels[0]["speaker"].islower():
        return [label for label in labels if not label["speaker"].islower() or _ROLE.fullmatch(label["speaker"])]
    return labels
