"""Saving a memory of a given age."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.core.drafts import Draft
from memories.save import save_memory


@pytest.fixture
def save_aged(cast):
    """`save_aged("text", 90, "correction")` saves as the member, by default in the top workspace."""

    def save(text, days=0, type="insight", workspace=None, **fields):
        draft = Draft(text=text, type=type, saved_at=timezone.now() - timedelta(days=days), **fields)
        return save_memory(cast.member, workspace or cast.top, draft).memory

    return save
