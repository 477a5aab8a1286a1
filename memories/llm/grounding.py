"""Checks that what the language model wrote comes from what it was given."""

from typing import Annotated

from pydantic import AfterValidator

from memories.index.matching import terms_held
from memories.index.terms import query_terms, text_terms
from orgs.inputs import STORABLE

SHARE_FROM_THE_SOURCE = 0.6

Written = Annotated[str, AfterValidator(str.strip), STORABLE]


def figures(text: str) -> set[str]:
    """Returns the numbers, versions and ids in a text."""
    return {term for term in text_terms(text) if any(character.isdigit() for character in term)}


def support(written: str, source: str) -> float:
    """Returns the share of the written text's words, other than common ones, that the source has."""
    terms = text_terms(written).keys() & query_terms(written).keys()
    return len(terms & terms_held(written, source)) / len(terms) if terms else 0.0


def grounded(written: str, source: str) -> bool:
    """Whether the source has all of the written text's figures and most of its words."""
    return figures(written) <= figures(source) and support(written, source) >= SHARE_FROM_THE_SOURCE
