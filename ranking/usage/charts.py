"""Searches and saves a day as stacked bars, one part for people and one for each agent."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from ranking.usage.schemas import Activity, UsageDay

# With the people and the other agents, as many as there are colours.
AGENTS_DRAWN = 3


@dataclass(frozen=True, slots=True)
class BarChart:
    title: str
    series: list[str]
    bars: list[tuple[date, int, list[int]]]
    """Each day, its total, and its value in each series."""

    @property
    def highest(self) -> int:
        return max(1, *(total for _, total, _ in self.bars))

    @property
    def total(self) -> int:
        return sum(total for _, total, _ in self.bars)


def totals_by_agent(days: Sequence[UsageDay]) -> list[tuple[int, str, Activity]]:
    """Each agent's id, name and activity over all the days, the busiest first."""
    searches: Counter[tuple[int, str]] = Counter()
    saves: Counter[tuple[int, str]] = Counter()
    for agent in (agent for day in days for agent in day.agents):
        searches[agent.id, agent.name] += agent.searches
        saves[agent.id, agent.name] += agent.saves
    busiest = (searches + saves).most_common()
    return [(*agent, Activity(searches=searches[agent], saves=saves[agent])) for agent, _ in busiest]


def bar_chart(title: str, days: Sequence[UsageDay], value: Callable[[Activity], int]) -> BarChart:
    agents = totals_by_agent(days)
    drawn = agents[:AGENTS_DRAWN]
    series = ["People", *(name for _, name, _ in drawn), *(["Other agents"] if len(agents) > len(drawn) else [])]
    bars = []
    for day in days:
        own = {agent.id: value(agent) for agent in day.agents}
        parts = [value(day.people), *(own.get(agent_id, 0) for agent_id, _, _ in drawn)]
        bars.append((day.day, value(day), [*parts, value(day) - sum(parts)][: len(series)]))
    return BarChart(title, series, bars)
