"""A word in another form or spelling, through the real index. The cases in spellings.json are model-written."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.core.drafts import Draft
from memories.index.lookup import Intent, Lookup
from memories.index.matching import index_terms, matched_spans, terms_held
from memories.index.terms import LONGEST_TERM, PSEUDO, VALUED, query_terms, text_length, text_terms
from memories.models import IndexState, PostingBlock
from memories.save import save_memory


@pytest.fixture
def save(cast):
    def save(*texts, **fields):
        for text in texts:
            save_memory(cast.member, cast.top, Draft(text=text, **fields))

    return save


@pytest.fixture
def look_up(cast):
    return lambda query: Lookup([cast.top.id], query, intent=Intent(guess=True))


@pytest.fixture
def by_words(look_up):
    return lambda query: [hit.text for hit in look_up(query).halves(10).by_words]


def test_a_word_finds_its_other_forms_before_look_alikes_in_a_workspace_of_many_languages(save, by_words):
    cases = json.loads(Path(__file__).with_name("spellings.json").read_text(encoding="utf-8"))
    save(*(text for case in cases for text in (case["text"], *case["near"])))
    assert [case["query"] for case in cases if by_words(case["query"])[:1] != [case["text"]]] == []


def test_a_typed_accent_is_preferred_and_a_query_without_it_finds_both(save, by_words):
    accented, plain = "Wir zählen den Bestand immer am letzten Tag des Jahres.", "Wir zahlen bar."
    save(accented, plain)
    assert by_words("zählen") == [accented, plain]
    assert set(by_words("zahlen")) == {accented, plain}


def test_the_forms_of_a_word_count_as_one_word(save, look_up):
    save("Der Vertrag ist unterschrieben.", "Die Verträge liegen im Schrank.", "Der Mietvertrag endet im Mai.", "Pause")
    lookup = look_up("Wo ist der Vertrag?")
    assert lookup.statistics.holders == {"vertrag": 3}
    assert [hit.held for hit in lookup.halves(10).by_words] == pytest.approx([lookup.statistics.worth["vertrag"]] * 3)


def test_one_note_may_mix_languages(save, by_words):
    mixed = (
        "The auditors asked for all of the papers that we signed in the spring, and they will be here on Monday. "
        "Wszystkie faktury są już w segregatorze. Die Verträge liegen noch bei der Bank."
    )
    save(mixed, "Der Drucker ist wieder da.")
    assert by_words("faktura") == by_words("Vertrags") == by_words("auditor") == [mixed]


def test_a_title_and_a_short_turn_are_read_in_the_language_around_them(cast, save, by_words):
    save("Sie liegen alle im Schrank bei der Tür.", title="Rechnungen")
    turns = [
        {"speaker": "A", "text": "Czy wszystko jest już gotowe?"},
        {"speaker": "B", "text": "Brak faktur."},
    ]
    save_memory(cast.member, cast.top, Draft(turns=turns))
    assert by_words("Rechnung") == ["Sie liegen alle im Schrank bei der Tür."]
    assert by_words("Gdzie są faktury?")[0] == "Brak faktur."


def test_an_index_without_forms_still_finds_the_words_as_written(cast, save, by_words):
    texts = ["Die Verträge liegen im Schrank.", "کلید انبار پیش نگهبان است.", "Новый договор подписан."]
    save(*texts)
    PostingBlock.objects.exclude(term__in=[*text_terms(" ".join(texts))]).delete()
    IndexState.objects.update(foreign_count=0)
    assert [by_words(query) for query in ("Wo sind die Verträge?", "کلید", "новый")] == [[text] for text in texts]


def test_slips_are_mended_in_other_alphabets_and_real_forms_are_left_alone(save, look_up):
    save("Квартальный отчёт отправил бухгалтер.", "החשבונית נשלחה ללקוח אתמול.", "Der Rechnungsprüfer kommt im Mai.")
    save("Die Stromrechnung ist bezahlt.", "Die Bestellung ist unterwegs.")
    assert look_up("бугхалтер").guesses == {"бугхалтер": "бухгалтер"}
    assert look_up("החשגונית").guesses == {"החשגונית": "החשבונית"}
    assert look_up("Rechnung").guesses == {}
    assert look_up("Wann ist die Bestallund fertig?").guesses == {}


def test_a_small_word_is_neither_a_slip_nor_a_guess(save, look_up):
    save("Es gibt viele Gäste, und mit vielen ist der Saal voll.", "Wir haben Fragen, welchen Weg wir gehen.")
    assert look_up("Wie viele Ziele hat der Saal?").guesses == {}
    assert look_up("Wir haben einen Weg, aber welche").guesses == {}


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("Wann wird die Miete bezahlt?", "Miete bezahlt"),
        ("Wofür sind die neuen Waren?", "neuen Waren"),
        ("Qu'est-ce que l'équipe a comme but ?", "équipe but"),
        ("Combien coûte-t-il ?", "coûte"),
        ("Ankara'da hangi depo var?", "Ankara depo"),
        ("Cửa của kho ở đâu?", "cửa kho"),
        ("Где лежит the ключ?", "лежит ключ"),
        ("Did the man die in a car in the war?", "man die car war"),
        ("Kde má být nový byt?", "nový byt"),
        ("pour hat", "pour hat"),
        ("thé vert", "the vert"),
    ],
)
def test_a_query_loses_only_the_small_words_of_its_own_language(query, words):
    assert query_terms(query).keys() == text_terms(words).keys()


def test_small_words_add_nothing_to_a_texts_length():
    assert text_length("Der Schlüssel ist bei dem Nachbarn.") == 2


def test_plain_english_gains_no_terms():
    text = "We moved the configuration to 10.20.30.40 on 2024-03-15, with version 1.22.333."
    assert index_terms(text) == text_terms(text)


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("faktura", "Wszystkie faktury są w szafie.", ["faktury"]),
        ("Versicherung", "Die Hausversicherung ist teurer als die Sicherung.", ["Hausversicherung"]),
        ("Kellertür", "Die Tür zum Keller ist zu.", ["Tür", "Keller"]),
        ("Mueller", "Ask Müller first.", ["Müller"]),
        ("2025550147", "Call (202) 555-0147 now.", ["(202) 555-0147"]),
        ("202 555 0147", "Call 2025550147 now.", ["2025550147"]),
        ("SLA", "The S.L.A. is signed.", ["S.L.A"]),
        ("🇸🇪", "From 🇪🇸 to 🇸🇪.", ["🇸🇪"]),
        ("ration", "The configuration is ready.", []),
    ],
)
def test_what_matches_in_another_form_is_marked(query, text, marks):
    assert [text[start:end] for start, end in matched_spans(text, query)] == marks
    assert bool(terms_held(query, text)) == bool(marks)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text() | st.lists(st.sampled_from([*"aüßİ1٣ .-+('\u200c\u0301בال🇸👩\u200d", " der ", " und "])).map("".join))
def test_any_text_gives_short_terms_and_no_pseudo_term(text):
    assert all(0 < len(term) <= LONGEST_TERM and term[0] not in (PSEUDO, VALUED) for term in index_terms(text))
    assert terms_held(text, text) <= query_terms(text).keys()
