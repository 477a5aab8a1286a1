"""The word half's cut, in an index too large to sort."""

import numpy as np
import pytest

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
    piece_of = np.zeros(50_000, np.int64)
    piece_of[:9000] = np.arange(9000) // 3000 + 1
    best = best_by_words(None, snapshot(50_000, piece_of), scores, 5)
    assert sorted(best) == [7, 3007, 6007, 9007, 9008]


def snapshot(size, piece_of=None):
    return Snapshot(1, range(7, 7 + size), size, size, "model", 0, {}, np.zeros(0), piece_of)
