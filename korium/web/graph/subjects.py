"""Groups texts by subject, and names each group."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from memories.index.english import COMMON_WORDS, stem
from memories.index.languages import is_small, language_of
from memories.index.stems import stem_in

MOST_SUBJECTS = 16
_ROUNDS = 10
_WORD = regex.compile(r"\b\p{L}[\p{L}\p{M}\p{N}]{2,23}\b")


def group_by_subject(vectors: NDArray[np.float32]) -> list[list[int]]:
    """Clusters unit vectors by seeded spherical k-means. Returns each cluster's row numbers, largest first."""
    count = min(MOST_SUBJECTS, math.ceil(math.sqrt(len(vectors) / 1.5)))
    random = np.random.default_rng(0)
    centres = vectors[:1]
    while len(centres) < count:
        distance = (1 - (vectors @ centres.T).max(axis=1)).clip(1e-6).astype(float) ** 2
        centres = np.vstack([centres, vectors[random.choice(len(vectors), p=distance / distance.sum())]])
    for _ in range(_ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        groups = [np.flatnonzero(nearest == number) for number in np.unique(nearest)]
        centres = np.array([vectors[group].sum(axis=0) for group in groups])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return sorted((group.tolist() for group in groups), key=len, reverse=True)


def name_subjects(groups: Sequence[Sequence[str]]) -> list[str]:
    """Names each group of texts by two words that are common in it and rare in the others."""
    counts = [Counter(word for text in texts for word in content_words(text)) for texts in groups]
    overall: Counter[str] = Counter()
    for count in counts:
        overall.update(count)
    names = []
    for count, texts in zip(counts, groups, strict=True):
        language = language_of(texts[0]) if texts else None
        ranked = sorted(count, key=lambda word: -(count[word] ** 2) / overall[word])
        by_stem: dict[str, str] = {}
        for word in ranked[:10]:
            by_stem.setdefault(stem_in(word, language), word)
        names.append(", ".join(list(by_stem.values())[:2]) or "other")
    return names


def content_words(text: str) -> list[str]:
    """Returns the distinct words in lower case, without stop words."""
    language, words = language_of(text), dict.fromkeys(_WORD.findall(text.lower()))
    return [word for word in words if stem(word) not in COMMON_WORDS and not is_small(word, language)]
