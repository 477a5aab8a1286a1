"""Search results, with what their cards show besides the result's own fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from memories.core.cards import as_cards
from memories.core.prose import without_markup
from memories.models import Memory
from orgs.models import Workspace
from ranking.search.schemas import Result

QUERY_IN_ADDRESS = 200
PASSAGE_IN_ADDRESS = 80
CONFLICTS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class ResultCard:
    number: int
    result: Result
    memory: Memory
    url: str
    newer: Memory | None
    conflicts: list[Memory]

    @property
    def section(self) -> str:
        return "" if self.result.heading in (None, self.result.title) else str(self.result.heading)

    @property
    def text(self) -> str:
        result = self.result
        is_document = result.turn is None and (result.title or result.heading)
        return without_markup(result.text, result.heading or result.title) if is_document else result.text


def result_cards(workspace: Workspace, results: Sequence[Result], words: str) -> list[ResultCard]:
    """Returns a card for each result, in one query. `words` are marked on the page that a card opens."""
    ids = {each for result in results for each in (result.memory_id, result.newer, *result.conflicts[:CONFLICTS_SHOWN])}
    memories = as_cards(Memory.objects.select_related("workspace")).in_bulk(ids - {None})
    return [
        ResultCard(
            number=number,
            result=result,
            memory=memories[result.memory_id],
            url=_url(workspace, result, words),
            newer=memories.get(result.newer),
            conflicts=[memories[each] for each in result.conflicts[:CONFLICTS_SHOWN] if each in memories],
        )
        for number, result in enumerate(results, 1)
        if result.memory_id in memories  # It may have been forgotten since the search.
    ]


def _url(workspace: Workspace, result: Result, words: str) -> str:
    """Returns the address of the memory's page, opened at the turn or passage that was found."""
    kwargs = {**workspace.url_kwargs, "workspace": result.workspace, "memory_id": result.memory_id}
    query, fragment = {"q": words[:QUERY_IN_ADDRESS]}, None
    if result.turn:
        query["turn"], fragment = str(result.turn), f"turn-{result.turn}"
    elif result.truncated or result.heading:
        query["passage"], fragment = result.text.strip()[:PASSAGE_IN_ADDRESS], "found"
    return reverse("memory", kwargs=kwargs, query=query, fragment=fragment)
