"""A diagnosis in plain words, for the page and for REST."""

from dataclasses import dataclass

from memories.index.matching import matched_spans
from memories.types import HALF_LIFE_DAYS
from ranking.formulas.registry import MODELS, arithmetic
from ranking.score import PAGES_KEPT, Candidate, Origin, Scored
from ranking.tuning.diagnosis import Cause, Diagnosis, Reason
from ranking.tuning.retrievals import PAGE

WORDS_NAMED = 6

_MATCH_BETTER = "Replace or archive the outdated notes that match better, or save the answer in the question’s words."
_LABEL_AND_ADVICE = {
    Cause.ABOUT_RIGHT: ("Answered first", "Leave it."),
    Cause.TOO_LOW: ("Strength too low", "Raise the strength."),
    Cause.TOO_HIGH: ("Strength too high", "Lower the strength, or give the answer a type that never fades."),
    Cause.NEEDS_ANSWER: ("Needs a new answer", "Mark a new answer, or remove the question."),
    Cause.NOT_MATCHED: ("Does not match", "Save the answer in the words that people ask with."),
    Cause.BEYOND_THREE_PAGES: ("Too far down to compete", _MATCH_BETTER),
    Cause.BELOW_PAGE: ("Not among the best matches", _MATCH_BETTER),
    Cause.OUTMATCHED: ("Others match better", _MATCH_BETTER),
    Cause.NEVER_FADES: ("Never fades", "If what is above the answer is outdated, replace it or change its type."),
    Cause.LISTS_PERIOD: ("Lists a period", "Name a subject in the question, or remove it."),
    Cause.IMPORTANCE: ("Held down by importance", "Raise the answer’s importance, or give it a weightier type."),
    Cause.OTHER_MODEL: (
        "Ranked down by the model",
        "Compare the models, or replace what is outdated above the answer.",
    ),
}


@dataclass(frozen=True, slots=True)
class Wording:
    label: str
    explanation: str
    advice: str

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "Wording":
        label, advice = _LABEL_AND_ADVICE[diagnosis.reason.cause]
        return cls(label, " ".join(filter(None, [*_sentences(diagnosis), _reading(diagnosis)])), advice)


def _sentences(diagnosis: Diagnosis) -> list[str]:
    reason, answer, best = diagnosis.reason, diagnosis.scored, diagnosis.best
    if reason.cause is Cause.ABOUT_RIGHT:
        return ["The answer comes first."]
    if diagnosis.reach:
        return [
            f"No strength would help, since the answer never competes: it {diagnosis.reach}, and only the best "
            f"{PAGES_KEPT * PAGE} of each are scored.",
            _missing_words(diagnosis) if diagnosis.reach.standing.shares_words else "",
        ]
    if reason.cause is Cause.LISTS_PERIOD:
        return ["The question names only a period, so its memories are listed by importance and date at any strength."]
    if reason.cause is Cause.OTHER_MODEL and answer and reason.rival:
        return _under_formula(diagnosis.model, answer, reason.rival)
    if answer is None or best is None:
        return ["Its answer has been archived, so the sweep leaves it out."]
    if reason.cause not in (Cause.TOO_LOW, Cause.TOO_HIGH):
        return ["No strength would help.", _obstacle(diagnosis, reason, answer), _answer_has_faded(reason, answer)]
    if diagnosis.remaining is None:
        return [_why_strength_matters(reason, answer), f"At {best.strength:g} the answer comes first."]
    return [
        _why_strength_matters(reason, answer),
        f"At {best.strength:g} the answer rises to number {best.place}, and no strength takes it higher.",
        _obstacle(diagnosis, diagnosis.remaining, answer),
        _answer_has_faded(diagnosis.remaining, answer),
    ]


def _reading(diagnosis: Diagnosis) -> str:
    """Says what search read into the question, since that changes what matches."""
    understood, answer = diagnosis.understood, diagnosis.answer
    if not (phrases := understood.in_words()):
        return ""
    sentences = [f"Search understood: {'; '.join(phrases)}."]
    if answer and diagnosis.rank != 1:
        too_early = understood.since and answer.saved_at < understood.since
        if too_early or (understood.until and answer.saved_at >= understood.until):
            sentences.append("The answer was saved outside that period, so memories inside it match better.")
        rival = diagnosis.reason.rival
        if understood.latest and rival and rival.candidate.hit.saved_at > answer.saved_at:
            sentences.append("The memory above the answer is newer, so it counts as the latest.")
    return " ".join(sentences)


