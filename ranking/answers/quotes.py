"""An answer without a language model: the best sentences, quoted."""

from collections.abc import Sequence

import regex

from memories.index.embedding import embedder
from memories.index.terms import query_terms, text_terms
from ranking.answers.statements import Statement
from ranking.search.fusion import WEAK_BELOW_COSINE

MOST_QUOTES = 3
LONGEST_QUOTE = 400
# A note this short is quoted whole, since its next sentence may take the first one back.
QUOTED_WHOLE = 200
SENTENCES_WEIGHED = 4
SHARE_OF_BEST = 0.7
LEAST_SHARE_OF_WORDS = 0.5

_SENTENCE_BREAK = regex.compile(r"(?<=[.!?])\s+(?=[^\p{Ll}\s])|(?<=[。！？])|\n(?=\s*(?:\n|[-*#]))")


def best_quotes(query: str, texts: Sequence[str]) -> list[Statement]:
    """At most one sentence of each text, in the texts' order, so that the ranking decides what is said first."""
    wanted = query_terms(query)
    meaning = embedder().embed_query(query)

    def share_of_words(sentence: str) -> float:
        return sum(wanted.get(term, 0) for term in text_terms(sentence)) / (sum(wanted.values()) or 1)

    def fit(sentence: str) -> float:
        share, cosine = share_of_words(sentence), float(embedder().embed(sentence) @ meaning)
        # One word in common keeps a result from being weak, but does not make it an answer.
        return share + max(0.0, cosine) if share >= LEAST_SHARE_OF_WORDS or cosine >= WEAK_BELOW_COSINE else 0.0

    best = []
    for text in texts:
        likeliest = sorted(_sentences(text), key=share_of_words, reverse=True)[:SENTENCES_WEIGHED]
        best.append(max(((fit(sentence), sentence) for sentence in likeliest), default=(0.0, "")))
    enough = SHARE_OF_BEST * max(score for score, _ in best)
    numbers: dict[str, list[int]] = {}
    for number, (score, sentence) in enumerate(best, 1):
        if score and score >= enough:
            numbers.setdefault(sentence, []).append(number)
    return [Statement(f"“{_cut(sentence)}”", cited) for sentence, cited in numbers.items()][:MOST_QUOTES]


def _sentences(text: str) -> list[str]:
    parts = [text] if len(text) <= QUOTED_WHOLE else _SENTENCE_BREAK.split(text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def _cut(sentence: str) -> str:
    return sentence if len(sentence) <= LONGEST_QUOTE else sentence[:LONGEST_QUOTE].rstrip() + "…"
