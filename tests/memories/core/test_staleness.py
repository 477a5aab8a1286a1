import random
from datetime import timedelta

from django.utils import timezone

from memories.core.staleness import stale_on
from memories.core.trust import trust_of
from memories.models import Memory
from memories.types import Durability, MemoryType


def test_the_filter_matches_exactly_the_memories_whose_trust_is_stale(cast):
    chance, now = random.Random(1), timezone.now()

    def moment(missing=0.0):
        return None if chance.random() < missing else now - timedelta(days=chance.uniform(-1, chance.choice([30, 400])))

    def memory():
        saved = moment()
        return Memory(
            workspace=cast.inner,
            type=chance.choice(list(MemoryType)),
            given_durability=chance.choice(["", "", *Durability]),
            open=chance.random() < 0.1,
            pinned_trust=chance.choice([None] * 8 + [0.1, 1]),
            **{name: moment(0.8) or saved for name in ("saved_at", "current_since", "labelled_at", "saved_again_at")},
            **{name: moment(0.7) for name in ("confirmed_at", "approved_at", "conflict_at", "closed_at")},
        )

    memories = Memory.objects.bulk_create(memory() for _ in range(3000))
    expected = {memory.id for memory in memories if trust_of(memory, now.date()).stale}
    assert 300 < len(expected) < 2700
    assert set(Memory.objects.filter(stale_on(now.date())).values_list("id", flat=True)) == expected
