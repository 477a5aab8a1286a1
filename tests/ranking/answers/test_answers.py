import pytest

from ranking.answers.answers import UNKNOWN

ANSWER = "/api/v1/orgs/acme/workspaces/platform/answer/"
RETROSPECTIVE = (
    "The retrospective ran long, and half of the team joined late. We talked about hiring for most of it. "
    "The staging database listens on port 5433. Lunch was ordered from the usual place, and nobody complained."
)


@pytest.fixture
def ask(api, cast):
    return lambda query, actor=cast.viewer: api(actor).post(ANSWER, {"query": query})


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
