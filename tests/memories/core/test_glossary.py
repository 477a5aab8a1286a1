import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.core.glossary import GLOSSARY, Role, glossed
from memories.core.terse import likely_language
from memories.index.languages import ENGLISH, LANGUAGES


def values(text, language):
    return [token.key for token in glossed(text, language) if token.role is Role.VALUE]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "ein Vertrag für einen Monat", ["1", "month"]),
        ("de", "zwölf oder zwoelf Kisten zu 1.200 Stück und 2,5 Kilo", ["12", "12", "1200", "2.5"]),
        ("fr", "quatre-vingt-dix jours, le lundi à 09h30", ["90", "day", "monday", "9:30"]),
        ("pl", "25 tys. w środy od dwudziestego pierwszego maja", ["25000", "wednesday", "21", "may"]),
        ("pt", "na segunda-feira, pela segunda vez", ["monday", "2"]),
        ("ru", "по пятницам около двух часов", ["friday", "2", "hour"]),
        ("es", "con Marta en marzo", ["march"]),
        ("ar", "٣ أيام", ["3", "day"]),
    ],
)
def test_numbers_and_times_are_read_however_a_language_writes_them(language, text, expected):
    assert values(text, language) == expected


def test_in_german_a_capital_after_an_article_is_no_name():
    tokens = glossed("Der neue Drucker steht im Flur in Bonn.", "de")
    assert [token.written for token in tokens if token.is_name] == ["Bonn"]


def test_every_language_that_can_be_told_can_be_read():
    assert GLOSSARY.keys() <= LANGUAGES.keys()
    for language in LANGUAGES.keys() - {ENGLISH}:
        assert values("12", language) == ["12"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(["tausend", "9" * 5000, "²", "ein", "Tag", "-", "0", "İ"])).map(" ".join))
def test_any_text_can_be_read(text):
    starts = [token.start for token in glossed(text, "de")]
    assert starts == sorted(set(starts))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Standup montags", "de"),
        ("Deploy robimy we wtorek.", "pl"),
        ("Anna wohnt in Bonn.", "de"),
        ("Run jest in the pipeline", "en"),
        ("Remove die() in mit-license", "en"),
    ],
)
def test_a_terse_note_is_told_by_a_word_that_english_lacks(text, expected):
    assert likely_language(text) == expected
