import pytest

from memories.models import Memory

SECRET = "postgres://app:walrus7pickle@db.example/shop"


@pytest.fixture(params=["home", "edit", "append", "replace"])
def address(request, at, notes):
    if request.param == "home":
        return at("home")
    memory = notes.save("The database is in Frankfurt.")
    if request.param == "replace":
        return at("memory-replace", memory)
    return f"{at('memory', memory)}act/{request.param}/"


def test_a_person_is_warned_before_a_credential_is_saved_and_may_go_on(member, address):
    form = {"text": f"Connect to {SECRET}"}
    warned = member.post(address, form)
    assert "Password in a URL" in warned.text
    assert f"{SECRET}</textarea>" in warned.text
    assert not Memory.objects.filter(text__contains=SECRET).exists()
    member.post(address, {**form, "keep_credential": "yes"})
    assert SECRET in Memory.objects.current().get().text


def test_the_warning_shows_the_field_that_holds_it_and_carries_the_others(member, at):
    page = member.post(at("home"), {"text": "The shop’s database", "type": "decision", "source": SECRET}).text
    assert f"{SECRET}</textarea>" in page
    assert 'name="text" value="The shop’s database"' in page
    assert 'name="type" value="decision"' in page
