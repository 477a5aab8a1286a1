import pytest

from ranking.answers.answers import UNKNOWN
from ranking.answers.questions import parts_of
from ranking.models.records import SearchRecord
from tests.support.notes import turns

ANSWER = "/api/v1/orgs/acme/workspaces/platform/answer/"
RETROSPECTIVE = (
    "The retrospective ran long, and half of the team joined late. We talked about hiring for most of it. "
    "The staging database listens on port 5433. Lunch was ordered from the usual place, and nobody complained."
)


@pytest.fixture
def ask(api, cast):
    return lambda query, actor=cast.viewer, **options: api(actor).post(ANSWER, {"query": query, **options})


def test_the_answer_quotes_the_best_sentence_and_cites_its_result(ask, notes):
    source = notes.save(RETROSPECTIVE)
    notes.save("The database team meets on Mondays.")
    reply = ask("Which port does the staging database listen on?").json()
    assert reply["answer"] == "“The staging database listens on port 5433.” [1]"
    assert [(each["memory_id"], each["match"]) for each in reply["sources"]] == [(str(source.id), 1.0)]


def test_a_short_note_is_quoted_whole(ask, notes):
    notes.save("Deploys ran on Fridays. That is over.")
    assert ask("When do deploys run?").json()["answer"] == "“Deploys ran on Fridays. That is over.” [1]"


def test_each_citation_numbers_the_source_that_it_quotes(ask, notes):
    notes.save("Backups are kept for 30 days.")
    notes.save("Backups are kept in Frankfurt.")
    reply = ask("backups kept").json()
    first, second = (source["text"] for source in reply["sources"])
    assert reply["answer"] == f"“{first}” [1] “{second}” [2]"


@pytest.mark.parametrize("texts", [[], ["Simmer the tomato sauce with garlic."]])
def test_with_only_weak_results_it_does_not_know(ask, notes, texts):
    for text in texts:
        notes.save(text)
    reply = ask("Kubernetes ingress timeout").json()
    assert (reply["answer"], reply["sources"]) == (UNKNOWN, [])


def test_an_empty_question_and_an_outsider_are_refused(ask, cast):
    assert ask(" ").json() == {"query": ["Must not be empty."]}
    assert ask("port", cast.outsider).status_code == 404


def test_one_word_in_common_does_not_make_an_answer(ask, notes):
    notes.save("We moved the weekly release to Tuesday morning, to leave three working days for fixes.")
    assert ask("What is our parental leave policy?").json()["answer"] == UNKNOWN


def test_a_written_answer_keeps_only_citations_of_what_was_retrieved(ask, notes, language_model):
    source = notes.save("Backups are kept in Frankfurt.")
    statements = [{"text": "In Frankfurt.", "memories": [9, 1]}, {"text": "Also on the moon.", "memories": [9]}]
    language_model.says({"statements": statements})
    reply = ask("Where are backups kept?").json()
    assert (reply["answer"], reply["quoted"]) == ("In Frankfurt. [1]", False)
    assert [each["memory_id"] for each in reply["sources"]] == [str(source.id)]


def test_when_the_language_model_fails_the_answer_says_so_and_quotes(ask, notes, language_model):
    notes.save("Backups are kept in Frankfurt.")
    language_model.says("not JSON")
    reply = ask("Where are backups kept?").json()
    assert reply["answer"] == "“Backups are kept in Frankfurt.” [1]"
    assert "quoted instead" in reply["notice"]


@pytest.mark.parametrize(
    "question",
    [
        "How long do we keep backups?",
        "Which provider handles our SMS?",
        "Why did checkout go down at Easter?",
        "When did checkout switch to the queue, and who is the CEO?",
        "How many providers handle card payments?",
    ],
)
def test_it_does_not_know_what_only_resembles_a_memory(ask, notes, question):
    notes.save("We keep logs for 90 days.")
    notes.save("Stripe is the provider that handles card payments.")
    notes.save("Checkout went down because the stock check locked a row.")
    assert ask(question).json()["answer"] == UNKNOWN


def test_part_of_a_name_is_not_that_name(ask, notes):
    notes.save("The reports database runs on PostgreSQL version 16.")
    assert ask("Which MySQL version does the reports database run on?").json()["answer"] == UNKNOWN


