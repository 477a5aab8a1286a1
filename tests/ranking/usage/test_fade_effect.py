from uuid import uuid4

from ranking.models import SearchRecord
from ranking.usage.fade_effect import brought_onto_page


def test_a_weak_result_that_the_fade_brought_onto_the_page_does_not_count():
    place = {"memory_id": str(memory_id := uuid4()), "turn": None}
    for weak, expected in [(True, None), (False, memory_id)]:
        record = SearchRecord(results=[place | {"weak": weak}], without_fade={"brought": [place]})
        assert brought_onto_page(record) == expected
