"""Keeping a reply of many whole memories within a size that a web process can afford to build."""

from collections.abc import Sequence
from itertools import accumulate

from django.db.models import Func, IntegerField, QuerySet, Sum

from memories.models import Memory, Turn

MAX_REPLY_BYTES = 4 * 1024**2
# What a memory and a turn cost beyond their texts. A reply holds about 8,000 turns at most.
_MEMORY_BYTES = 2000
_TURN_BYTES = 500


class _Bytes(Func):
    """PostgreSQL answers this from a value's header, without reading the text."""

    function = "octet_length"
    output_field = IntegerField()


def with_sizes(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Loads only what `count_fitting` and a cursor need."""
    return memories.only("saved_at", "turn_count").annotate(text_bytes=_Bytes("text"))


def count_fitting(memories: Sequence[Memory]) -> int:
    """Returns how many of the first memories fit one reply, and at least 1."""
    sizes = [_MEMORY_BYTES + getattr(m, "text_bytes", 0) + m.turn_count * _TURN_BYTES for m in memories]
    # Turns are measured only for the transcripts that fit by their number of turns.
    candidates = memories[: _count_within(sizes)]
    turns = Turn.objects.filter(memory__in=[memory.id for memory in candidates if memory.turn_count])
    said = dict(turns.order_by().values_list("memory").annotate(size=Sum(_Bytes("text"))))
    return _count_within([size + said.get(memory.id, 0) for size, memory in zip(sizes, candidates, strict=False)])


def _count_within(sizes: list[int]) -> int:
    return max(1, sum(total <= MAX_REPLY_BYTES for total in accumulate(sizes)))