def test_a_question_in_other_words_is_answered(ask, notes):
    notes.save("We keep logs for 90 days.")
    assert "90 days" in ask("What is the log retention period?").json()["answer"]


def test_of_a_chat_it_quotes_and_cites_the_reply(ask, notes):
    notes.save(turns=turns("Our Docker build fails with code 137. Any idea why?", "The runner is out of memory."))
    reply = ask("Why does the Docker build fail?").json()
    assert reply["answer"] == "“The runner is out of memory.” [1]"
    assert [(each["turn"], each["speaker"]) for each in reply["sources"]] == [(2, "Olaf")]


def test_a_turn_that_tells_something_and_asks_back_is_still_quoted(ask, notes):
    notes.save(turns=turns("I adopted a greyhound. How about you?", "Mostly painting."))
    assert ask("What did Ines adopt?").json()["answer"] == "“I adopted a greyhound.” [1]"


def test_it_quotes_a_sentence_from_any_section_and_never_a_heading_or_links(ask, notes):
    text = (
        "# Backup schedule\n\n- [Backup schedule](https://example.com/a)\n- [Backup runs](https://example.com/b)\n\n"
        f"## Background\n\n{RETROSPECTIVE * 4}\n\n## When backups run\n\n<!-- keep short -->\nAt **02:00** each night."
    )
    notes.save(text, title="Backup schedule")
    reply = ask("When do backups run?").json()
    assert reply["answer"].startswith("“At 02:00 each night.” [1]")
    assert "Backup" not in reply["answer"]
    assert (reply["sources"][0]["title"], reply["sources"][0]["heading"]) == ("Backup schedule", "When backups run")


@pytest.mark.parametrize(
    ("old", "age", "new"),
    [
        ("The weekly release is on Thursday.", 60, "We moved the weekly release to Tuesday, to leave time for fixes."),
        ("The weekly release is at 14:00.", None, "The weekly release is at 16:00."),
    ],
)
def test_of_two_that_disagree_the_newer_leads(ask, notes, old, age, new):
    notes.save(old, age=age)
    notes.save(new)
    assert ask("When is the weekly release?").json()["answer"] == f"“{new}” [1] Earlier: “{old}” [2]"


def test_a_named_period_and_the_filters_choose_the_version(ask, notes):
    notes.save("The weekly release is on Thursday.", saved_at="2024-03-04")
    notes.save("The weekly release is on Tuesday.", saved_at="2025-03-04")
    notes.save("The weekly release is on Friday.", scope="blog")
    thursday, tuesday = (f"“The weekly release is on {day}.” [1]" for day in ("Thursday", "Tuesday"))
    assert ask("When was the weekly release in March 2024?").json()["answer"] == thursday
    assert ask("When is the weekly release?", until="2024-12-31").json()["answer"] == thursday
    assert ask("When is the weekly release?", scope="shop", since="2025-01-01").json()["answer"] == tuesday
    assert ask("What happened in March 2025?").json()["answer"] == tuesday


def test_both_parts_of_a_question_are_answered_under_one_search_id(ask, notes):
    notes.save("Backups are kept in Frankfurt.")
    notes.save("The weekly release is on Tuesday.")
    reply = ask("Where are backups kept, and when is the weekly release?").json()
    assert reply["answer"] == "“Backups are kept in Frankfurt.” [1] “The weekly release is on Tuesday.” [2]"
    assert str(SearchRecord.objects.get().id) == reply["search_id"]
    assert ask("Where are backups kept and who is the CEO?").json()["answer"] == (
        "“Backups are kept in Frankfurt.” [1] I don't know the answer to the second part of the question."
    )


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        ("When is the release and who runs it?", ["When is the release?", "who runs it release?"]),
        ("When and where is the party?", ["When is the party?", "where is the party?"]),
        ("Do we use Redis? And is the cache shared?", ["Do we use Redis?", "is the cache shared?"]),
        ("How do I build and deploy the app?", ["How do I build and deploy the app?"]),
        ("terms and what they mean", ["terms and what they mean"]),
    ],
)
def test_a_query_is_split_only_between_questions(query, parts):
    assert parts_of(query) == parts


@pytest.mark.parametrize("query", ["???", "the", "how many are", "部署在哪天？", "a " * 999])
def test_an_odd_question_gets_a_reply(ask, notes, query):
    notes.save("部署在周二。The end???")
    assert ask(query).status_code == 200
