"""Putting the cast's organization on the model for many languages."""

import pytest

from memories.index.model_change import finish_change
from memories.language.choice import LanguageChange, change_language


def use_language(cast, language):
    """Chooses it, and does the worker's part."""
    change_language(cast.admin, cast.top, LanguageChange(language=language))
    list(finish_change(cast.organization.id))


@pytest.fixture
def many_languages(cast):
    use_language(cast, "many")
