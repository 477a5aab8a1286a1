"""Classifying a pair of notes as a conflict, an overlap or a duplicate. A finding only raises a review item."""

from dataclasses import dataclass
from functools import cached_property

from memories.core.sentences import holds, sentence_digests, sentences, topic_words
from memories.models.review import Kind, Reason
from memories.review.change_statements import READ_CHARACTERS, ReportedChange, content_words, reported_changes
from memories.review.differences import Statement, difference, otherwise_the_same
from memories.sameness import loose_digest

SIMILAR = 0.85
RELATED = 0.5
BRIEF_WORDS = 11


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    reason: Reason


class Note:
    """A text, analysed lazily as a comparison needs it."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def sentences(self) -> frozenset[str]:
        return frozenset(sentence_digests(self.text))

    @cached_property
    def loose_digest(self) -> str:
        return loose_digest(self.text)

    @cached_property
    def statement(self) -> Statement:
        return Statement(self.text)

    @cached_property
    def changes(self) -> list[ReportedChange]:
        return reported_changes(self.text)

    @cached_property
    def claims(self) -> list[frozenset[str]]:
        """The content words of each sentence."""
        return [frozenset(content_words(sentence)) for sentence in sentences(self.text[:READ_CHARACTERS])]

    @cached_property
    def topic(self) -> frozenset[str]:
        return frozenset().union(*self.claims)

    @cached_property
    def is_brief(self) -> bool:
        return len(self.text) <= 20 * BRIEF_WORDS and sum(map(len, self.claims)) <= BRIEF_WORDS


def compare(new: Note, old: Note, cosine: float) -> Finding | None:
    """Returns the question that the pair raises, if any."""
    # Not an overlap, which may be merged unasked: an article or an indent can change the meaning.
    if new.loose_digest == old.loose_digest:
        return Finding(Kind.DUPLICATE, Reason.SIMILAR)
    if new.sentences <= old.sentences or old.sentences <= new.sentences:
        # Steps in another order are other instructions, and a merge would lose one of them.
        if holds(new.text, old.text) or holds(old.text, new.text):
            return Finding(Kind.OVERLAP, Reason.CONTAINED)
        return Finding(Kind.CONFLICT, Reason.ORDER)
    if any(_supersedes(change, new, old, cosine) for change in new.changes):
        return Finding(Kind.CONFLICT, Reason.CHANGE)
    # A short note's cosine can fall a long way for one changed number.
    if cosine >= SIMILAR or (
        cosine >= RELATED and _short_and_alike_in_length(new, old) and otherwise_the_same(new.statement, old.statement)
    ):
        reason = difference(new.statement, old.statement)
        return Finding(Kind.CONFLICT, reason) if reason else Finding(Kind.DUPLICATE, Reason.SIMILAR)
    return None


def _short_and_alike_in_length(new: Note, old: Note) -> bool:
    return max(len(new.text), len(old.text)) <= 2 * min(len(new.text), len(old.text), 150)


def _supersedes(change: ReportedChange, new: Note, old: Note, cosine: float) -> bool:
    """Whether the old note states the value that the new one says has changed."""
    value = set(change.old_value)
    if not value:
        # As in "now lives in Oslo". The other note must be near in meaning, and open on the same subject.
        single = cosine >= RELATED and all(note.is_brief and len(note.claims) == 1 for note in (new, old))
        return single and not set(topic_words(old.text)[:1]).isdisjoint(topic_words(new.text))
    if new.is_brief and old.is_brief and any(word[0].isalpha() for word in value):
        stated = change.is_stated_in(old.topic)
    elif new.is_brief and change.is_name and cosine >= RELATED:
        stated = any(value <= claim and claim & change.sentence - value for claim in old.claims)
    else:
        # A long note may only mention the value, and a bare number could be anything's. So more has to agree.
        claims, share = ([old.topic], 1 / 3) if old.is_brief else (old.claims, 1 / 2)
        stated = any(value <= claim and _agree(change, claim, share) for claim in claims)
    return stated and not any(value.issuperset(told.old_value) for told in old.changes if told.old_value)


def _agree(change: ReportedChange, claim: frozenset[str], share: float) -> bool:
    """Whether a sentence shares enough words with the reported change to be about the same thing."""
    common = claim & change.sentence
    same_subject = not common.issubset(change.old_value)
    if not change.is_name:
        return same_subject and len(common) >= 2 / 3 * len(claim)
    is_its_point = len(claim) <= 4 and any(word[0].isalpha() for word in change.old_value)
    return len(common) >= share * len(claim) and (same_subject or is_its_point)
