import pytest

from ranking.answers.answers import UNKNOWN, answer
from ranking.answers.foreign_questions import split_question
from ranking.queries import Query
from tests.support.embedding_models import use_language
from tests.support.notes import turns

MINUTES = (
    "Die Besprechung dauerte länger als geplant, und die Hälfte des Teams kam zu spät. Wir sprachen über neue Stellen. "
    "Der Onlineshop war offline, weil ein Zertifikat abgelaufen war. Das Mittagessen kam wie immer vom Italiener."
)
SALARIES, LEASE = "Die Gehälter werden am Monatsende überwiesen.", "Der Mietvertrag in Kassel endet im Juni."
BACKUPS, BICYCLES = "Les sauvegardes sont conservées trente jours.", "Rowery można zostawiać w garażu podziemnym."


@pytest.fixture
def ask(cast):
    return lambda question: answer(cast.viewer, cast.inner, Query(query=question)).text


@pytest.fixture
def team_notes(notes):
    for age, text in enumerate([MINUTES, SALARIES, LEASE, BACKUPS, BICYCLES]):
        notes.save(text, age=age * 2)


@pytest.mark.parametrize("language", ["english", "many"])
def test_under_either_model_it_quotes_what_answers_and_nothing_else(ask, cast, team_notes, language):
    use_language(cast, language)
    expected = {
        "Warum war der Onlineshop offline?": "“Der Onlineshop war offline, weil ein Zertifikat abgelaufen war.” [1]",
        "Combien de temps conserve-t-on une sauvegarde ?": f"“{BACKUPS}” [1]",
        "Gdzie mogę zostawić rower?": f"“{BICYCLES}” [1]",
        "Wann endet der Mietvertrag, und wer leitet den Vertrieb?": (
            f"“{LEASE}” [1] I don't know the answer to the second part of the question."
        ),
        "Wie backe ich einen Apfelkuchen?": UNKNOWN,
        "Qui a peint la Joconde ?": UNKNOWN,
        "Jaka jest najdłuższa rzeka na świecie?": UNKNOWN,
        "Wann endet der Mietvertrag in Bremen?": UNKNOWN,
        "Ile rowerów można zostawiać w garażu?": UNKNOWN,
    }
    assert {question: ask(question) for question in expected} == expected


def test_the_model_for_many_languages_answers_where_no_word_is_shared(ask, team_notes, many_languages):
    expected = {
        "Wann bekomme ich meinen Lohn?": f"“{SALARIES}” [1]",
        "How long are backups kept?": f"“{BACKUPS}” [1]",
        "When are salaries paid?": f"“{SALARIES}” [1]",
        "How long are MySQL backups kept?": UNKNOWN,
        "Who painted the Mona Lisa?": UNKNOWN,
    }
    assert {question: ask(question) for question in expected} == expected


def test_of_two_that_disagree_in_another_language_the_newer_leads(ask, notes):
    old, new = "Das Teamtreffen ist am Dienstag.", "Das Teamtreffen ist am Freitag."
    notes.save(old)
    notes.save(new)
    assert ask("Wann ist das Teamtreffen?") == f"“{new}” [1] Earlier: “{old}” [2]"


def test_a_turn_that_tells_something_and_asks_back_is_quoted_in_another_language_too(ask, notes):
    notes.save(turns=turns("Ich habe einen Windhund adoptiert. Und du?", "Ich male viel."))
    assert ask("Wer hat einen Windhund adoptiert?").startswith("“Ich habe einen Windhund adoptiert.” [1]")


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        ("Wann ist das Fest und was kostet es?", ["Wann ist das Fest?", "was kostet es Fest?"]),
        ("Où est la clé ? Qui gère la paie ?", ["Où est la clé?", "Qui gère la paie?"]),
        ("Jak zbudować i wdrożyć aplikację?", ["Jak zbudować i wdrożyć aplikację?"]),
    ],
)
def test_a_query_in_another_language_is_split_only_between_questions(query, parts):
    assert split_question(query) == parts
