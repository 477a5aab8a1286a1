"""A result's score written out in full, so that each row of support's table explains itself."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from ranking.formulas.registry import arithmetic
from ranking.score import IMPORTANCE_WEIGHT, Origin

_WITHOUT_MATCH = {
    Origin.BELOW_PAGE: "It came from below the page, so its own match is not counted.",
    Origin.LINKED: "It came through a link, so its own match is not counted.",
}


def with_arithmetic(result: Mapping[str, Any], model: str) -> dict[str, Any]:
    """Adds `base_score`, `cap` and `formula` to a recorded or a fresh result."""
    base_score = result["final_score"] - result["fade_part"]
    uncapped = result["match"] + IMPORTANCE_WEIGHT * result["importance"]
    cap = base_score if model == "fade" and not isclose(base_score, uncapped, abs_tol=1e-9) else None
    if model == "fade":
        base = f"match {result['match']:.3f} + {IMPORTANCE_WEIGHT} × importance {result['importance']:.2f}"
        if cap is not None:
            base = f"min({base}, cap {cap:.3f})"
        sentences = [
            f"{base} − fade {abs(result['fade_part']):.3f} = {result['final_score']:.3f}.",
            _WITHOUT_MATCH.get(result["origin"], "") if result["match"] == 0 else "",
            "The cap is the lowest base_score among the first page’s matches." if cap is not None else "",
            "It is weak, which moves no score under this model." if result["weak"] else "",
        ]
    else:
        sentences = [
            f"{arithmetic(model, result['parts'], 3)} = {result['final_score']:.3f}.",
            "It is weak, so it comes after every result that is not, whatever its score." if result["weak"] else "",
        ]
    return {**result, "base_score": base_score, "cap": cap, "formula": " ".join(filter(None, sentences))}
