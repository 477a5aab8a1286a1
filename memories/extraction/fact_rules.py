"""Rules that pick the English sentences which state a decision, preference, correction or lesson."""

import re
from collections.abc import Iterator

from memories.core.sentences import sentences
from memories.types import MemoryType

MIN_FACT_WORDS = 5
MAX_FACT_CHARACTERS = 400

_WE = r"\b(?:we|i|the\ team)(?:'ve|\ have|\ had)?(?:\ \w+ly|\ all|\ also|\ just|\ now)?"
_CUES = {
    MemoryType.CORRECTION: r"""
        ^correction\b | ^(?:no|actually|sorry|oops),.*(?:\bnot|\binstead\ of)\b
        | \b(?:is|are)\ no\ longer\ (?!used|needed|necessary|required|called|relevant|useful)
        | \b(?:was|were|been)\ (?:renamed|moved)\ (?:to|from)\b | \bi\ was\ wrong\b | \b(?:is|are)\ now\ .*,\ not\b
    """,
    MemoryType.DECISION: rf"""
        ^decision\b | {_WE}\ (?:decided|agreed|chose|chosen|opted|settled\ on|standardi[sz]ed\ on)\b
        | \bwe(?:'ll|\ will|'re|\ are)\ (?:use|go(?:ing)?\ with|switch(?:ing)?\ to|stick(?:ing)?\ with|keep|drop)\b
        | \blet's\ (?:go\ with|stick\ with|use|switch\ to)\b | \b(?:from\ now\ on|going\ forward)\b
        | \bthe\ decision\ is\b
    """,
    MemoryType.PREFERENCE: r"""
        ^preference\b | \b(?:i|we)(?:\ \w+ly)?\ prefer\b | \bprefers\b | \b(?:i|we)(?:'d|\ would)\ (?:rather|prefer)\b
        | \b(?:my|our)\ (?:preference|favou?rite)\b.*\b(?:is|are)\b | ^please\ (?:always|never)\b
        | \bi\ (?:hate|dislike|can't\ stand)\b | \bi\ (?:always|never)\ (?:want|use)\b
    """,
    MemoryType.LESSON: r"""
        ^(?:lesson|takeaway)\b | \b(?:i|we)(?:'ve|\ have)?\ (?:learned|learnt|found\ out|discovered)\ that\b
        | \bturn(?:s|ed)\ out\ (?:that|the|to\ be\ caused)\b | \b(?:the\ )?root\ cause\ (?:is|was)\b | \bnext\ time\b.*,
        | \bthe\ (?:fix|problem|lesson|trick|cause)\ (?:is|was)\ (?:that|to)\b | \b(?:is|was)\ caused\ by\b
        | ^(?:always|never)\ (?:run|use|set|call|check|deploy|push|commit|store|log|pin|test|merge|delete|edit|keep)\b
    """,
}
_PATTERNS = {label: re.compile(cues, re.VERBOSE | re.IGNORECASE) for label, cues in _CUES.items()}
# Skipped: doubts, and sentences whose pronouns refer to an earlier one.
_DOUBTFUL = re.compile(r"\b(?:maybe|perhaps|might|not sure|if we|whether|haven't|not yet|i think|i guess)\b", re.I)
_NEEDS_CONTEXT = re.compile(
    r"^(?:(?:and|but|so|well|yeah|yes|ok|okay),? )?(?:it|this|that|these|those|they|he|she)\b"
    r"|\b(?:it|that|them|one)\W*$|\b(?:this|these|those|here|that one|the (?:above|following|same))\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# A line that starts in lower case continues a wrapped sentence.
_NEW_LINE = re.compile(r"\n(?![ \t]*[a-z])")
_BULLET = re.compile(r"^(?:[-*>#]+|\d+[.)])\s+")


def prose_sentences(text: str) -> list[str]:
    """Returns the sentences outside code blocks, without list markers."""
    lines = (_BULLET.sub("", " ".join(line.split())) for line in _NEW_LINE.split(_CODE.sub("\n\n", text)))
    return [sentence for line in lines for sentence in sentences(line)]


def stated_facts(text: str) -> Iterator[tuple[str, MemoryType]]:
    """Yields each sentence that states a fact, with its type."""
    for sentence in prose_sentences(text):
        plain = sentence.replace("’", "'")
        if len(plain.split()) < MIN_FACT_WORDS or len(plain) > MAX_FACT_CHARACTERS or plain.endswith(("?", ":")):
            continue
        label = next((label for label, cues in _PATTERNS.items() if cues.search(plain)), None)
        if label and not _DOUBTFUL.search(plain) and not _NEEDS_CONTEXT.search(plain):
            yield sentence, label
