import uuid

import pytest
from playwright.sync_api import expect

from korium.support.arithmetic import with_arithmetic
from memories.models import Usage
from orgs.access import Actor
from orgs.models import AuditEntry, User
from ranking.fade.changes import FadeChange, change_fade
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.search.search import search

SEARCHES, MEMORIES = "/admin/ranking/searchrecord/", "/admin/memories/memory/"


@pytest.fixture
def support(client, cast):
    client.force_login(cast.support.user)
    return client


def asked(cast, query, workspace=None, **options):
    return search(cast.member, workspace or cast.top, Query(query=query, **options)).search_id


def looks(organization):
    return AuditEntry.objects.filter(organization=organization, action="support.looked")


def test_only_the_support_group_gets_in_and_by_the_sites_own_login(client, cast):
    for path in ("/admin/", "/admin/login/", SEARCHES):
        assert client.get(path, follow=True).resolver_match.url_name == "account_login"
    for actor in (cast.admin, Actor(User.objects.create_superuser("root@acme.example"))):
        client.force_login(actor.user)
        assert {client.get(path).status_code for path in ("/admin/", SEARCHES, MEMORIES)} == {403}


def test_support_can_change_nothing_even_as_a_superuser(support, cast, save_aged):
    User.objects.filter(id=cast.support.user.id).update(is_superuser=True)
    memory = save_aged("Logs are kept for 14 days.")
    for path in ("add/", f"{memory.id}/change/", f"{memory.id}/delete/"):
        assert support.post(MEMORIES + path, {"text": "x", "post": "yes"}).status_code == 403
    for path in ("orgs/user/", "orgs/token/", "auth/group/", "autocomplete/", "password_change/"):
        assert support.get(f"/admin/{path}").status_code == 404


def test_records_are_found_by_id_person_organization_workspace_and_date(support, cast):
    top, inner = asked(cast, "logs"), asked(cast, "logs", cast.inner)
    other = search(cast.outsider, cast.other_top, Query(query="logs")).search_id
    year = SearchRecord.objects.get(id=top).created_at.year

    def found(**parameters):
        return {record.id for record in support.get(SEARCHES, parameters).context["cl"].result_list}

    assert found(q=str(inner)) == found(q=f"Search id: {inner}.") == found(q="acme/platform") == {inner}
    assert found(q="Member@acme.example") == found(q="acme") == {top, inner}
    assert found(q="member@acme.example globex") == found(created_at__year=year - 1) == set()
    assert found(created_at__year=year) == {top, inner, other}


def test_bad_filter_or_id_is_refused(support):
    assert support.get(MEMORIES, {"type__exact": "\x00"}).status_code == 400
    for year in ("soon", 9999, 10**20):
        assert support.get(SEARCHES, {"created_at__year": year}).status_code == 302
    assert support.get(SEARCHES, {"q": "\x00"}).status_code == 200
    assert support.get(f"{SEARCHES}12/change/").status_code == 404


def test_each_look_is_audited_in_the_organization_that_was_seen(support, cast, save_aged):
    memory, search_id = save_aged("Logs are kept for 14 days."), asked(cast, "logs")
    paths = [SEARCHES, f"{SEARCHES}{search_id}/change/", f"{SEARCHES}{search_id}/run-again/", MEMORIES]
    paths += [f"{MEMORIES}{memory.id}/change/", f"/admin/orgs/organization/{cast.organization.id}/change/"]
    for count, path in enumerate(paths, 1):
        assert support.get(path).status_code == 200
        assert looks(cast.organization).filter(user=cast.support.user).count() == count
    assert not looks(cast.other_organization)


@pytest.mark.parametrize("through_also", [False, True])
def test_personal_workspace_shows_figures_but_no_query_or_text(support, cast, save_aged, through_also):
    personal = cast.personal(cast.member)
    memory = save_aged("My dentist is in Lisbon.", 180, workspace=personal, tags=["molar"])
    where = {"also": ["me"]} if through_also else {"workspace": personal}
    search_id = asked(cast, "dentist", tags=["molar"], **where)
    for path in (SEARCHES, f"{SEARCHES}{search_id}/change/", MEMORIES, f"{MEMORIES}{memory.id}/change/"):
        html = support.get(path).text
        assert "-0.100" in html
        assert not any(secret in html for secret in ("dentist", "Lisbon", "molar"))
    assert support.get(f"{SEARCHES}{search_id}/run-again/").status_code == 403
    assert not support.get(SEARCHES, {"q": "dentist"}).context["cl"].result_list
    assert support.get(SEARCHES, {"query__startswith": "d"}).status_code == 400
    assert support.get(MEMORIES, {"text__contains": "d"}).status_code == 400


