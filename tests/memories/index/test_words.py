"""The word half's cut, in an index too large to sort."""

import numpy as np
import pytest

from memories.index.postings import VALUED_POSTING
from memories.index.snapshot import Snapshot
from memories.index.words import best_by_words


@pytest.mark.parametrize("size", [100, 2112, 5000, 50_001])
@pytest.mark.parametrize("matching", [0, 5, 33, 90])
@pytest.mark.parametrize("stride", [1, 23])
def test_keeps_exactly_the_best(size, matching, stride):
    scores = np.zeros(size, np.float32)
    scores[np.arange(matching) * stride % size] = np.random.default_rng(size).permutation(matching) + 1
    best = [7 + place for place in np.argsort(-scores)[: min(33, matching)].tolist()]
    assert sorted(best_by_words(None, snapshot(size), scores, 33)) == sorted(best)


def test_pieces_of_one_note_count_once_however_many_come_first():
    scores = np.arange(50_000, 0, -1, dtype=np.float32)
    pieces = [(7 + place, place // 3000 + 1) for place in range(9000)]
    best = best_by_words(None, snapshot(50_000, pieces), scores, 5)
    assert sorted(best) == [7, 3007, 6007, 9007, 9008]


def snapshot(size, pieces=()):
    return Snapshot(1, range(7, 7 + size), size, size, "model", 0, {}, np.zeros(0), np.array([*pieces], VALUED_POSTING))
