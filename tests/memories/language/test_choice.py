"""Choosing an organization's language over REST, and the suggestion."""

import pytest

from memories.forget.forget import forget_scope
from memories.index.tasks import MODEL_CHANGE
from memories.language.choice import read_language
from orgs.models import AuditEntry
from tests.support.jobs import finish_jobs

TOP, INNER = (f"/api/v1/orgs/acme/workspaces/{slug}/language/" for slug in ("acme", "platform"))
GERMAN = [
    "Die Rechnungen werden immer am ersten Werktag des Monats verschickt.",
    "Der Drucker steht jetzt im zweiten Stock neben der Küche.",
    "Für den Urlaub braucht man die Zustimmung der Teamleitung.",
]


def test_the_choice_holds_for_the_whole_organization_and_is_audited_once(cast, api):
    admin = api(cast.admin)
    assert admin.get(TOP).json() == {"language": "english", "ready": True}
    for _ in range(2):
        assert admin.patch(TOP, {"language": "many", "session": "move"}).json() == {"language": "many", "ready": False}
    finish_jobs(MODEL_CHANGE)
    assert admin.patch(TOP, {"language": "many"}).json() == {"language": "many", "ready": True}
    assert api(cast.viewer).get(INNER).json() == {"language": "many", "ready": True}
    other = api(cast.outsider).get("/api/v1/orgs/globex/workspaces/globex/language/")
    assert other.json() == {"language": "english", "ready": True}
    entry = AuditEntry.objects.get(action="language.changed")
    assert (entry.user, entry.session) == (cast.admin.user, "move")
    assert entry.details == {"before": {"language": "english"}, "after": {"language": "many"}}


def test_support_sees_each_organizations_choice(cast, api, client):
    api(cast.admin).patch(TOP, {"language": "many"})
    client.force_login(cast.support.user)
    page = client.get("/admin/orgs/organization/").text
    assert ">Many languages (not ready)<" in page
    assert ">English<" in page


def test_it_is_refused_to_whoever_may_not_change_the_fade(cast, api):
    admins_agent = cast.with_token(cast.admin, "agent")
    read_only = cast.with_token(cast.admin, read_only=True)
    refused = [(actor, TOP) for actor in (cast.member, cast.viewer, cast.outsider, admins_agent, read_only)]
    for actor, url in [*refused, (cast.admin, INNER), (cast.inner_admin, INNER)]:
        fade = url.replace("language", "fade")
        assert api(actor).get(url).status_code == api(actor).get(fade).status_code
        reply, expected = api(actor).patch(url, {"language": "many"}), api(actor).patch(fade, {"enabled": True})
        assert reply.status_code in {403, 404}
        assert (reply.status_code, reply.json()) == (expected.status_code, expected.json())
    assert read_language(cast.admin, cast.top).language == "english"


@pytest.mark.parametrize("body", [{}, {"language": "german"}, {"language": None}, {"language": ["many"]}])
def test_anything_but_the_two_choices_is_refused_by_name(cast, api, body):
    reply = api(cast.admin).patch(TOP, body)
    assert (reply.status_code, list(reply.json())) == (400, ["language"])


def test_many_languages_is_suggested_while_the_notes_call_for_it(cast, api, notes):
    def suggested():
        return read_language(cast.admin, cast.top).suggested

    notes.save("The printer is upstairs.")
    notes.save(GERMAN[0], scope="berlin")
    assert not suggested()
    for text in GERMAN[1:]:
        notes.save(text, scope="berlin")
    assert suggested()
    api(cast.admin).patch(TOP, {"language": "many"})
    assert not suggested()
    api(cast.admin).patch(TOP, {"language": "english"})
    assert suggested()
    forget_scope(cast.admin, notes.workspace, "berlin")
    assert not suggested()
