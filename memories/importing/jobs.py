"""Reading and advancing an import's job row."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from memories.importing.options import ImportOptions
from memories.models.imports import ImportJob, RowOutcome
from orgs.access import Actor
from orgs.errors import Conflict

MAX_LISTED_REFUSALS = 100_000

# The job's counter for each outcome.
_COUNTERS: dict[str, str] = {
    RowOutcome.ADD: "added",
    RowOutcome.RESTORE: "added",
    RowOutcome.GROW: "added",
    RowOutcome.REPLACE: "changed",
    RowOutcome.UPDATE: "changed",
    RowOutcome.MOVE: "moved",
    RowOutcome.PROPOSE: "already_there",
    RowOutcome.ADOPT: "already_there",
    RowOutcome.KEEP: "already_there",
    RowOutcome.REFUSE: "refused",
}


class ImportStopped(Conflict):
    """Someone else ended the import, or moved it on."""


def actor_of(job: ImportJob) -> Actor:
    return Actor.stored(job.user, job.token, session=job.session)


def options_of(job: ImportJob) -> ImportOptions:
    return ImportOptions.model_validate(job.options)


def count_outcomes(outcomes: Iterable[tuple[str, int]]) -> Counter[str]:
    """Sums (outcome, number of rows) pairs under the names of the job's counters."""
    counts: Counter[str] = Counter()
    for outcome, rows in outcomes:
        counts[_COUNTERS[outcome]] += rows
    return counts


def advance(job: ImportJob, **changes: Any) -> None:
    """Saves changes to the job. Raises ImportStopped if it has moved since it was read, which rolls a batch back."""
    changes = {"attempts": 0, "touched_at": timezone.now(), **changes}
    if not ImportJob.objects.filter(pk=job.pk, state=job.state, cursor=job.cursor).update(**changes):
        raise ImportStopped("The import was stopped, or taken over by another process.")
    for name, value in changes.items():
        setattr(job, name, value)
