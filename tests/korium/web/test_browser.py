from datetime import UTC, datetime

from playwright.sync_api import expect

from korium.web.graph import graph
from memories.models import Memory
from orgs.models import WorkspacePermission
from ranking.models.records import SearchRecord

HOSTILE = '</script><img src=x onerror="document.title=`broken`"><b>invoice</b> {{ 7 }}'


def select_node(page, node_id):
    """The graph is a canvas, so ask it where the node is, and click there."""
    canvas = page.locator("#graph")
    locate = "(canvas, id) => canvas._cyreg?.cy.$id(id).renderedPosition()"
    page.wait_for_function(f"id => ({locate})(document.getElementById('graph'), id)", arg=str(node_id))
    canvas.click(position=canvas.evaluate(locate, str(node_id)))


def test_save_with_tags_then_ask_and_open_the_cited_source(browse, cast, at):
    page = browse(cast.member, at("home"))
    page.get_by_label("New memory").fill("The staging database listens on port 5433. #Staging #db")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert Memory.objects.get().tags == ["staging", "db"]

    page.keyboard.press("/")
    page.keyboard.type("staging port")
    expect(page.locator("#results mark")).to_have_text(["staging", "port"])
    expect(page.get_by_label("New memory")).to_be_hidden()
    assert not SearchRecord.objects.exists()

    page.get_by_role("button", name="Answer", exact=True).click()
    expect(page.locator(".statement")).to_contain_text("“The staging database listens on port 5433.”")
    expect(page.locator(".score")).to_be_hidden()
    page.get_by_text("1 source").click()
    expect(page.locator(".score")).to_contain_text("match 1.00")
    page.get_by_role("link", name="Source 1").click()
    expect(page.locator(".full-text")).to_have_text("The staging database listens on port 5433.")


def test_saving_searching_and_replacing_work_without_javascript(browse, cast, at):
    page = browse(cast.member, at("home"), java_script_enabled=False)
    page.get_by_label("New memory").fill("Ship on Tuesday")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Search or ask").fill("ship")
    page.get_by_label("Search or ask").press("Enter")
    expect(page.locator("#search-id")).to_be_visible()
    page.get_by_role("link", name="Ship on Tuesday").click()
    page.get_by_text("Replace with a correction").click()
    page.get_by_label("What is true now").fill("Ship on Thursday")
    page.get_by_role("button", name="Replace", exact=True).click()
    expect(page.locator(".history .memory-text")).to_have_text(["Ship on Thursday", "Ship on Tuesday"])


def test_a_subject_expands_and_selecting_a_node_opens_its_memory(browse, cast, at, notes, monkeypatch):
    monkeypatch.setattr(graph, "OPEN_UP_TO", 0)
    memory = notes.save("Ship on Tuesday", tags=["ops"])
    page = browse(cast.viewer, at("graph"))
    select_node(page, "subject-0")
    select_node(page, memory.id)
    expect(page.locator("#selected")).to_contain_text("Ship on Tuesday")
    select_node(page, "tag-0")
    page.wait_for_url("**/memories/list/?tag=ops")


def test_hostile_text_stays_text_on_every_page(browse, cast, at, notes):
    old = notes.save(HOSTILE + " old", scope=HOSTILE)
    names = dict.fromkeys(("title", "key", "scope", "source"), HOSTILE)
    memory = notes.save(HOSTILE, tags=[HOSTILE], metadata={"note": HOSTILE}, replaces=old.id, **names)
    transcript = notes.save(turns=[{"speaker": HOSTILE, "text": HOSTILE}], links=[memory.id])
    page = browse(cast.member)
    for address in (
        at("home"),
        at("search", q=HOSTILE, tags=HOSTILE),
        at("answer", q=HOSTILE),
        at("memories", tag=HOSTILE),
        at("memory", memory, q=HOSTILE),
        at("memory", transcript, q=HOSTILE, turn=1),
        at("graph"),
    ):
        page.goto(address)
        if address == at("graph"):
            select_node(page, memory.id)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        expect(page.locator("main img, main b")).to_have_count(0)


def test_times_show_in_the_readers_zone(browse, cast, at, notes):
    notes.save("Ship on Tuesday", saved_at=datetime(2024, 3, 4, 22, 30, tzinfo=UTC))
    page = browse(cast.viewer, at("memories"), timezone_id="Asia/Tokyo", locale="en-GB")
    expect(page.locator("main time")).to_have_text("5 Mar 2024, 07:30")


def test_in_new_york_a_typed_date_and_text_survive_back_a_warning_and_a_double_click(browse, cast, at):
    text = "Ask in #incidents before using postgres://app:walrus7pickle@db.example/shop"
    page = browse(cast.member, at("home"), timezone_id="America/New_York", locale="en-GB")
    page.get_by_label("New memory").fill(text)
    page.get_by_text("Importance, source, date").click()
    page.get_by_label("Known since").fill("2024-01-01")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing has been saved yet")
    page.go_back()
    expect(page.get_by_label("New memory")).to_have_value(text)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Save it anyway").dblclick()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    expect(page.get_by_label("New memory")).to_have_value("")
    expect(page.locator(".list time")).to_have_text("1 Jan 2024")
    assert Memory.objects.get().text == text

    page.get_by_label("Search or ask").fill("incidents")
    page.wait_for_url("**timezone=America%2FNew_York*")


def test_the_keyboard_switches_workspace(browse, cast, at):
    page = browse(cast.member, at("home"))
    page.locator(".switcher summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Acme")


def test_a_refusal_while_typing_is_announced_and_leaves_the_page_alone(browse, cast, at, notes):
    notes.save("Ship on Tuesday")
    page = browse(cast.member, at("search", q="ship"))
    WorkspacePermission.objects.filter(user=cast.member.user, content_object=cast.inner).delete()
    page.get_by_label("Search or ask").fill("ship on")
    expect(page.locator("#toasts")).to_contain_text("You have no role in Platform")
    expect(page.locator("#results")).to_contain_text("Ship on Tuesday")
