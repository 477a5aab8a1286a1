"""Asking a question as search would, without recording it."""

from datetime import date

from orgs.access import Actor
from ranking.fade.setting import Setting
from ranking.queries import Query
from ranking.score import Scored
from ranking.search.candidates import Retrieval
from ranking.search.ordering import order
from ranking.search.search import retrieve
from ranking.tuning.questions import SavedQuestion

PAGE = 10
STRENGTHS = [step / 20 for step in range(21)]


def ask(actor: Actor, question: SavedQuestion, limit: int = PAGE) -> Retrieval:
    # Without a token's own `also`, so that everyone who tunes sees the same results.
    return retrieve(actor, question.workspace, Query(query=question.query, limit=limit, also=[]))


def faded(retrieval: Retrieval, strength: float, today: date) -> list[Scored]:
    """Orders a retrieval by Memories Fade, whatever model is in force. The strength applies to no other."""
    return order(retrieval, Setting(enabled=True, strength=strength, model="fade", version=0), today)


def strengths_with(today: float) -> list[float]:
    """Returns the strengths to score. Today's is among them, so that an equally good one is never recommended."""
    return STRENGTHS if today in STRENGTHS else [*STRENGTHS, today]
