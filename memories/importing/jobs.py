"""An import's life: surveyed, run by one process at a time, and ended with nothing of the file left behind."""

from dataclasses import asdict
from typing import Any, cast

from django.utils import timezone

from memories.importing.dates import DateOrder
from memories.importing.survey import Survey
from memories.models.imports import ImportJob
from orgs.access import Actor
from orgs.errors import Conflict


class ImportStopped(Conflict):
    """Someone else ended the import, or moved it on."""


def actor_of(job: ImportJob) -> Actor:
    return Actor.stored(job.user, session=job.session)


def date_order_of(job: ImportJob) -> DateOrder | None:
    return cast(DateOrder, job.date_order) or None


def surveyed(found: Survey) -> dict[str, Any]:
    """A survey as the job's fields."""
    return {"survey": asdict(found), "date_order": found.date_order or ""}


def advance(job: ImportJob, **changes: Any) -> None:
    """Saves the changes, unless the job has changed since it was read. Inside a transaction, that undoes the rest."""
    changes = {"attempts": 0, "touched_at": timezone.now(), **changes}
    if not ImportJob.objects.filter(pk=job.pk, state=job.state, cursor=job.cursor).update(**changes):
        raise ImportStopped("The import was stopped, or taken over by another process.")
    for name, value in changes.items():
        setattr(job, name, value)
