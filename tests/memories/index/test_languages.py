import pytest

from memories.index.languages import language_of, small_words


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Where is the key?"),
        ("en", "Talk to Иван about the invoice."),
        ("de", "Wer hat den Schlüssel?"),
        ("de", "Die Miete beträgt 900 Euro."),
        ("fr", "L'équipe se retrouve mardi."),
        ("es", "¿Dónde está la llave?"),
        ("pl", "Kiedy jest spotkanie?"),
        ("pl", "Faktury wysyłamy pierwszego dnia miesiąca."),
        ("tr", "Toplantı salı günü yapılacak."),
        ("vi", "Chìa khóa ở đâu?"),
        ("ru", "Деплой через GitHub Actions"),
        ("uk", "Де лежить ключ від офісу?"),
        ("ar", "أين مفتاح المكتب؟"),
        ("fa", "کلید دفتر کجاست؟"),
        ("ja", "会議は火曜日です。"),
        ("zh", "我们用Redis做缓存"),
    ],
)
def test_one_sentence_tells_its_language(language, text):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "umowa",
        "Ask José Müller about Zürich",
        "Make one test take less time",
        "y, m, d = parse_date(la_value)",
        "Dan van der Berg moved to Los Angeles",
        "café résumé",
        "Set α to 0.3",
    ],
)
def test_names_code_and_loanwords_are_not_foreign(text):
    assert language_of(text) in ("en", None)


def test_small_words_are_folded():
    assert {"fur", "dass"} <= small_words("de")
    assert "the" in small_words(None)
