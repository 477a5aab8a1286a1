"""How the halves combine and what is weak, in other languages and with either model."""

import pytest

from memories.index.closeness import can_read, closeness, cosine_at, likeness
from memories.index.embedding import embedder, load
from memories.index.recipes import MANY_LANGUAGES
from tests.support.embedding_models import use_language

RAISE = "Die Gehälter steigen im April um drei Prozent."
GERMAN = [
    RAISE,
    "Der Aufzug wird am Montag gewartet und ist bis zum Mittag gesperrt.",
    "Wir bekommen im Mai neue Stühle für den großen Raum.",
    "Die Tiefgarage ist nur mit der blauen Karte zu öffnen.",
    "Das Protokoll der Sitzung liegt im gemeinsamen Ordner.",
]
OFF_TOPIC = ["Wie alt wird ein Elefant in der Wildnis?", "Wer hat den Faust geschrieben?", "Vulkanausbruch Island"]


def results(notes, query):
    return [(result.text, result.weak) for result in notes.search(query).results]


@pytest.mark.parametrize("language", ["english", "many"])
def test_off_topic_question_has_only_weak_results_and_a_plain_one_has_its_note(cast, notes, language):
    use_language(cast, language)
    for text in GERMAN:
        notes.save(text)
    for query in OFF_TOPIC:
        assert [weak for _, weak in results(notes, query)] == [True] * len(GERMAN), query
    first, *others = results(notes, "Um wie viel Prozent steigen die Gehälter?")
    assert first == (RAISE, False)
    assert all(weak for _, weak in others)


def test_english_model_finds_no_match_in_a_script_that_it_cannot_read(notes):
    notes.save("Отчёт по продажам готовят каждую пятницу.")
    assert results(notes, "Почему зимой замерзают реки?")[0][1]


def test_many_languages_finds_a_paraphrase_before_a_chance_word(notes, many_languages):
    for text in GERMAN:
        notes.save(text)
    for query in ["Wann bekommen die Angestellten endlich mehr Lohn?", "When do salaries go up?"]:
        assert results(notes, query)[0] == (RAISE, False), query


def test_english_paraphrase_comes_before_a_chance_word(notes):
    answer = "Salaries rise by three percent in April."
    for text in [answer, "The staff kitchen is closed on Monday.", "The garage opens with the blue card."]:
        notes.save(text)
    assert results(notes, "When will staff earn higher wages?")[0][0] == answer


def test_foreign_note_that_holds_the_query_comes_before_english_ones_that_are_merely_nearest(notes):
    wanted = "Nowe serwery Hetzner są już w drugiej szafie i działają bez zarzutu."
    for text in [wanted, "The servers are rented.", "Our hosting is billed monthly.", "The rack is in the cellar."]:
        notes.save(text)
    assert results(notes, "Who is Hetzner?")[0] == (wanted, False)


def test_scales_mean_the_same_for_both_models():
    question, answer, other = "When do salaries go up?", "Pay rises in April.", "The lift is out of order."
    for model in embedder(), load(MANY_LANGUAGES):
        near, far = (closeness(model, float(model.embed_query(question) @ model.embed(t))) for t in (answer, other))
        assert far < 0.5 < 0.9 < near
        assert likeness(model, 1.0) == 1
        assert likeness(model, cosine_at(model, 0.5)) == pytest.approx(0.5)
        assert can_read(model, question, answer)
        assert can_read(model, question, RAISE) == model.multilingual


def test_one_of_two_words_is_a_match_in_a_small_workspace_that_the_model_cannot_read(notes):
    for text in GERMAN:
        notes.save(text)
    assert results(notes, "Wie ist die Tiefgarage zugänglich?")[0] == (GERMAN[3], False)
