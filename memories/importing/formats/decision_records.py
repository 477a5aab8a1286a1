"""Reads the status of an architecture decision record."""

import re
from typing import Literal

Standing = Literal["accepted", "retired"]

_SECTION = re.compile(r"^(?:#{1,6} +\**status\b[*: #]*|status\n[-=]{3,})\n((?:(?!#).*\n?){1,12})", re.I | re.MULTILINE)
_LINE = re.compile(r"^[ >*_#|-]{0,10}status[*_ ]{0,20}[:|]++(.+)", re.IGNORECASE | re.MULTILINE)
_TOP_CHARACTERS = 1500
_EARLIER_STAGE = re.compile(r"[\W\d_]*+(?:proposed|approved|draft)[\W\d_]*?(?:\n|, )", re.IGNORECASE)
_STRUCK_OUT = re.compile(r"~~[^~\n]*~~")
# The word must stand as a verdict, so that "Rejected requests are retried" is none.
_VERDICT = re.compile(
    r"(?:^|[,;.] *|\b(?:now|later|but|then) )[\W\d_]{0,30}(accepted|super[sc]eded|deprecated|rejected)[*_`]*"
    r"(?! +(?!by\b|on\b|in (?!part)|as\b|at\b|with\b|since\b|see\b)[a-z])(?![a-z])",
    re.IGNORECASE | re.MULTILINE,
)


def standing_of(stated: str, prose: str) -> Standing | None:
    """Judge by the front matter's status, else by a Status section, else by a `Status:` line near the top."""
    if not stated and (found := _SECTION.search(prose) or _LINE.search(prose, 0, _TOP_CHARACTERS)):
        stated = found[1]
    # A link's text is another record's title, which may hold any word.
    said = re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", _STRUCK_OUT.sub("", stated[:2000]))
    # A record's status opens with a verdict. Without one, this is some other list of statuses.
    if not _VERDICT.search(said.strip().partition("\n")[0]) and not _EARLIER_STAGE.match(said):
        return None
    verdicts = {verdict.lower() for verdict in _VERDICT.findall(said)}
    if "accepted" in verdicts:
        # An accepted record may go on to name the options that it rejected.
        return "retired" if verdicts - {"accepted", "rejected"} else "accepted"
    return "retired" if verdicts else None
