import pytest

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.index.embedding import embedder, load
from memories.index.recipes import MANY_LANGUAGES
from memories.review import duplicate_scan, reconciliation
from memories.review.findings import Pair
from memories.review.neighbours import neighbours
from memories.review.notes import Note
from memories.review.tasks import DUPLICATE_SCAN
from tests.support.embedding_models import use_language
from tests.support.jobs import finish_jobs
from tests.support.notes import add_memories


def findings(old, new):
    """Returns the finding under the English model, and under the one for many languages."""
    models = embedder(), load(MANY_LANGUAGES)
    return [Pair(Note(new), Note(old), float(each.embed(old) @ each.embed(new)), each).finding() for each in models]


def reasons(old, new):
    return [finding and finding.reason for finding in findings(old, new)]


@pytest.mark.parametrize(
    ("expected", "old", "new"),
    [
        ("number", "Wir deployen dienstags.", "Wir deployen donnerstags."),
        ("number", "Ein Pull Request braucht eine Freigabe.", "Ein Pull Request braucht zwei Freigaben."),
        ("number", "Der Bericht ist am 15. Mai fällig.", "Der Bericht ist am 15. Juni fällig."),
        ("number", "Les journaux sont conservés un mois.", "Les journaux sont conservés un an."),
        ("number", "Le cache est limité à 512 MB.", "Le cache est limité à 512 GB."),
        ("number", "Spotkanie zaczyna się o dziewiątej.", "Spotkanie zaczyna się o dziesiątej."),
        ("number", "Логи хранятся двадцать один день.", "Логи хранятся двадцать два дня."),
        ("number", "发布安排在星期一。", "发布安排在星期三。"),
        ("negation", "Force-Pushes auf main sind erlaubt.", "Force-Pushes auf main sind nicht erlaubt."),
        ("negation", "Il faut redémarrer le serveur.", "Il ne faut pas redémarrer le serveur."),
        ("negation", "Wolno wdrażać w piątki.", "Nie wolno wdrażać w piątki."),
        ("negation", "Το γραφείο ανοίγει το καλοκαίρι.", "Το γραφείο δεν ανοίγει το καλοκαίρι."),
        ("negation", "Das Tracing ist in der Produktion aktiviert.", "Das Tracing ist in der Produktion deaktiviert."),
        ("negation", "Ten parser jest bezpieczny dla wątków.", "Ten parser jest niebezpieczny dla wątków."),
        ("order", "Mit Tabs einrücken, nicht mit Leerzeichen.", "Mit Leerzeichen einrücken, nicht mit Tabs."),
        ("order", "Le service de paie appelle le service client.", "Le service client appelle le service de paie."),
        ("name", "Die Daten werden in Frankfurt gespeichert.", "Die Daten werden in Dublin gespeichert."),
        ("name", "Wir verwenden PostgreSQL als Datenbank.", "Wir verwenden MySQL als Datenbank."),
        ("name", "Kierownikiem projektu jest Marek.", "Kierownikiem projektu jest Tomasz."),
        ("change", "Unsere Builds laufen auf Jenkins.", "Wir sind von Jenkins auf Buildkite umgestiegen."),
        ("change", "Unsere Builds laufen auf Jenkins.", "Jenkins wird nicht mehr verwendet."),
        ("change", "Das Standup ist um 9 Uhr.", "Das Standup wurde von 9 auf 10 Uhr verschoben."),
        ("change", "Wir hosten bei Hetzner.", "Wir hosten jetzt bei AWS."),
        ("change", "La base de données est MySQL.", "Nous avons remplacé MySQL par PostgreSQL."),
        ("change", "On discute sur Slack.", "On utilise Teams au lieu de Slack."),
        ("change", "Nous acceptons les chèques.", "Nous n’acceptons plus les chèques."),
        ("change", "Piotr mieszka w Łodzi.", "Piotr przeprowadził się do Poznania."),
        ("change", "Do budowania używamy Jenkinsa.", "Zrezygnowaliśmy z Jenkinsa."),
        ("change", "Builds run on Jenkins.", "Wir sind von Jenkins zu GitLab gewechselt."),
        ("similar", "Die Backups laufen täglich.", "Die Backups laufen jeden Tag."),
        ("similar", "Das Daily beginnt um neun Uhr.", "Das Daily beginnt um 09:00."),
        ("similar", "Le plafond est de deux cent cinquante euros.", "Le plafond est de 250 euros."),
        ("similar", "Im Lager sind Helme Pflicht.", "Helme sind im Lager Pflicht."),
        ("similar", "Nigdy nie kasujemy kopii zapasowych.", "Nie kasujemy kopii zapasowych."),
    ],
)
def test_a_pair_in_another_language_is_raised_for_the_right_reason_under_either_model(expected, old, new):
    assert reasons(old, new) == [expected, expected]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Der Nutzer mag Tee.", "Der Nutzer mag Wandern."),
        ("Anna ist im Urlaub.", "Peter ist im Urlaub."),
        ("Die Rechnung von Müller ist bezahlt.", "Die Rechnung von Schmidt ist noch nicht bezahlt."),
        ("Lena trinkt gern Tee.", "Lena trinkt keinen Kaffee mehr."),
        ("Le serveur de test redémarre la nuit.", "Le serveur de production ne redémarre jamais."),
        ("L'équipe déjeune à midi.", "Nous avons déplacé la réunion de l'équipe au jeudi."),
        ("Kasia lubi kawę.", "Kasia nie lubi herbaty."),
        ("Biuro jest zamknięte w poniedziałek.", "Przenieśliśmy wdrożenie z poniedziałku na środę."),
    ],
)
def test_different_facts_in_another_language_raise_nothing(old, new):
    assert reasons(old, new) == [None, None]


