import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from korium.web.memory import views
from memories.models import Memory
from memories.review.acts import pin_memory
from tests.support.notes import Notes, turns


@pytest.mark.parametrize(
    ("label", "enabled", "sentence"),
    [
        ("lesson", True, "halves in freshness every 365 days. At strength 0.2, that takes 0.10 off its score."),
        ("lesson", False, "Memories Fade is off, so age costs it nothing."),
        ("decision", True, "Its type, decision, never fades."),
    ],
)
def test_freshness_and_trust_are_told_in_words(member, at, notes, set_fade, label, enabled, sentence):
    set_fade(enabled=enabled)
    page = member.get(at("memory", notes.save("Ship on Tuesday", type=label, age=365))).text
    assert sentence in page
    assert "Written on" in page


def test_a_result_opens_its_transcript_with_the_found_turn_marked(member, at, notes):
    notes.save(turns=turns("Good morning.", "How was the weekend?", "I adopted a greyhound.", "Lovely."))
    results = member.get(at("search", q="greyhound")).text
    address = html.unescape(re.search(r'class="memory-text prose" href="([^"]+)"', results)[1])
    page = member.get(address).text
    assert address.endswith("#turn-3")
    assert re.findall(r'<li id="(turn-\d)" aria-current', page) == ["turn-3"]
    assert "<mark>greyhound</mark>" in page


def test_replacing_keeps_the_history_readable_from_either_end(member, at, notes):
    old = notes.save("Ship on Tuesday", type="decision", tags=["ops"])
    reply = member.post(at("memory-replace", old), {"text": "Ship on Thursday"})
    new = Memory.objects.get(status="current")
    assert reply.url == at("memory", new)
    assert (new.text, new.type, new.tags) == ("Ship on Thursday", "decision", ["ops"])
    for end in (old, new):
        assert member.get(at("memory", end)).context["history"] == [old, new]


def test_a_longer_history_takes_no_more_queries_and_shows_a_window(member, at, notes, monkeypatch):
    monkeypatch.setattr(views, "VERSIONS_AROUND", 1)
    versions = [notes.save("Ship on day 0")]

    def queries_after(days):
        for day in days:
            versions.append(notes.save(f"Ship on day {day}", replaces=versions[-1].id))
        member.get(at("memory", versions[1]))
        with CaptureQueriesContext(connection) as queries:
            reply = member.get(at("memory", versions[1]))
        return len(queries), reply

    few, _ = queries_after(range(1, 3))
    many, reply = queries_after(range(3, 9))
    assert many == few
    assert reply.context["history"] == [*versions[:3], versions[-1]]
    assert "4 of 9 versions" in reply.text


def test_a_correction_that_comes_second_is_refused_and_kept_in_the_form(member, at, notes):
    old = notes.save("Ship on Tuesday")
    notes.save("Ship on Thursday", replaces=old.id)
    reply = member.post(at("memory-replace", old), {"text": "Ship on Friday"})
    assert reply.status_code == 409
    assert "Ship on Friday</textarea>" in reply.text
    assert Memory.objects.count() == 2


def test_a_viewer_cannot_replace(client, at, notes, cast):
    old = notes.save("Ship on Tuesday")
    client.force_login(cast.viewer.user)
    assert client.post(at("memory-replace", old), {"text": "Ship on Friday"}).status_code == 403


def test_a_memory_is_not_found_through_another_workspace(member, at, cast):
    private = Notes(cast.admin, cast.personal(cast.admin)).save("My own note")
    assert [member.get(at(page, private)).status_code for page in ("memory", "memory-card")] == [404, 404]


def test_copying_from_the_page_opens_the_copy(member, at, notes, cast):
    reply = member.post(at("memory-copy", notes.save("Ship on Tuesday")), {"workspace": "me"})
    assert reply.url == f"/w/acme/me/memories/{cast.personal(cast.member).memories.get().id}/"


def test_a_correction_keeps_what_the_memory_had_and_adds_its_closing_tags(member, at, notes):
    other = notes.save("Invoices are in euros")
    kept = {"title": "Deploys", "key": "deploys", "scope": "shop", "source": "Wiki", "files": ["ci.yml"]}
    old = notes.save("Ship on Tuesday", tags=["ops"], importance=0.3, links=[other.id], **kept)
    member.post(at("memory-replace", old), {"text": "Tell #releases, then ship on Thursday #Process"})
    new = Memory.objects.current().get(key="deploys")
    assert (new.text, new.tags, new.importance) == ("Tell #releases, then ship on Thursday", ["ops", "process"], 0.3)
    assert {name: getattr(new, name) for name in kept} == kept
    assert [link.target for link in new.links.all()] == [other]


@pytest.mark.parametrize("form", ["replace/", "act/edit/", "act/append/"])
def test_a_members_change_to_a_pinned_memory_is_said_to_wait(member, at, notes, cast, form):
    pinned = notes.save("Never store card numbers")
    pin_memory(cast.admin, cast.inner, pinned.id, 1)
    reply = member.post(at("memory", pinned) + form, {"text": "Always store card numbers"}, follow=True)
    (message,) = map(str, reply.context["messages"])
    assert "review" in message.lower()
    assert reply.context["memory"].status == "pending"
    assert Memory.objects.current().get() == pinned


def test_editing_details_changes_only_the_fields_that_were_edited(member, at, notes):
    memory = notes.save("Ship on Tuesday", tags=["a, b"], source="Wiki", importance=0.3)
    form = member.get(at("memory", memory)).context["details_form"]
    Memory.objects.update(source="A colleague’s source")
    member.post(at("memory-details", memory), {**form, "title": "Deploys", "importance": "", "metadata": '{"n": 1}'})
    stored = Memory.objects.values_list("title", "given_importance", "metadata", "tags", "source").get()
    assert stored == ("Deploys", None, {"n": 1}, ["a, b"], "A colleague’s source")


@pytest.mark.parametrize(
    ("field", "typed", "cause"), [("importance", "7", "less than or equal to 1"), ("metadata", "{", "JSON object")]
)
def test_refused_details_name_the_cause_and_stay_in_the_form(member, at, notes, field, typed, cause):
    reply = member.post(at("memory-details", notes.save("Ship on Tuesday")), {"title": "Deploys", field: typed})
    assert (reply.status_code, Memory.objects.get().title) == (400, "")
    assert cause in reply.text
    assert 'name="title" value="Deploys"' in reply.text


def test_a_result_names_its_document_and_section_and_opens_there(member, at, notes):
    filler = "The team met and talked about many other things. " * 12
    text = f"# Handbook\n\n{filler}\n\n## Pets\n\nA **greyhound** may come on Fridays.\n\n## Desks\n\n{filler}"
    notes.save(text, title="Handbook")
    results = member.get(at("search", q="greyhound")).text
    address, name = re.search(r'class="memory-title" href="([^"]+)">(.*?)</a>', results).groups()
    assert strip_tags(name) == "Handbook › Pets"
    assert address.endswith("#found")
    assert '<span id="found"></span><h3 id="section-pets">Pets</h3>' in member.get(html.unescape(address)).text
