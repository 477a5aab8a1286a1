"""How two statements differ when they are not both English, and so a cosine may say little or nothing of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, product, takewhile
from operator import eq

from memories.core.cldr import MONTHS, WEEKDAYS
from memories.core.glossary import Role, Token, clauses, negating_prefixes
from memories.index.folding import fold
from memories.models.review import Reason
from memories.review.differences import Statement, are_opposites, unit_of

# One statement may add words to another, while the two share this much.
SHARE_IF_EXTENDED = 0.6
LONGEST_EXCHANGED = 4
# A stem depends on the word's length, so one with a prefix is compared by this many letters.
LETTERS_COMPARED = 5


class GlossedStatement:
    """A text taken apart into its values, its negations and the rest."""

    def __init__(self, tokens: Sequence[Token], language: str) -> None:
        self._prefixes = negating_prefixes(language)
        self.numbers: list[str] = []
        self.content: list[Token] = []
        for before, token in pairwise([Token("", "", Role.SMALL), *tokens]):
            if before.key[-1:].isdigit() and (unit := unit_of(token.written)) and token.role is Role.CONTENT:
                self.numbers.append(unit)
            elif token.role is Role.VALUE:
                self.numbers.append(token.key)
            elif token.role is Role.CONTENT:
                self.content.append(token)
        self.bag = Counter(token.key for token in self.content)
        self.senses = Counter(sense for token in tokens for sense in token.senses)
        # Without articles and "of", which change with their noun.
        self.frame = [token for token in tokens if "to" in token.senses or token.senses.isdisjoint({"the", "from"})]
        # Many languages negate twice, as in "ne … pas" and "nigdy nie", so a clause counts once.
        self.negated = [
            {token.key for token in clause if token.role is not Role.SMALL}
            for clause in clauses(tokens)
            if any("not" in token.senses for token in clause)
        ]

    def words_not_in(self, other: "GlossedStatement") -> list[Token]:
        return [token for token in self.content if token.key not in other.bag]

    def opposes(self, other: "GlossedStatement") -> bool:
        """Whether it has the opposite of one of the other's words, or that word with a negating prefix."""
        if are_opposites(self.senses.keys() - other.senses, other.senses.keys() - self.senses):
            return True
        here, there = self.words_not_in(other), set(map(_letters, other.words_not_in(self)))
        return any(_letters(token, prefix) in there for token, prefix in product(here, self._prefixes))


AnyStatement = Statement | GlossedStatement


def _letters(token: Token, prefix: str = "") -> str | None:
    """Returns the first letters after the prefix, or None if the word does not have it."""
    word = fold(token.written).casefold()
    return word[len(prefix) :][:LETTERS_COMPARED] if word.startswith(prefix) else None


def shared_words(one: AnyStatement, other: AnyStatement) -> float:
    """The share of their words that both have, apart from small words and values."""
    return 2 * (one.bag & other.bag).total() / max(1, one.bag.total() + other.bag.total())


def glossed_difference(one: GlossedStatement, other: GlossedStatement) -> Reason | None:
    """Returns how two statements about the same thing contradict each other, if they do."""
    if _has_other_value(one, other) or _has_other_value(other, one):
        return Reason.NUMBER
    if (_denials(one, other) != _denials(other, one)) != _opposed(one, other):
        return Reason.NEGATION
    if _exchanged(one.frame, other.frame):
        return Reason.ORDER
    return Reason.NAME if _names_another(one, other) else None


def say_the_same_otherwise(one: GlossedStatement, other: GlossedStatement) -> bool:
    """Whether their words alone show that they are about the same thing."""
    here, there = (one.bag - other.bag).total(), (other.bag - one.bag).total()
    if not (here and there):
        return shared_words(one, other) >= SHARE_IF_EXTENDED
    return (here == there == 1 < one.bag.total() and _opposed(one, other)) or _names_another(one, other)


def moves_to_another_name(new: GlossedStatement, old: GlossedStatement) -> bool:
    """As "Piotr moved to Poznań" does after "Piotr lives in Łódź", with which it shares only its subject."""
    named = (any(token.is_name for token in one.words_not_in(other)) for one, other in ((new, old), (old, new)))
    return "changed" in new.senses and all(named)


def difference_in_translation(one: AnyStatement, other: AnyStatement) -> Reason | None:
    """Finds only what no translator would change: one weekday, month or whole number for another."""
    here, there = Counter(one.numbers) - Counter(other.numbers), Counter(other.numbers) - Counter(one.numbers)
    if here.total() != 1 or there.total() != 1 or {"half", "quarter"} & {*one.numbers}:  # "Halb drei" is 2:30.
        return None
    pair = {*here, *there}
    if all(value.isdecimal() and len(value) < 20 for value in pair):
        low, high = sorted(map(int, pair))
        # The same hour on another clock, or the same amount with a word for its zeros.
        differ = high - low != 12 and not (high >= 1000 * low and str(high).rstrip("0") == str(low).rstrip("0"))
    else:
        differ = pair <= set(WEEKDAYS) or pair <= set(MONTHS)
    return Reason.NUMBER if differ else None


def _has_other_value(one: GlossedStatement, other: GlossedStatement) -> bool:
    """A value that only one of them gives is a detail, unless the other may say "one" with its article."""
    here, there = Counter(one.numbers) - Counter(other.numbers), Counter(other.numbers) - Counter(one.numbers)
    return bool(here) and (bool(there) or (other.senses["1"] > one.senses["1"] and any(map(str.isdigit, here))))


def _denials(one: GlossedStatement, other: GlossedStatement) -> int:
    """Counts the negated clauses, except those about something that the other does not mention."""
    mentioned = {*other.bag, *other.numbers}
    return sum(not clause or not clause.isdisjoint(mentioned) for clause in one.negated)


def _opposed(one: GlossedStatement, other: GlossedStatement) -> bool:
    return one.opposes(other) or other.opposes(one)


def _exchanged(one: Sequence[Token], other: Sequence[Token]) -> bool:
    """Whether two things have changed places while all else stays. Any other order may be only a matter of style."""
    here, there = [token.key for token in one], [token.key for token in other]
    if here == there or Counter(here) != Counter(there):
        return False
    start, end = _alike_for(here, there), len(here) - _alike_for(reversed(here), reversed(there))
    return any(
        there[start:end] == [*here[end - last : end], *between, *here[start : start + first]]
        and Role.SMALL not in (one[start].role, one[end - last].role)
        for first, last in product(range(1, LONGEST_EXCHANGED + 1), repeat=2)
        if first + last < end - start and (between := here[start + first : end - last]) != ["and"]
    )


def _alike_for(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _names_another(one: GlossedStatement, other: GlossedStatement) -> bool:
    """Whether they say a different name of the same subject, and are otherwise equal."""
    return Counter(one.numbers) == Counter(other.numbers) and _tells_a_name(one, other) and _tells_a_name(other, one)


def _tells_a_name(one: GlossedStatement, other: GlossedStatement) -> bool:
    """A name tells something at the end, or after "we use". In "the server in Bonn is full" it picks the subject."""
    own, shared = one.words_not_in(other), (one.bag & other.bag).total()
    if not (shared and own and all(token.is_name for token in own)):
        return False
    words = [token for token in one.frame if "pause" not in token.senses]
    if own[0] is one.content[0]:
        return "filler" in words[max(0, words.index(own[0]) - 1)].senses
    # One verb may follow, as in "Daten werden in Bonn gespeichert".
    ending = words[-2:] if len(words) > 4 else words[-1:]
    return own[-1] in ending and (shared > 1 or words[0] is one.content[0])
