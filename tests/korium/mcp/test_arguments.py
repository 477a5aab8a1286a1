import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from korium.mcp.server import TOOLS
from memories.core.drafts import Draft
from memories.save import save_memory
from orgs.errors import KoriumError
from ranking.queries import Query
from ranking.search.search import search

AWKWARD = ["", " ", "\x00", "[", "[1]", '["\\ud800"]', '{"\\ud800": NaN}', '[{"\\ud800": 1}]', "[" * 2000, "9" * 5000]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(AWKWARD),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("name", TOOLS)
def test_any_one_argument_gets_a_reply_or_a_refusal_and_never_a_fault(cast, name):
    one, other = (save_memory(cast.member, cast.inner, Draft(text=text)).memory for text in ("Tabs.", "A cat."))
    valid = {"text": "A note.", "query": "tabs", "memory_id": str(one.id), "other_id": str(other.id)}
    valid |= {"helpful": True, "search_id": str(search(cast.agent, cast.inner, Query(query="tabs")).search_id)}
    fields = TOOLS[name].definition.input_schema["properties"]
    arguments = {field: value for field, value in valid.items() if field in fields} | {"workspace": "acme/platform"}

    if "text" in arguments:
        arguments.pop("memory_id", None)  # korium_extract takes one or the other.
    TOOLS[name].call(cast.agent, arguments)

    @settings(max_examples=15 * len(fields))
    @given(st.sampled_from(list(fields)), st.sampled_from(AWKWARD) | ANYTHING)
    def call(field, value):
        with transaction.atomic():
            try:
                reply = TOOLS[name].call(cast.agent, arguments | {field: value})
            except KoriumError as refusal:
                reply = refusal.message
            transaction.set_rollback(True)
        assert reply.encode()

    call()
