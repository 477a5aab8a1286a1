import pytest

from ranking.formulas.model_choice import ModelChoice, choose_model


@pytest.fixture
def set_model(cast):
    return lambda model: choose_model(cast.admin, cast.top, ModelChoice(model=model))
