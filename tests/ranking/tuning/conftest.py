import pytest

from ranking.fade.changes import FadeChange, change_fade
from ranking.tuning.questions import NewQuestion, save_question


@pytest.fixture
def expect_first(cast):
    """`expect_first("query", memory)` saves the question in the memory's workspace."""

    def save(query, *memories):
        new = NewQuestion(query=query, expected=[memory.id for memory in memories])
        return save_question(cast.member, memories[0].workspace, new)[0]

    return save


@pytest.fixture
def set_fade(cast):
    return lambda **values: change_fade(cast.admin, cast.top, FadeChange(**values))


@pytest.fixture
def outdated(cast, save_aged, expect_first):
    """A question whose new answer is under an old note that is worded more like it: a higher strength lifts it."""

    def save(workspace=None):
        old = save_aged("We keep logs for 14 days.", 700, "correction", workspace)
        text = "After the security review we keep application and access logs for 90 days."
        new = save_aged(text, 2, "correction", workspace)
        save_aged("Lunch is at noon.", 700, "correction", workspace)
        return expect_first("How long do we keep logs?", new), old, new

    return save
