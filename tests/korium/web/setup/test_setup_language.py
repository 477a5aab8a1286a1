import pytest
from django.core.management import call_command

from memories.language.choice import read_language
from orgs.access import OPERATOR
from orgs.models import Organization
from orgs.workspaces.organizations import first_admin_link

FORM = {"name": "New Co", "email": "owner@new.example", "password": "tangerine harbour lamp"}


def language():
    return read_language(OPERATOR, Organization.objects.get().top_workspace).language


@pytest.mark.parametrize(("sent", "stored"), [({}, "english"), ({"language": "many"}, "many")])
def test_the_first_admin_chooses_the_language(db, client, sent, stored):
    assert client.post(first_admin_link(), FORM | sent).status_code == 302
    assert language() == stored


def test_a_refused_form_keeps_the_choice_and_creates_nothing(db, client):
    refused = client.post(first_admin_link(), FORM | {"language": "many", "slug": "Not A Slug"})
    assert (refused.status_code, refused.context["form"]["language"].value()) == (400, "many")
    assert client.post(first_admin_link(), FORM | {"language": "german"}).status_code == 400
    assert not Organization.objects.exists()


@pytest.mark.parametrize(("flags", "stored"), [([], "english"), (["--language", "many"], "many")])
def test_create_org_takes_the_language(db, flags, stored):
    call_command("create_org", "new-co", "--admin", "owner@new.example", *flags)
    assert language() == stored
