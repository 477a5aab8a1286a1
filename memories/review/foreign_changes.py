"""Statements that something changed, in a language other than English. They are read through the glossary."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, takewhile

from memories.core.glossary import Role, Token, clauses
from memories.review.change_statements import ReportedChange

LONGEST_VALUE = 4

_MOVED = frozenset({"changed", "increase", "decrease"})
_CUES = _MOVED | {"replaced", "ended"}


def glossed_changes(sentence: Sequence[Token]) -> list[ReportedChange]:
    """Returns the changes that one sentence reports."""
    words = frozenset(claim_words(sentence))
    changes = [
        ReportedChange(
            " ".join(token.written for token in value),
            claim_words(value),
            words,
            is_name=all(token.is_name or token.role is Role.VALUE for token in value),
            in_full=True,
        )
        for clause in clauses(sentence)
        for value in _old_values(clause)
        if value
    ]
    if not changes and _first(sentence, _MOVED | {"now"}) is not None:
        return [ReportedChange("", (), words, is_name=False)]
    return changes


def claim_words(tokens: Iterable[Token]) -> tuple[str, ...]:
    """A weekday or a unit is marked like a number, since it too could be anything's."""
    return tuple(f"#{each.key}" if each.role is Role.VALUE else each.key for each in _significant(tokens))


def _old_values(clause: Sequence[Token]) -> Iterator[list[Token]]:
    if _first(clause, _MOVED) is not None:
        yield from _origins(clause)
    if (place := _first(clause, {"instead"})) is not None:
        yield _next_value(clause[place + 1 :])
    if (place := _first(clause, {"replaced"})) is not None:
        yield _replaced(clause, place)
    if (place := _first(clause, {"ended"})) is not None:
        yield _next_value(clause[place + 1 :]) or _thing(clause)
    if _says_no_longer(clause):
        yield _thing(clause)


def _origins(clause: Sequence[Token]) -> Iterator[list[Token]]:
    """Yields the A of each "from A to B"."""
    for place in (place for place, token in enumerate(clause) if "from" in token.senses):
        following = list(dropwhile(lambda token: "the" in token.senses, clause[place + 1 :]))
        origin = list(takewhile(_is_significant, following[:LONGEST_VALUE]))
        rest = following[len(origin) :]
        # "From" is also "of", as in "moved the meeting of the team to Monday". So A and B must be of one sort.
        target = _next_value(rest) if rest and "to" in rest[0].senses else []
        if origin and target and origin[0].role is target[0].role:
            yield _next_value(origin)


def _replaced(clause: Sequence[Token], verb: int) -> list[Token]:
    """Returns the A of "replaced A by B", "A was replaced by B", "B replaces A" or "B has A replaced"."""
    for senses in ({"by"}, {"to", "from"}):
        if (place := _first(clause, senses)) and (replaced := _thing(clause[:place])):
            return replaced
    return _next_value(clause[verb + 1 :]) or _significant(clause)[-1:]


def _says_no_longer(clause: Sequence[Token]) -> bool:
    place = _first(clause, {"anymore"})
    if place is None or _first(clause, {"not"}) is None:
        return False
    return not any(token.key.isdigit() for token in clause[place + 1 : place + 3])  # "No more than 5"


def _next_value(tokens: Sequence[Token]) -> list[Token]:
    """Returns the first run of significant words, or only its first name if it has one."""
    run = list(takewhile(_is_significant, dropwhile(lambda token: not _is_significant(token), tokens)))[:LONGEST_VALUE]
    return [token for token in run if token.is_name][:1] or run


def _thing(tokens: Sequence[Token]) -> list[Token]:
    """Returns what a clause is about, in any word order: the name at either end, or else both ends."""
    words = _significant(tokens)
    ends = words if len(words) < 2 else [words[0], words[-1]]
    return [token for token in ends if token.is_name][:1] or ends


def _first(tokens: Sequence[Token], senses: Iterable[str]) -> int | None:
    return next((place for place, token in enumerate(tokens) if not token.senses.isdisjoint(senses)), None)


def _significant(tokens: Iterable[Token]) -> list[Token]:
    return list(filter(_is_significant, tokens))


def _is_significant(token: Token) -> bool:
    return token.role is not Role.SMALL and token.senses.isdisjoint(_CUES)
