"""What is read into a query, on Wednesday 16 September 2026."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranking.queries import Query
from ranking.search.reading import read_query
from ranking.search.understood import Understood

NOW = datetime(2026, 9, 16, 2, tzinfo=UTC)

PERIODS = {
    "9 March 2024": ["on 9 March, 2024", "March 9th 2024", "2024-03-09", "on the 9th of Mar 2024", "2024/03/09"],
    "19 March 2024": ["on 19/3/2024", "on 3/19/2024"],
    "1 to 31 March 2024": ["in March 2024", "mar 2024", "2024-03", "back in March of 2024", "in early March '24"],
    "1 to 31 March 2026": ["in March", "last March", "in March this year", "six months ago"],
    "1 to 31 October 2025": ["October", "last October", "in October last year"],
    "1 April to 30 June 2025": ["in Q2 2025", "2025 Q2", "in the second quarter of 2025"],
    "1 April to 30 June 2026": ["last quarter", "in Q2"],
    "1 January to 30 June 2025": ["in the first half of 2025", "H1 2025"],
    "1 January to 31 December 2025": ["in 2025", "during 2025", "last year", "a year ago"],
    "1 January to 31 December 2026": ["this year", "so far this year", "year to date"],
    "16 September 2026": ["today", "this morning"],
    "15 September 2026": ["yesterday", "last night", "last Tuesday"],
    "14 September 2026": ["the day before yesterday", "2 days ago"],
    "14 to 20 September 2026": ["this week"],
    "7 to 13 September 2026": ["last week", "in the previous week", "a week ago"],
    "31 August to 6 September 2026": ["the week before last", "a couple of weeks ago"],
    "1 to 31 August 2026": ["last month", "in the prior month"],
    "9 to 16 September 2026": ["in the past week", "over the last 7 days", "within the last seven days"],
    "16 June to 16 September 2026": ["in the past 3 months", "in the last few months", "in recent months"],
    "since 1 October 2025": ["since October", "since Oct 2025", "from October 2025 onwards", "after September 2025"],
    "since 1 January 2026": ["since the start of the year", "starting in 2026", "from January until now"],
    "since 14 September 2026": ["since Monday"],
    "until 29 February 2024": ["before March 2024", "until February 2024", "prior to 2024-03-01", "up to Feb 2024"],
    "1 March to 31 May 2024": ["between March and May 2024", "from March 2024 to May", "March - May 2024"],
    "1 November 2023 to 29 February 2024": ["from November to February 2024"],
    "1 January 2023 to 31 December 2024": ["between 2023 and 2024"],
    "3 to 5 March 2024": ["between 3 and 5 March 2024", "from 2024-03-03 to 2024-03-05"],
    "2 to 8 March 2024": ["the week before 9 March 2024"],
}


def read(query, **options):
    return read_query(Query(query=query, **options), NOW)


def in_words(reading):
    return Understood(since=reading.period.named.since, until=reading.period.named.until).period_in_words()


@pytest.mark.parametrize(("wording", "period"), [(each, period) for period, all_ in PERIODS.items() for each in all_])
def test_period_is_read_and_leaves_the_subject(wording, period):
    reading = read(f"outage {wording}")
    assert (in_words(reading), reading.subject, reading.latest) == (period, "outage", False)


@pytest.mark.parametrize(
    "query",
    [
        "we may march on",
        "ask Jan about April",
        "OPS-2024 and 2024.1",
        "upgrade to v2024.03.09",
        "port 2022",
        "listens on 2022",
        "ticket #2019",
        "Amazon Linux 2023",
        "timeout after 2000 ms",
        "a limit of 2000 requests",
        "from 2000 to 3000",
        "docs/2024-03/plan.md",
        "on 2024-02-30",
        "the plan for March 2031",
        "Do we deploy on Friday?",
        "the last day of the month",
        "the current directory",
        "ubuntu-latest and nginx:latest",
        "Now run the tests",
        "from now on use tabs",
        "last name",
        "发票在2024",
        "会議は2024-03-01です",
        "ב2024",
        "nümay",
    ],
)
def test_other_words_and_numbers_are_searched_as_typed(query):
    reading = read(query)
    assert (reading.subject, reading.period, reading.latest) == (query, None, False)


@pytest.mark.parametrize(
    "query",
    [
        "latest Redis version",
        "most recent word on Redis",
        "our current Redis host",
        "Which Redis do we run now?",
        "Is Redis still slow?",
        "Redis these days",
        "the last time Redis failed",
        "When did we last restart Redis?",
        "last Redis upgrade",
    ],
)
def test_cue_for_the_latest_is_read(query):
    reading = read(query)
    assert reading.latest
    assert "Redis" in reading.subject
    assert len(reading.subject) < len(query)


@pytest.mark.parametrize("query", ["What changed last week?", "news since March", "catch me up on yesterday", "Q2"])
def test_query_of_a_period_and_framing_words_has_no_subject(query):
    assert read(query).subject == ""


def test_framing_word_is_the_subject_when_nothing_else_is():
    assert read("What happened to memory last week?").minor_terms == frozenset()
    assert "memory" in read("What happened to memory last week?").subject
    assert read("What did the team polish for billing last week?").minor_terms == {"team", "polish"}


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("people changes this year", "people"),
        ("What happened to history last week?", "What to history?"),
        ("development in March", "development"),
        ("developments in March", ""),
        ("notable changes this year", ""),
        ("summarize changes since March", ""),
        ("progress summary last week", ""),
    ],
)
def test_framing_noun_is_the_subject_where_it_is_what_changed(query, subject):
    assert read(query).subject == subject


def test_period_is_read_in_the_askers_zone():
    reading = read("outage yesterday", timezone="America/New_York")
    assert in_words(reading) == "14 September 2026"
    assert reading.period.named.since == datetime(2026, 9, 14, 4, tzinfo=UTC)


def test_literal_reads_nothing():
    reading = read("latest outage last week", literal=True)
    assert (reading.subject, reading.period, reading.latest) == ("latest outage last week", None, False)


WORDS = "since from to and between before the last past this 0 3 31 9999 1900 2024 29 feb may q4 h2 week years ago x"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7))
def test_any_words_give_no_period_or_one_that_runs_forward(words):
    period = read(" ".join(words)).period
    assert period is None or all(not (s.since and s.until) or s.since < s.until for s in period.preferred)
