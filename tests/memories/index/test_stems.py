import pytest

from memories.core.sentences import sentences
from memories.index.stems import content_words, stem_in


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Verträge", "Vertrag"),
        ("de", "Kuehlraum", "Kühlräume"),
        ("fr", "livraisons", "livraison"),
        ("es", "luces", "luz"),
        ("pl", "fakturę", "faktury"),
        ("pl", "rachunek", "rachunku"),
        ("tr", "faturalar", "fatura"),
        ("ru", "ошибок", "ошибка"),
        ("uk", "договорами", "договору"),
        ("ar", "والعقود", "عقود"),
        ("he", "בחשבונות", "חשבון"),
        ("fa", "كليدها", "کلید"),
        ("ru", "deploying", "deployed"),
    ],
)
def test_forms_of_a_word_have_one_stem(language, one, other):
    assert stem_in(one, language) == stem_in(other, language)


def test_content_words_leave_out_the_small_words_of_the_texts_own_language():
    assert content_words("Der Hut war in dem Auto") == ["hut", "auto"]
    assert content_words("The hat was in the war") == ["hat", "war"]
    assert content_words("Le thé est sur la table") == ["the", "tabl"]


@pytest.mark.parametrize(
    "parts",
    [
        ["Wir ziehen am 3. Stock vorbei, z. B. bis 12. Mai.", "Dann ist Ruhe."],
        ["Biuro jest przy ul. Długiej.", "Klucz ma np. Ewa."],
        ["M. Dupont signe.", "Il part."],
        ["Это отчёт, т. е. итог.", "Он готов."],
        ["बैठक कल है।", "कमरा खाली है।"],
        ["أين المفتاح؟", "في المكتب."],
        ["The limit is 5.", "It was 3.", "We chose plan B.", "It costs $2M.", "Fine."],
    ],
)
def test_a_sentence_ends_where_its_language_ends_it(parts):
    assert sentences(" ".join(parts)) == parts
