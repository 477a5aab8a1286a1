import re
from datetime import UTC, datetime

import pytest
from django.utils.html import strip_tags

from korium.web.marking import excerpt, marked
from memories.review.relations import mark_conflict
from ranking.models.records import SearchRecord
from tests.support.notes import Notes

TYPING = {"HX-Request": "true"}


def words_of(reply):
    return " ".join(strip_tags(reply.text).split())


def test_a_result_shows_the_parts_of_its_score(member, at, notes):
    notes.save("The staging database listens on port 5433", type="correction", age=90)
    assert "match 1.00 + importance 0.36 − fade 0.10 = 1.26" in words_of(member.get(at("search", q="staging")))


def test_a_search_shows_the_id_that_it_was_recorded_under(member, at, notes):
    notes.save("Ship on Tuesday")
    reply = member.get(at("search", q="ship"))
    assert str(SearchRecord.objects.get().id) in reply.text


def test_a_half_typed_search_records_nothing(member, at, notes):
    notes.save("Ship on Tuesday")
    reply = member.get(at("search", q="shipping tues"), headers=TYPING)
    assert "<mark>Ship</mark> on Tuesday" in reply.text
    assert "<html" not in reply.text
    assert not SearchRecord.objects.exists()


def test_also_adds_a_workspace_and_its_results_open_there(member, at, cast):
    elsewhere = Notes(cast.member, cast.top).save("Ship on Tuesday")
    assert str(elsewhere.id) not in member.get(at("search", q="ship")).text
    assert f"/w/acme/acme/memories/{elsewhere.id}/" in member.get(at("search", q="ship", also="acme")).text


def test_a_personal_search_never_offers_to_save_its_query_in_a_shared_workspace(member, cast, notes):
    shared = notes.save("Ship on Tuesday")
    Notes(cast.member, cast.personal(cast.member)).save("Ship my own things")
    page = member.get("/w/acme/me/search/", {"q": "ship", "also": "platform"}).text
    assert str(shared.id) in page
    assert re.findall(r' action="/w/acme/(\w+)/[^"]*" hx-post=[^>]*hx-target="this"', page) == ["me"]


def test_also_cannot_reach_a_workspace_without_a_role(client, at, cast):
    client.force_login(cast.inner_admin.user)
    assert client.get(at("search", q="ship", also="acme")).status_code == 403


def test_filters_narrow_the_results(member, at, notes):
    wanted = notes.save("Ship on Tuesday", type="decision", tags=["ops"])
    notes.save("Ship small changes", type="lesson", tags=["ops"])
    notes.save("Ship the invoices by post", type="decision")
    found = member.get(at("search", q="ship", type="decision", tags="ops, other")).context["found"]
    assert [result.memory_id for result in found.results] == [wanted.id]


def test_a_query_past_the_limit_is_refused_by_name(member, at):
    reply = member.get(at("search", q="a" * 2001))
    assert reply.status_code == 400
    assert "at most 2000" in reply.text


def test_marking_escapes_everything_else():
    assert marked("<b>amp</b> &amp;", "amp") == "&lt;b&gt;<mark>amp</mark>&lt;/b&gt; &amp;<mark>amp</mark>;"


def test_a_long_result_is_cut_to_where_the_words_are():
    text = "tax " + "filler " * 200 + "the tax rounding rule " + "filler " * 200
    assert re.fullmatch("…(filler )+the tax rounding rule .*…", excerpt(text, "tax rounding"))


def test_another_ranking_model_shows_its_own_calculation(member, at, notes, api, cast):
    api(cast.admin).patch("/api/v1/orgs/acme/workspaces/acme/ranking/", {"model": "half_life"})
    notes.save("The staging database listens on port 5433", age=90)
    assert "relevance 1.00 × decay 0.50 = 0.50" in words_of(member.get(at("search", q="staging")))


def found_ids(reply):
    return {result.memory_id for result in reply.context["found"].results}


def test_scope_and_dates_narrow_the_results_in_the_browsers_zone(member, at, notes):
    evening = datetime(2024, 3, 5, 2, tzinfo=UTC)
    wanted = {notes.save("Ship on Tuesday", scope=scope, saved_at=evening).id for scope in ("shop", "")}
    notes.save("Ship on Tuesday", scope="blog", saved_at=evening)
    notes.save("Ship on Friday", scope="shop")
    asked = {"q": "ship", "scope": "shop", "since": "2024-03-04", "until": "2024-03-04"}
    assert found_ids(member.get(at("search", **asked, timezone="America/New_York"))) == wanted
    assert "passes these filters" in member.get(at("search", **asked, timezone="Nowhere/Unknown")).text


@pytest.mark.parametrize("page", ["search", "answer"])
def test_the_page_says_what_it_understood_unless_the_search_is_literal(member, at, notes, page):
    notes.save("The invoices are in euros", saved_at="2024-11-12")
    understood = "Understood: 1 to 30 November 2024; “invoices” for “invoicse”."
    assert understood in words_of(member.get(at(page, q="invoicse in November 2024")))
    assert "Understood" not in member.get(at(page, q="invoicse in November 2024", literal="true")).text


def test_a_conflict_is_told_in_words_on_both_results(member, at, notes):
    old, new = notes.save("Ship on Tuesday", age=30), notes.save("We ship on Fridays only")
    mark_conflict(notes.actor, notes.workspace, old.id, new.id)
    words = words_of(member.get(at("search", q="ship")))
    assert "Conflicts with a newer memory: We ship on Fridays only" in words
    assert "Conflicts with another memory: Ship on Tuesday" in words


def test_weak_results_are_folded_away(member, at, notes):
    notes.save("Simmer the tomato sauce with garlic")
    page = member.get(at("search", q="Kubernetes ingress timeout")).text
    assert re.search(r'<details class="fold">\s*<summary>Nothing close. Show the nearest anyway.*Simmer', page, re.S)


@pytest.mark.parametrize(
    ("fields", "badged"), [({}, False), ({"durability": "volatile"}, True), ({"type": "drift"}, True)]
)
def test_age_alone_earns_no_stale_badge(member, at, notes, fields, badged):
    notes.save("Ship on Tuesday", age=400, **fields)
    assert notes.search("ship").results[0].stale
    assert [">stale<" in member.get(at(page, q="ship")).text for page in ("search", "memories")] == [badged] * 2


def test_people_are_told_that_admins_see_questions_except_in_a_personal_workspace(member, at):
    assert "without their names" in member.get(at("search")).text
    assert "without their names" not in member.get("/w/acme/me/search/").text


def test_a_citation_leads_with_its_title(member, at, notes):
    notes.save("Backups are kept in Frankfurt.", title="Disaster plan")
    assert "Frankfurt.” 1 Disaster plan," in words_of(member.get(at("answer", q="Where are backups kept?")))
