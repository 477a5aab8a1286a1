import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from korium.web.home import overview
from korium.web.home.overview import Topic, overview_of
from memories.models import Memory


def overview_for(notes):
    return overview_of(notes.actor, notes.workspace, timezone.now().date())


def test_the_composer_stores_tags_apart_from_the_text(member, at):
    form = {"text": "Ship C# on Tuesday\r\nSee #4821 #Ops", "type": "decision", "importance": "0,5", "source": ""}
    assert member.post(at("home"), {**form, "saved_at": "2020-03-04"}).status_code == 302
    memory = Memory.objects.get()
    assert (memory.text, memory.tags) == ("Ship C# on Tuesday\nSee #4821", ["ops"])
    assert (memory.type, memory.importance, memory.saved_at) == ("decision", 0.5, datetime(2020, 3, 4, tzinfo=UTC))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"text": "#only #tags"}, "besides the tags"),
        ({"text": "Kept as typed", "importance": "7"}, "less than or equal to 1"),
        ({"text": "Kept as typed", "importance": "nan"}, "Importance"),
        ({"text": "Kept as typed", "saved_at": "2999-01-01"}, "Date: The date is more than a day ahead"),
        ({"text": "Kept as typed \x00"}, "NUL"),
    ],
)
def test_a_refused_note_names_the_cause_and_stays_in_the_composer(member, at, form, cause):
    reply = member.post(at("home"), form)
    assert reply.status_code == 400
    assert cause in reply.text
    assert f"{form['text']}</textarea>" in reply.text
    assert not Memory.objects.exists()


def test_saving_again_says_so_and_opens_the_stored_memory(member, at, notes):
    stored = notes.save("Ship on Tuesday")
    reply = member.post(at("home"), {"text": "Ship on Tuesday"}, follow=True)
    assert reply.redirect_chain == [(at("memory", stored), 302)]
    assert "counts as saved again" in reply.text


def test_a_viewer_has_no_composer_and_cannot_save(client, cast, at):
    client.force_login(cast.viewer.user)
    assert "<textarea" not in client.get(at("home")).text
    assert client.post(at("home"), {"text": "Ship on Tuesday"}).status_code == 403
    assert not Memory.objects.exists()


def test_home_shows_a_panel_only_when_it_has_something_to_show(member, at, notes):
    panels = ["last two weeks", "Current topics", "Sources of", "Worth another look"]

    def shown():
        page = member.get(at("home")).text
        return [panel for panel in panels if panel in page]

    assert shown() == []
    notes.save("Backups run nightly", age=400)
    assert shown() == ["Sources of", "Worth another look"]
    notes.save("Ship on Tuesday", tags=["ops"])
    assert shown() == panels


def test_the_overview_counts_saves_by_day_and_by_source(notes):
    notes.save("Ship on Tuesday", source="https://wiki.example/a", tags=["ops"])
    notes.save("Backups run nightly", source="https://wiki.example/b", tags=["ops", "data"])
    notes.save("Invoices are in euros", age=13, source="standup")
    notes.save("The office has moved", age=14, source="standup")
    seen = overview_for(notes)
    assert [day.saves for day in seen.activity] == [1, *[0] * 12, 2]
    assert seen.sources == [("wiki.example", 2), ("standup", 2)]
    assert seen.topics == [Topic("ops", is_tag=True), Topic("data", is_tag=True)]
    assert seen.older_id is None


def test_a_busy_day_is_counted_only_so_far_and_says_so(member, at, notes, monkeypatch):
    monkeypatch.setattr(overview, "MOST_COUNTED_A_DAY", 2)
    for text in ("Ship on Tuesday", "Backups run nightly", "Invoices are in euros"):
        notes.save(text)
    assert ": 2 or more" in member.get(at("home")).text


def test_notes_that_differ_by_a_channel_name_stay_two(member, at):
    texts = ["Ask in #incidents before restarting", "Ask in #billing before restarting"]
    for text in texts:
        member.post(at("home"), {"text": f"{text} #ops"})
    assert {memory.text: memory.tags for memory in Memory.objects.all()} == {text: ["ops"] for text in texts}


def test_the_composer_takes_a_title_a_key_and_a_scope_and_the_card_leads_with_the_title(member, at):
    form = {"text": "# Deploys\n\nShip on **Tuesday**", "title": "Deploys", "key": "docs/deploys.md", "scope": "shop"}
    page = member.post(at("home"), form, follow=True).text
    assert Memory.objects.values_list("title", "key", "scope").get() == ("Deploys", "docs/deploys.md", "shop")
    assert re.search(
        r'>Deploys</a>\s*<p class="prose clamp" dir="auto">Ship on Tuesday</p>.*scope: shop.*deploys.md', page, re.S
    )


def test_a_link_can_fill_the_composer_in(member, at):
    page = member.get(at("home", title='Who is "on call"?', text="<b>Ask")).text
    assert 'value="Who is &quot;on call&quot;?"' in page
    assert "&lt;b&gt;Ask</textarea>" in page


def test_a_flagged_save_names_no_id(member, at, notes):
    notes.save("The rate limit is 100 requests a minute.")
    reply = member.post(at("home"), {"text": "The rate limit is 500 requests a minute."}, follow=True)
    (message,) = map(str, reply.context["messages"])
    assert "conflict" in message
    assert not re.search(r"[\da-f]{8}-", message)


def test_saving_a_replaced_text_again_offers_to_make_it_current(member, at, notes):
    old = notes.save("The limit is 100.")
    notes.save("The limit is 500.", replaces=old.id)
    page = member.post(at("home"), {"text": "The limit is 100."}, follow=True).text
    member.post(re.search(r'action="([^"]+)">.*Make it current again', page)[1])
    assert Memory.objects.current().get().text == "The limit is 100."
