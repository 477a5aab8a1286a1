"""Right-to-left text keeps its own direction on every page, and leaves the English around it in order."""

import re

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from playwright.sync_api import expect

from orgs.http.direction import has_right_to_left, isolated, quotation_isolated
from orgs.workspaces.workspaces import WorkspaceChange, change_workspace
from ranking.models.records import SearchRecord
from tests.support.notes import Notes

HEBREW = "החשבוניות נשלחות ב-3 לחודש, דרך Stripe."
ARABIC = "تُرسل الفواتير في أول يوم عمل (عبر Stripe)."
MARKDOWN = f"""# כותרת

{HEBREW}

Invoices go out monthly.

- `git push` {ARABIC}
- An English item

> {HEBREW}

| שם | סכום |
|---|---|
| דנה | 12 |
"""
# What is typed into these is a number, an address or code.
LEFT_TO_RIGHT_FIELDS = {"importance", "strength", "author", "metadata", "other_id", "memory", "slug", "emails"}


@pytest.fixture
def pages(client, cast, at, notes):
    """Addresses of pages on which every text that a user can write is right to left."""
    change_workspace(cast.admin, cast.inner, WorkspaceChange(name="צוות Platform"))
    cast.with_token(cast.admin, name="מחשב 2")
    old = notes.save(HEBREW, scope="כספים")
    labels = {"title": "חשבוניות 2026", "key": "מפתח", "scope": "כספים", "source": "ישיבה", "tags": ["כסף"]}
    memory = notes.save(f"{HEBREW} תמיד!", replaces=old.id, **labels)
    document = notes.save(MARKDOWN, title="מסמך")
    chat = notes.save(
        turns=[{"speaker": "ليلى", "text": ARABIC}, {"speaker": "Olaf", "text": ARABIC}], links=[memory.id]
    )
    other = notes.save(HEBREW.replace("3", "5"), scope="כספים")
    Notes(cast.with_token(cast.member, "agent", review_first=True), cast.inner).saved(ARABIC, title="فواتير")
    client.force_login(cast.admin.user)
    act = reverse("act", kwargs={**cast.inner.url_kwargs, "memory_id": memory.id, "action": "conflict"})
    client.post(act, {"other_id": other.id})
    client.get(at("search", q="החשבוניות"))
    return {
        **{name: at(name) for name in ("home", "memories", "graph", "review", "audit", "settings", "import")},
        "search": at("search", q="החשבוניות الفواتير"),
        "answer": at("answer", q="החשבוניות נשלחות"),
        "tuning": at("settings", q="החשבוניות"),
        "memory": at("memory", memory),
        "document": at("memory", document),
        "chat": at("memory", chat),
        "forget": at("forget", memory),
        **{name: at(name) for name in ("usage", "members", "connect", "export", "extract", "entities")},
        "account": reverse("account"),
        "organization": reverse("organization", args=["acme"]),
    }


def without_direction(html):
    page = BeautifulSoup(html, "html.parser").body
    texts = [
        text.strip()
        for text in page.find_all(string=True)
        if has_right_to_left(re.sub("\u2068.*?\u2069", "", text))
        and text.parent.name not in {"script", "option"}
        and not text.find_parent(lambda tag: tag.name == "bdi" or tag.get("dir") == "auto")
    ]
    fields = page.select("textarea, input:not([type], [hidden]), input[type=text], input[type=search]")
    return texts + [str(f) for f in fields if f.get("dir") != "auto" and f.get("name") not in LEFT_TO_RIGHT_FIELDS]


def test_every_text_and_field_of_a_user_has_its_own_direction(client, cast, pages):
    shown = {name: client.get(address) for name, address in pages.items()}
    client.force_login(cast.support.user)
    record = SearchRecord.objects.earliest("created_at")
    shown["support"] = client.get(reverse("admin:ranking_searchrecord_change", args=[record.id]))
    assert all(page.status_code == 200 and has_right_to_left(page.text) for page in shown.values())
    assert "quoted from your memories" in shown["answer"].text
    assert ARABIC in shown["review"].text
    assert {name: found for name, page in shown.items() if (found := without_direction(page.text))} == {}


def test_only_a_right_to_left_name_or_quotation_is_isolated():
    assert [isolated("Platform"), isolated("צוות 2")] == ["Platform", "\u2068צוות 2\u2069"]
    assert quotation_isolated("Earlier: “שלום!”") == "Earlier: “\u2068שלום!\u2069”"


def test_each_block_of_a_note_and_the_search_box_take_their_own_direction(browse, cast, pages, assert_accessible):
    page = browse(cast.admin, pages["document"])
    blocks = page.locator(".markdown :is(h2, p, li, table)")
    directions = blocks.evaluate_all("blocks => blocks.map(block => getComputedStyle(block).direction)")
    assert directions == ["rtl", "rtl", "ltr", "rtl", "ltr", "rtl", "rtl"]
    assert_accessible(page)

    page.goto(pages["search"])
    expect(page.get_by_label("Search or ask")).to_have_css("direction", "rtl")
    expect(page.locator(".prose", has_text="Olaf:").first).to_have_css("direction", "rtl")
    expect(page.locator(".score").first).to_have_css("direction", "ltr")
