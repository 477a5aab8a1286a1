"""All five models on the saved questions, from one retrieval per question."""

from dataclasses import dataclass, replace
from datetime import date

from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.setting import Setting, stored_setting
from ranking.formulas.registry import MODELS
from ranking.search.ordering import order
from ranking.tuning.jobs import MOST_AT_ONCE
from ranking.tuning.quality import Quality, reciprocal
from ranking.tuning.questions import SavedQuestion, covered_questions
from ranking.tuning.retrievals import PAGE, ask


@dataclass(frozen=True, slots=True)
class Standing:
    model: str
    quality: Quality
    better: int
    worse: int
    """How many questions, against the model in use."""


@dataclass(frozen=True, slots=True)
class Comparison:
    setting: Setting
    ranks: list[tuple[SavedQuestion, dict[str, int | None]]]
    """For each question, its answer's rank under each model."""
    left_out: int

    @property
    def standings(self) -> list[Standing]:
        return list(map(self._standing, MODELS))

    @property
    def leader(self) -> Standing:
        """The model that does best. A tie goes to the one in use."""
        return max(self.standings, key=lambda each: (round(each.quality.mrr, 9), each.model == self.setting.model))

    def _standing(self, model: str) -> Standing:
        gains = [reciprocal(ranks[model]) - reciprocal(ranks[self.setting.model]) for _, ranks in self.ranks]
        quality = Quality.of([ranks[model] for _, ranks in self.ranks])
        return Standing(model, quality, sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains))


def compare_models(actor: Actor, workspace: Workspace, today: date) -> Comparison:
    """Ranks the saved questions under every model, with the switch and the strength as they are saved."""
    answered = [question for question in covered_questions(actor, workspace) if question.answers]
    setting = stored_setting(workspace.organization_id)
    asked = answered[-MOST_AT_ONCE:]
    ranks = [(question, _ranks(actor, question, setting, today)) for question in asked]
    return Comparison(setting, ranks, len(answered) - len(asked))


def _ranks(actor: Actor, question: SavedQuestion, setting: Setting, today: date) -> dict[str, int | None]:
    retrieval = ask(actor, question)
    pages = {model: order(retrieval, replace(setting, model=model), today)[:PAGE] for model in MODELS}
    return {model: question.rank_on(scored.candidate for scored in page) for model, page in pages.items()}