def test_the_cosine_of_a_model_that_cannot_read_the_pair_counts_for_nothing():
    old, new = Note("Счета оплачивает бухгалтерия."), Note("Ключи от склада лежат у охраны.")
    pair = Pair(new, old, 0.99, embedder())
    assert (pair.likeness, pair.finding()) == (0, None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The demo is on Friday at 4 pm.", "Die Demo ist am Freitag um 16 Uhr."),
        ("The call is at half past two.", "Der Anruf ist um halb drei."),
        ("The plan costs 1,200.50 euros.", "Le forfait coûte 1 200,50 euros."),
        ("Die Frist beträgt vierzehn Tage.", "Le délai est de deux semaines."),
        ("Do not allow force pushes to main.", "Force-Pushes auf main sind verboten."),
        ("We no longer use Jenkins.", "Nie używamy już Jenkinsa."),
        ("We moved from Jenkins to GitLab on Monday.", "Wir sind am Montag von Jenkins zu GitLab gewechselt."),
        ("We moved from Jenkins to GitLab on Monday.", "Τη Δευτέρα περάσαμε από το Jenkins στο GitLab."),
        ("Keep three replicas.", "Drei Replikas behalten."),
    ],
)
def test_a_translation_is_no_conflict(one, other):
    assert "conflict" not in [finding and finding.kind for finding in findings(one, other) + findings(other, one)]


def test_only_the_model_for_many_languages_sees_a_repeat_or_another_value_across_languages():
    old = "The staging database of the shop listens on port 5432."
    assert reasons(old, "Die Staging-Datenbank des Shops lauscht auf Port 5432.") == [None, "similar"]
    assert reasons(old, "Die Staging-Datenbank des Shops lauscht auf Port 5433.") == [None, "number"]


@pytest.mark.parametrize("language", ["english", "many"])
def test_the_contradicted_note_is_found_among_others_and_nothing_is_merged_unasked(desk, cast, language):
    use_language(cast, language)
    reconciliation.set_reconciling(cast.inner_admin, desk.workspace, True)
    old = desk.save("Rechnungen liegen in Cassandra.")
    for team in ("Vertrieb", "Einkauf", "Versand", "Support", "Empfang", "Vorstand", "Betriebsrat"):
        desk.save(f"Der {team} ist mit seiner Planung fertig.")
    saved = desk.send(
        "Nach langer Planung und vielen Tests sind wir in diesem Jahr von Cassandra zu Scylla gewechselt."
    )
    assert [(item.other, item.reason) for item in saved.raised] == [(old, "change")]
    assert len(desk.current()) == 9


def test_a_language_model_is_shown_the_notes_that_share_most_words_first(desk):
    desk.save("Ключи от склада лежат у охраны.")
    old = desk.save("Счета поставщиков оплачивает бухгалтерия после проверки договора.")
    new = desk.save("Счета поставщиков оплачивает директор.")
    first, second = neighbours(desk.workspace, new)
    assert (first.memory_id, second.pair.likeness) == (old.id, 0)


def test_a_scan_raises_a_contradiction_in_another_language_and_no_unrelated_pair(desk, cast):
    texts = [
        "Отчёт по продажам сдаём во вторник.",
        "Пропуска выдаёт администратор.",
        "Пропуска проверяет охрана у входа.",
        "Отчёт по продажам сдаём в четверг.",
    ]
    drafts = [Draft(text=text, saved_at=f"2020-01-0{day}") for day, text in enumerate(texts, 1)]
    add_memories(cast.member, desk.workspace, embed_batch([Unsaved.of(cast.member, desk.workspace, d) for d in drafts]))
    duplicate_scan.start_scan(cast.member, desk.workspace)
    finish_jobs(DUPLICATE_SCAN)
    assert [(item.kind, item.memory.text, item.other.text) for item in desk.items()] == [
        ("conflict", texts[3], texts[0])
    ]


def test_a_long_note_in_another_language_is_compared_to_its_end(desk):
    opening = " ".join(f"Der Schritt {number} bei der Umschaltung ist Routine." for number in range(50))
    old = desk.save(f"{opening} Danach warten wir fünf Minuten.")
    [item] = desk.send(f"{opening} Danach warten wir fünfzig Minuten.").raised
    assert (item.other, item.reason) == (old, "number")
