"""Classifying a pair of notes as a conflict, an overlap or a duplicate. A finding only raises a review item."""

from dataclasses import dataclass
from typing import TypeVar

from django.utils.functional import cached_property

from memories.core.glossary import knows_changes
from memories.core.sentences import holds, words
from memories.core.terse import likely_language
from memories.index.closeness import likeness
from memories.index.embedding import Embedder
from memories.index.languages import ENGLISH
from memories.models.review import Kind, Reason
from memories.review.change_statements import READ_CHARACTERS, ReportedChange
from memories.review.differences import difference, otherwise_the_same
from memories.review.foreign_differences import (
    difference_in_translation,
    glossed_difference,
    moves_to_another_name,
    say_the_same_otherwise,
    shared_words,
)
from memories.review.notes import AnyReading, EnglishReading, GlossedReading, Note, Reading

# Both are on the scale of `closeness.likeness`, and serve for a share of words too.
SIMILAR = 0.85
RELATED = 0.5
# Notes that share fewer words may be a translation, even if their languages cannot be told apart.
SAME_WORDING = 0.3

Read = TypeVar("Read", bound=Reading)


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    reason: Reason


_CHANGE, _DUPLICATE = Finding(Kind.CONFLICT, Reason.CHANGE), Finding(Kind.DUPLICATE, Reason.SIMILAR)


class Pair:
    """A new note and an existing one, with their cosine by a model. There is no model while a search goes by words."""

    def __init__(self, new: Note, old: Note, cosine: float, model: Embedder | None) -> None:
        self._new, self._old = new, old
        self._languages = _languages(new, old)
        self._is_multilingual = model is not None and model.multilingual
        is_read = self._is_multilingual or set(self._languages) == {ENGLISH}
        self._by_meaning = likeness(model, cosine) if model and is_read else 0.0

    @cached_property
    def likeness(self) -> float:
        """By meaning where the model can read both. For one language other than English, also by shared words."""
        language, other = self._languages
        if language != other or language == ENGLISH:
            return self._by_meaning
        new, old = self._new.glossed(language), self._old.glossed(language)
        return max(self._by_meaning, shared_words(new.statement, old.statement))

    def finding(self) -> Finding | None:
        """Returns the question that the pair raises, if any."""
        new, old = self._new, self._old
        # Not an overlap, which may be merged unasked: an article or an indent can change the meaning.
        if new.loose_digest == old.loose_digest:
            return _DUPLICATE
        if new.sentences <= old.sentences or old.sentences <= new.sentences:
            # Steps in another order are other instructions, and a merge would lose one of them.
            if holds(new.text, old.text) or holds(old.text, new.text):
                return Finding(Kind.OVERLAP, Reason.CONTAINED)
            return Finding(Kind.CONFLICT, Reason.ORDER)
        language, other = self._languages
        if language != other:
            return self._across_languages(language, other)
        if language == ENGLISH:
            return self._in_english(new.in_english, old.in_english)
        return self._in_one_language(new.glossed(language), old.glossed(language))

    def _in_english(self, new: EnglishReading, old: EnglishReading) -> Finding | None:
        if any(_supersedes(change, new, old, self.likeness) for change in new.changes):
            return _CHANGE
        if self._may_be_translation(new, old):
            return self._as_translation(new, old)
        # A short note's cosine can fall a long way for one changed number.
        if self.likeness >= SIMILAR or (
            self.likeness >= RELATED
            and _short_and_alike_in_length(new, old)
            and otherwise_the_same(new.statement, old.statement)
        ):
            reason = difference(new.statement, old.statement)
            return Finding(Kind.CONFLICT, reason) if reason else _DUPLICATE
        return None

    def _in_one_language(self, new: GlossedReading, old: GlossedReading) -> Finding | None:
        if self._may_be_translation(new, old):
            return self._as_translation(new, old)
        alike = self.likeness >= SIMILAR or say_the_same_otherwise(new.statement, old.statement)
        reason = glossed_difference(new.apart_from(old), old.apart_from(new)) if alike else None
        related = max(self.likeness, RELATED * moves_to_another_name(new.statement, old.statement))
        # "Does not work" and "no longer works" agree.
        differ = reason or new.statement.bag != old.statement.bag
        if differ and any(_supersedes(change, new, old, related) for change in new.changes):
            return _CHANGE
        if reason:
            return Finding(Kind.CONFLICT, reason)
        return _DUPLICATE if self.likeness >= SIMILAR else None

    def _across_languages(self, language: str, other: str) -> Finding | None:
        new, old = self._new.read_in(language), self._old.read_in(other)
        if self.likeness >= SIMILAR:
            return self._as_translation(new, old)
        # Only a name is the same in both. One that reports a change too, or denies something, may be a translation.
        named = [change for change in new.changes if change.is_name]
        if not named or not (other == ENGLISH or knows_changes(other)) or old.changes or old.statement.negated:
            return None
        stating = self._old.read_in(language)
        superseded = any(_supersedes(change, new, stating, self.likeness) for change in named)
        return _CHANGE if superseded and _names(new.text) - set(words(old.text)) else None

    def _may_be_translation(self, new: AnyReading, old: AnyReading) -> bool:
        same_meaning = self._is_multilingual and self._by_meaning >= SIMILAR
        return same_meaning and shared_words(new.statement, old.statement) < SAME_WORDING

    @staticmethod
    def _as_translation(new: AnyReading, old: AnyReading) -> Finding | None:
        """A translation has its own ways with numbers and negations, so most differences prove nothing either way."""
        one, other = new.statement, old.statement
        if max(len(new.text), len(old.text)) <= READ_CHARACTERS and (reason := difference_in_translation(one, other)):
            return Finding(Kind.CONFLICT, reason)
        agree = set(one.numbers) == set(other.numbers) and bool(one.negated) == bool(other.negated)
        return _DUPLICATE if agree else None


def _languages(new: Note, old: Note) -> tuple[str, str]:
    """A short note may not show its language, or may pass for a related one. Then the two are read together."""
    one, other = new.language, old.language
    if ENGLISH in (one, other) or (one and one == other):
        return one or ENGLISH, other or ENGLISH
    openings = [note.text[:READ_CHARACTERS] for note in (new, old)]
    here, there = (set(words(opening)) for opening in openings)
    if one and other and len(here & there) < SAME_WORDING * len(here | there):
        return one, other
    together = likely_language("\n".join(openings)) or one or other or ENGLISH
    return together, together


def _names(text: str) -> set[str]:
    return set(words(" ".join(word for word in text.split()[1:] if word[0].isupper())))


def _short_and_alike_in_length(new: Reading, old: Reading) -> bool:
    return max(len(new.text), len(old.text)) <= 2 * min(len(new.text), len(old.text), 150)


def _supersedes(change: ReportedChange, new: Read, old: Read, alike: float) -> bool:
    """Whether the old note states the value that the new one says has changed."""
    value = set(change.old_value)
    if not value:
        # As in "now lives in Oslo". The other note must be near in meaning, and open on the same subject.
        single = alike >= RELATED and all(note.is_brief and len(note.claims) == 1 for note in (new, old))
        return single and new.takes_up(old)
    if new.is_brief and old.is_brief and any(word[0].isalpha() for word in value):
        stated = change.is_stated_in(old.topic)
    elif new.is_brief and change.is_name and alike >= RELATED:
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
