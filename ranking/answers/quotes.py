"""An answer without a language model: the sentences that answer best, quoted."""

from collections.abc import Sequence
from uuid import UUID

from memories.index.embedding import Embedder
from ranking.answers.candidates import LONGEST_QUOTE, Candidate, candidates_in
from ranking.answers.foreign_questions import read_question
from ranking.answers.matching import Match, matches
from ranking.answers.sections import with_other_passages
from ranking.answers.statements import Claim
from ranking.search.schemas import Result

MOST_QUOTES = 3
# The share of the best score that another sentence needs in order to be quoted.
SHARE_OF_BEST = 0.88
SHARE_IN_SAME_MEMORY = 0.68
SHARE_FOR_VERSION = 0.55


def quoted_claims(question: str, results: Sequence[Result], model: Embedder | None) -> list[Claim]:
    """Returns the quotations that answer one question, or none. Of versions of one fact, the newest leads."""
    if not results:
        return []
    passages = with_other_passages(results, question, model) if model else results
    found = matches(read_question(question, results[0].text), candidates_in(passages), model)
    best = next((each for each in found if each.answers), None)
    # If far better matches lack the question's subject, this one holds it only in passing.
    if best is None or best.score < SHARE_OF_BEST * found[0].score:
        return []
    newest, *older = sorted(_versions(best, found), key=lambda each: each.candidate.result.saved_at, reverse=True)
    if not older:
        return [_claim(each, found) for each in _with_support(best, found)]
    earlier = [each for each in older if each is older[0] or each is best]
    return [_claim(newest, found), *(_claim(each, found, "Earlier: ") for each in earlier)]


def _with_support(best: Match, found: Sequence[Match]) -> list[Match]:
    """Returns the best match and those nearly as good. Its own memory often has the rest of the answer."""
    chosen: list[Match] = []
    for each in found:
        one, two = best.candidate.result, each.candidate.result
        adds_to_best = one.memory_id == two.memory_id and (each.own_share > 0 or one.text == two.text)
        enough = (SHARE_IN_SAME_MEMORY if adds_to_best else SHARE_OF_BEST) * best.score
        texts = ((each.candidate.text, other.candidate.text) for other in chosen)
        if each.answers and each.score >= enough and not any(new in old or old in new for new, old in texts):
            chosen.append(each)
    return chosen[:MOST_QUOTES]


def _versions(best: Match, found: Sequence[Match]) -> list[Match]:
    """Returns the best match, and the best match of each other memory that states the same fact differently."""
    by_memory = {best.candidate.result.memory_id: best}
    for each in found:
        if each.score >= SHARE_FOR_VERSION * best.score and _disagree(best, each):
            by_memory.setdefault(each.candidate.result.memory_id, each)
    return list(by_memory.values())


def _disagree(best: Match, other: Match) -> bool:
    one, two = best.candidate.result, other.candidate.result
    if best.candidate.text == other.candidate.text:
        return False
    if two.memory_id in (one.newer, *one.conflicts) or two.newer == one.memory_id:
        return True
    # Nothing on record relates them, but they are notes from different days that fit the question alike.
    notes = best.candidate.from_note and other.candidate.from_note and one.scope == two.scope
    alike = not best.by_meaning and other.lacks <= best.lacks and (not best.lacks or one.type == two.type)
    return notes and alike and one.saved_at.date() != two.saved_at.date()


def _claim(match: Match, found: Sequence[Match], lead_in: str = "") -> Claim:
    text = match.candidate.text
    sources = [each.candidate.result for each in found if each.candidate.text == text]
    return Claim(lead_in + _quotation(text), sources[:MOST_QUOTES])


def opening_claims(results: Sequence[Result]) -> list[Claim]:
    """Returns the first sentence of each of the first results, for a question that has no subject."""
    openings: dict[UUID, Candidate] = {}
    for candidate in candidates_in(results):
        openings.setdefault(candidate.result.memory_id, candidate)
    return [Claim(_quotation(each.text), [each.result]) for each in openings.values()][:MOST_QUOTES]


def _quotation(text: str) -> str:
    return f"“{text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE].rstrip() + '…'}”"
