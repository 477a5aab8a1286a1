"""A month of searches in the demo, so that its Usage page has something to show."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import cycle
from typing import Any

from django.db.models import F

from orgs.access import Actor
from orgs.models import Workspace
from ranking.models import SearchRecord
from ranking.queries import Query
from ranking.search.search import search
from ranking.usage.feedback import Feedback, give_feedback
from ranking.usage.totals import count_next_records

DAYS = 21


def add_searches(workspace: Workspace, searches: Sequence[Mapping[str, Any]], askers: Sequence[Actor]) -> None:
    """Runs each search `times` times, dates the records back over the last weeks, and counts them."""
    places = cycle(range(DAYS * len(askers)))
    for asked in searches:
        for place in (next(places) for _ in range(asked.get("times", 1))):
            asker = askers[place % len(askers)]
            search_id = search(asker, workspace, Query(query=asked["query"])).search_id
            assert search_id
            age = timedelta(days=place * place // 7 % DAYS, minutes=1)
            SearchRecord.objects.filter(id=search_id).update(created_at=F("created_at") - age)
        if "helpful" in asked and search_id:
            give_feedback(asker, workspace, search_id, Feedback(helpful=asked["helpful"]))
    while count_next_records(workspace):
        pass
