import pytest
from django.urls import reverse


@pytest.fixture
def at(cast):
    """`at("search", q="tax")` is the address of a page of the inner workspace; `at("memory", memory)` of a memory's."""

    def address(page, memory=None, **query):
        kwargs = {**cast.inner.url_kwargs, **({"memory_id": memory.id} if memory else {})}
        return reverse(page, kwargs=kwargs, query=query)

    return address


@pytest.fixture
def member(client, cast):
    client.force_login(cast.member.user)
    return client
