"""How often the first result is right for questions about time, the latest and slips, and what they cost.

The questions are derived from the notes by rule. Their wordings, and the prompts that nothing answers, are
model-written.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from statistics import mean
from typing import Any

from benchmarks import harness

# isort: split
import time_machine

from memories.index.english import COMMON_WORDS, stem
from ranking.search.date_mentions import months_later
from ranking.search.schemas import Result

Note = tuple[datetime, str]
Question = tuple[str, Callable[[Result], bool]]

ASKED = 100
LATEST = ["newest {} release", "what version is {} at these days?", "when did we last bump {}", "current {} version"]
MONTH = ["Anything on {} during {:%B %Y}?", "How did {} evolve in {:%b %Y}?", "{} activity, {:%Y-%m}"]
SINCE = ["{} from {:%B %Y} onwards", "what's new with {} since the start of {:%B %Y}"]
LAST_MONTH = ["any {} news in the previous month", "last month's work on {}"]
UNANSWERABLE = [
    *("sounds good, do it", "hmm that did not work", "looks fine to me", "keep going", "wait, stop"),
    *("never mind, leave it as it is", "what do you think?", "summarise this file for me"),
    *("Who is on call for the Berlin office?", "Where is the first aid kit?", "Which CRM does sales use?"),
    *("How much did we pay for the stand at the trade fair?", "How do we train the fraud model?"),
    *("What is the wifi password in the guest room?", "When do the payslips go out?", "What colour is the logo?"),
    *("How do I book a meeting room?", "Which payment provider do we use in Brazil?"),
    *("What is the latest on the office move?", "What did the customer say about pricing last week?"),
]


def subjects(notes: Sequence[Note]) -> dict[str, list[Note]]:
    """Returns the long words that 10 to 100 notes use, each with those notes."""
    users = defaultdict(list)
    for note in notes:
        for word in {word.lower() for word in note[1].split() if word.isalpha() and len(word) >= 8} - COMMON_WORDS:
            users[word].append(note)
    return {word: users[word] for word in sorted(users) if 10 <= len(users[word]) <= 100}


def about(word: str, first: datetime | None = None, months: int = 1200) -> Callable[[Result], bool]:
    def right(result: Result) -> bool:
        in_time = not first or first.date() <= result.saved_at.date() < months_later(first.date(), months)
        return in_time and stem(word) in map(stem, re.findall(r"[a-z]+", result.text.lower()))

    return right


def latest(notes: Sequence[Note]) -> Iterator[Question]:
    updates = [(when, re.search(r"([a-z][\w-]+) to v?\d+\.\d", text[:100].lower())) for when, text in notes]
    counts = Counter(update[1] for _, update in updates if update)
    for name, newest in {update[1]: when for when, update in updates if update}.items():
        for wording in LATEST if counts[name] >= 4 and name not in {"bump", "update", "version", "action"} else ():
            yield wording.format(name), lambda r, n=name, t=newest: r.saved_at >= t and n in r.text.lower()


def questions(notes: Sequence[Note], now: datetime) -> dict[str, list[Question]]:
    chance, kinds = random.Random(0), defaultdict(list, latest=list(latest(notes)))
    last_month = (now.replace(day=1) - timedelta(days=1)).replace(day=1)
    for word, users in subjects(notes).items():
        month, at = chance.choice(users)[0].replace(day=1), chance.randrange(1, len(word) - 1)
        kinds["a month"].append((chance.choice(MONTH).format(word, month), about(word, month, 1)))
        kinds["since a month"].append((chance.choice(SINCE).format(word, month), about(word, month)))
        if any(f"{when:%Y%m}" == f"{last_month:%Y%m}" for when, _ in users):
            kinds["last month"].append((chance.choice(LAST_MONTH).format(word), about(word, last_month, 1)))
        kinds["one letter wrong"].append((f"{word[:at]}q{word[at + 1 :]}", about(word)))
        kinds["half typed"].append((word[:-2], lambda result, start=word[:-2]: start in result.text.lower()))
    return {kind: chance.sample(asked, min(ASKED, len(asked))) for kind, asked in kinds.items() if asked}


def print_costs(search: Callable[[str], Any], queries: Sequence[str]) -> None:
    wordings = {"plain": "{}", "a month": "{} in March 2024", "the latest": "latest {}", "a slip": "{} confgiure"}
    ways = {kind: lambda query, wording=wording: search(wording.format(query)) for kind, wording in wordings.items()}
    (_, plain), *others = harness.interleaved(ways, queries).items()
    for kind, timing in others:
        harness.report(f"time with {kind}, over a plain query", timing.p50 / plain.p50, at_most=1.5)


def main() -> None:
    options = harness.arguments(__doc__).parse_args()
    rows = harness.read_notes(options.notes, options.first)
    search = harness.searcher(harness.loaded(rows))
    notes = sorted((datetime.fromisoformat(row["saved_at"]), row["text"]) for row in rows)
    with time_machine.travel(now := notes[-1][0] + timedelta(days=1)):
        for kind, asked in questions(notes, now).items():
            firsts = [(search(query).results[:1], right) for query, right in asked]
            share = mean(any(right(result) and not result.weak for result in first) for first, right in firsts)
            print(f"{kind}: {share:.2f} of {len(asked)}", flush=True)
        quiet = mean(all(result.weak for result in search(prompt).results) for prompt in UNANSWERABLE)
        print(f"nothing relevant: {quiet:.2f} of {len(UNANSWERABLE)}")
    print_costs(search, harness.sample_queries(rows, 100))


if __name__ == "__main__":
    main()
