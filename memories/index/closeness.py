"""What a cosine means. Each model has a range of its own, so thresholds are set on the scales given here."""

import functools
from collections.abc import Callable, Mapping

import numpy as np

from memories.index.embedding import Embedder, Vector
from memories.index.languages import is_foreign

# The cosines of each model for these pairs, matched and mismatched, give its scales.
_ANSWERS = {
    "When does the library close?": "The reading rooms are open until eight in the evening.",
    "why was the flight delayed": "Fog kept every plane on the ground for three hours.",
    "How do I get a new password?": "Use the reset link on the sign-in page to choose another one.",
    "Who waters the plants?": "The gardener looks after the flowers on Tuesdays.",
    "price of a concert ticket": "Seats for the orchestra's performance cost forty euros.",
    "What made the server crash?": "The machine ran out of memory and the process was killed.",
    "Which glue holds wood?": "Join the timber with a resin adhesive and clamp it overnight.",
    "treatment for a sprained ankle": "Rest the injured foot and keep ice on the swelling.",
}
_REWORDINGS = {
    "The library closes at eight in the evening.": "The library is open until 8 pm.",
    "The flight was delayed by fog.": "Because of the fog, the plane left late.",
    "Passwords are reset on the sign-in page.": "You can choose a new password from the login page.",
    "The gardener waters the plants on Tuesdays.": "Every Tuesday the flowers are watered by the gardener.",
    "A concert ticket costs forty euros.": "Seats for the concert are 40 euros each.",
    "The server crashed because it ran out of memory.": "Lack of memory brought the server down.",
    "Use resin glue to join wood.": "Timber should be joined with a resin adhesive.",
    "Put ice on a sprained ankle.": "A twisted ankle should be cooled with ice.",
}
# The default model's cosines for unrelated and for reworded notes, which define `likeness`.
UNRELATED_NOTES, REWORDED_NOTES = 0.05, 0.78


def can_read(model: Embedder, *texts: str) -> bool:
    """Whether the model's cosine between these texts says anything of their meaning.

    To an English model all texts of one other language look alike, whatever they say.
    """
    return model.multilingual or not any(map(is_foreign, texts))


def closeness(model: Embedder, cosine: float) -> float:
    """How near a note is to a question that the model can read: about 0 if unrelated, and 1 for a reworded answer."""
    unrelated, answering = _question_scale(model)
    return (cosine - unrelated) / (answering - unrelated)


def likeness(model: Embedder, cosine: float) -> float:
    """How alike two notes are that the model can read: the cosine that the default model gives such a pair."""
    return float(np.interp(cosine, (-1, *_note_scale(model), 1), (-1, UNRELATED_NOTES, REWORDED_NOTES, 1)))


def cosine_at(model: Embedder, alike: float) -> float:
    """The inverse of `likeness`, for comparing many cosines with one threshold."""
    return float(np.interp(alike, (-1, UNRELATED_NOTES, REWORDED_NOTES, 1), (-1, *_note_scale(model), 1)))


def _scale(model: Embedder, pairs: Mapping[str, str], embed_first: Callable[[str], Vector]) -> tuple[float, float]:
    """Returns the mean cosine of the mismatched pairs, and of the matched ones."""
    cosines = np.array(list(map(embed_first, pairs))) @ np.array(list(map(model.embed, pairs.values()))).T
    matched = np.eye(len(cosines), dtype=bool)
    return float(cosines[~matched].mean()), float(cosines[matched].mean())


@functools.cache
def _question_scale(model: Embedder) -> tuple[float, float]:
    return _scale(model, _ANSWERS, model.embed_query)


@functools.cache
def _note_scale(model: Embedder) -> tuple[float, float]:
    return _scale(model, _REWORDINGS, model.embed)
