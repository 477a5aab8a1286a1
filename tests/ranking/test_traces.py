"""What forgetting erases from saved questions and search records, and what it leaves."""

from memories.forget.forget import forget_memory, forget_scope
from memories.forget.plan import Choice
from memories.review.acts import archive_memory
from ranking.models import SearchRecord
from ranking.models.tuning import Question
from tests.support.notes import Notes
from tests.support.tables import tables_holding

SECRET = "The VPN shared key is Walrus7Pickle for all staff."


def expect(api, desk, query, memory):
    reply = api(desk.cast.inner_admin).post(f"{desk.api}questions/", {"query": query, "expected": [str(memory.id)]})
    assert reply.status_code == 201


def queries(model):
    return set(model.objects.values_list("query", flat=True))


def test_questions_that_expect_or_quote_a_forgotten_memory_are_erased(desk, cast, api):
    secret, lunch = desk.save(SECRET), desk.save("Lunch is at noon.")
    expect(api, desk, "how do I get on the network", secret)
    expect(api, desk, "is walrus7pickle good in the canteen", lunch)
    expect(api, desk, "when do staff have lunch", lunch)
    forget_memory(cast.member, desk.workspace, secret.id)
    assert queries(Question) == {"when do staff have lunch"}


def test_a_question_about_a_version_that_stays_is_kept(desk, cast, api):
    decision = desk.save("Chargebacks need a team lead.")
    expect(api, desk, "chargebacks", decision)
    junk = desk.save("Chargebacks need nobody.", replaces=decision.id)
    forget_memory(cast.member, desk.workspace, junk.id, choice=Choice(this_version_only=True))
    assert queries(Question) == {"chargebacks"}


def test_a_search_that_quotes_it_is_erased_even_if_it_found_nothing(desk, cast, notes):
    secret = desk.save(SECRET)
    archive_memory(cast.member, desk.workspace, secret.id)
    for query in ("Walrus7Pickle", "does WALRUS7PICKLE still work?", "shared key", "staff lunch menu"):
        notes.search(query)
    forget_memory(cast.member, desk.workspace, secret.id)
    assert queries(SearchRecord) == {"", "staff lunch menu"} and not tables_holding("Walrus7Pickle")


def test_looking_for_the_secret_in_another_workspace_leaves_no_trace_of_it(desk, cast):
    secret = desk.save(SECRET)
    for query in ("Walrus7Pickle", "staff lunch menu"):
        Notes(cast.member, cast.top).search(query)
    Notes(cast.viewer, cast.personal(cast.viewer)).search("my Walrus7Pickle")
    forget_memory(cast.member, desk.workspace, secret.id)
    assert queries(SearchRecord) == {"", "staff lunch menu", "my Walrus7Pickle"}


def test_forgetting_a_scope_erases_its_searches_and_questions(desk, cast, api, notes):
    theirs, other = desk.save("Keeps a quokka.", scope="ines@example.com"), desk.save("Lunch is at noon.", scope="olaf")
    expect(api, desk, "quokka", theirs)
    expect(api, desk, "lunch", other)
    notes.search("any allergies?", scope="ines@example.com")
    notes.search("who keeps a quokka")
    notes.search("lunch", scope="olaf")
    forget_scope(cast.inner_admin, desk.workspace, "ines@example.com")
    assert (queries(Question), queries(SearchRecord)) == ({"lunch"}, {"", "lunch"})
    assert not tables_holding("ines@example.com")