def test_running_again_says_why_a_memory_missed_the_page_and_records_nothing(support, cast, save_aged):
    replaced = save_aged("Log retention is 7 days.", 800, "correction")
    faded = save_aged("Log retention is 14 days.", 700, "correction", replaces=replaced.id)
    first = save_aged("Log retention is now 30 days for everything, after the audit.", 0, "correction")
    filtered = save_aged("Log retention is a legal matter.", 0, "decision")
    for place in ("office", "kitchen", "garage", "garden", "roof"):
        save_aged(f"A log of visitors hangs by the {place} door.", 0, "correction")
    unrelated = save_aged("Bananas ripen quickly in summer.", 0, "correction")
    private = save_aged("Log retention at home.", workspace=cast.personal(cast.member))
    change_fade(cast.admin, cast.top, FadeChange(strength=1))
    search_id = asked(cast, "log retention", limit=1, types=["correction"])

    def reason(memory_id):
        return support.get(f"{SEARCHES}{search_id}/run-again/", {"memory": memory_id}).context["again"].reason

    assert "on the page, at number 1" in reason(first.id)
    assert "Age is the cause" in reason(faded.id)
    assert f"replaced by {faded.id}" in reason(replaced.id)
    assert "does not pass the filter" in reason(filtered.id)
    assert "never competed" in reason(unrelated.id)
    assert reason(private.id) == reason(uuid.uuid4())
    assert "valid id" in support.get(f"{SEARCHES}{search_id}/run-again/", {"memory": "12"}).context["problem"]
    assert (SearchRecord.objects.count(), Usage.objects.count()) == (1, 0)


def test_search_that_found_a_memory_since_forgotten_shows_no_text_and_cannot_run_again(support, api, cast, save_aged):
    memory, search_id = save_aged("My dentist is in Lisbon."), asked(cast, "dentist")
    api(cast.admin).delete(f"/api/v1/orgs/acme/workspaces/acme/memories/{memory.id}/")
    html = support.get(f"{SEARCHES}{search_id}/change/").text
    assert ("Forgotten since" in html, "dentist" in html, "Run again" in html) == (True, False, False)
    assert support.get(f"{SEARCHES}{search_id}/run-again/").status_code == 403


def test_support_follows_a_complaint_from_its_search_id(browse, cast, save_aged, assert_accessible):
    memory = save_aged("Logs are kept for 14 days.", 90, "correction")
    change_fade(cast.admin, cast.top, FadeChange(strength=0.8))
    search_id = asked(cast, "how long are logs kept")
    page = browse(cast.support, "/admin/")
    assert_accessible(page)
    page.get_by_label("Search id").fill(str(search_id))
    page.get_by_role("button", name="Find searches").click()
    assert_accessible(page)
    page.get_by_role("link", name="how long are logs kept").click()
    cells = page.get_by_role("row", name="Logs are kept").get_by_role("cell")
    expect(cells).to_contain_text(["1.000", "0.60", "0.500", "-0.400", "0.960"])
    assert_accessible(page)
    page.get_by_label("Why did this memory").fill(str(memory.id))
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("status")).to_contain_text("on the page, at number 1")
    assert_accessible(page)
    page.get_by_role("link", name="Logs are kept").click()
    expect(page.get_by_role("cell", name="-0.400")).to_be_visible()
    page.get_by_role("link", name="on at 0.8").click()
    expect(page.get_by_role("row", name="admin@acme.example")).to_contain_text("on at 0.2")
    assert_accessible(page)


def test_a_capped_row_and_a_weak_one_explain_themselves():
    row = {"match": 0, "importance": 1, "fade_part": -0.1, "final_score": 0.2, "origin": "below_page", "weak": False}
    capped = with_arithmetic(row, "fade")
    assert (capped["base_score"], capped["cap"]) == pytest.approx((0.3, 0.3))
    assert capped["formula"].startswith("min(match 0.000 + 0.6 × importance 1.00, cap 0.300) − fade 0.100 = 0.200.")
    assert with_arithmetic(row | {"final_score": 0.5}, "fade")["cap"] is None
    weak = with_arithmetic(row | {"weak": True, "parts": {"relevance": 0.4, "decay": 0.5}}, "half_life")
    assert weak["formula"].startswith("relevance 0.400 × decay 0.500 = 0.200. It is weak, so it comes after")


def test_the_memory_list_names_the_model_that_it_assumes(support, save_aged, set_model):
    save_aged("Logs are kept for 14 days.")
    set_model("half_life")
    assert "Memories Fade at 0.2, but search uses Half-life" in support.get(MEMORIES).text