def _under_formula(model: str, answer: Scored, first: Scored) -> list[str]:
    answers, firsts = (f"{arithmetic(model, dict(each.parts))} = {each.final_score:.2f}" for each in (answer, first))
    is_demoted = answer.candidate.weak and not first.candidate.weak
    return [
        f"Search is using the {MODELS[model].title} model, which has no strength.",
        f"The answer scores {answers}, and the first result {firsts}.",
        "The answer is a weak match, and this model puts those last." if is_demoted else "",
    ]


def _answer_has_faded(reason: Reason, answer: Scored) -> str:
    """Says so if the answer is past its half-life: it has then faded almost as much as older notes."""
    if reason.cause not in (Cause.BELOW_PAGE, Cause.OUTMATCHED, Cause.IMPORTANCE) or answer.freshness > 0.5:
        return ""
    return f"The answer is {answer.age_days:,} days old, so it has faded too; saving it again would make it fresh."


def _why_strength_matters(reason: Reason, answer: Scored) -> str:
    assert reason.rival
    rival = reason.rival
    if reason.cause is Cause.TOO_LOW:
        which = "An older memory" if rival.age_days > answer.age_days else "A memory of a type that fades faster"
        return f"{which} is above the answer, because it has lost only {abs(rival.fade_part):.2f} to age."
    merit = "matches better" if answer.match > rival.match else "would be ahead"
    which = "a newer memory" if rival.age_days < answer.age_days else "a memory of a type that fades more slowly"
    return (
        f"The answer {merit}, but it has lost {abs(answer.fade_part):.2f} to age, so {which}, which has lost "
        f"{abs(rival.fade_part):.2f}, is above it."
    )


def _obstacle(diagnosis: Diagnosis, reason: Reason, answer: Scored) -> str:
    assert reason.rival and diagnosis.best
    rival, hit = reason.rival, answer.candidate.hit
    other = rival.candidate.hit
    more = f" The same goes for {reason.rivals - 1} more above it." if reason.rivals > 1 else ""
    if reason.cause is Cause.NOT_MATCHED:
        return "The answer is a weak match: it has too little in common with the question, in words and in meaning."
    if reason.cause is Cause.NEVER_FADES:
        if hit.type in HALF_LIFE_DAYS:
            return f"A {other.type} is above the answer, and that type never fades.{more}"
        return f"The answer is a {hit.type} and the memory above it a {other.type}, and neither ever fades.{more}"
    above = [scored.candidate.hit.importance for scored in diagnosis.best.above]
    weightier = sum(importance > hit.importance for importance in above)
    which = "everything" if weightier == len(above) else f"{weightier} of the {len(above)}"
    if reason.cause is Cause.IMPORTANCE:
        return (
            f"The answer’s importance is {hit.importance:g}, lower than that of {which} above it, "
            f"and fading does not close that lead. With {max(above):g}, it could be number {reason.place_without}."
        )
    sentences = [
        _below_page(answer.candidate) if reason.cause is Cause.BELOW_PAGE else _outmatched(answer, rival, more),
        _missing_words(diagnosis),
        f"Its importance is also lower than that of {which} above it." if weightier > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def _below_page(candidate: Candidate) -> str:
    ranks = ((candidate.word_rank, "words"), (candidate.meaning_rank, "meaning"))
    places = " and ".join(f"number {rank} by {half}" for rank, half in ranks if rank)
    where = f" (it is {places})" if places else ""
    how = "only through a link" if candidate.origin is Origin.LINKED else "from below the page"
    return (
        f"The answer is not among the {PAGE} best matches by words or by meaning{where}, so it competes {how}, "
        "where its own match is not counted."
    )


def _outmatched(answer: Scored, rival: Scored, more: str) -> str:
    candidate = answer.candidate
    if rival.match <= answer.match:
        return "The memory above the answer matches as well, and does not fade enough to fall behind it."
    lasting = "" if candidate.hit.type in HALF_LIFE_DAYS else f" As a {candidate.hit.type}, the answer never fades."
    return (
        f"Another memory matches the question better ({rival.match:.2f} against the answer’s {answer.match:.2f}), "
        f"and does not fade enough to fall behind.{more}{lasting}"
    )


def _missing_words(diagnosis: Diagnosis) -> str:
    """Names the question's words that the rival has and the answer lacks."""
    answer, rival, query = diagnosis.answer, (diagnosis.remaining or diagnosis.reason).rival, diagnosis.question.query
    if answer is None or rival is None:
        return ""
    words = dict.fromkeys(query[start:end] for start, end in matched_spans(query, query)[: 5 * WORDS_NAMED])
    missing = [
        f"“{word}”"
        for word in words
        if matched_spans(rival.candidate.hit.text, word) and not matched_spans(answer.text, word)
    ]
    return f"A better match has {', '.join(missing[:WORDS_NAMED])}, which the answer lacks." if missing else ""
