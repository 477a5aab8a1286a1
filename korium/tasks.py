"""Every feature's background work: the kinds of job that the runner steps, and what beat starts on a schedule."""

from typing import Any

from celery import Task
from celery.schedules import crontab
from django.conf import settings

from korium.celery import app
from memories.extraction import tasks as extraction
from memories.importing import tasks as importing
from memories.index import tasks as index
from memories.review import tasks as review
from orgs import jobs
from orgs.oauth import tasks as oauth
from orgs.sign_in import tasks as sign_in
from ranking.brief import tasks as brief
from ranking.fade import tasks as fade
from ranking.search import tasks as search
from ranking.tuning import tasks as tuning
from ranking.upkeep import tasks as upkeep
from ranking.usage import tasks as usage

HOUR = 3600

jobs.JOB_KINDS[:] = [
    index.EMBEDDING,
    importing.IMPORT,
    extraction.EXTRACTION,
    extraction.EXAMINATION,
    tuning.SWEEP,
    review.DUPLICATE_SCAN,
    extraction.ENTITY_SCAN,
    usage.USAGE_TOTALS,
    index.REBUILD,
    index.MODEL_CHANGE,
    index.GRAPH,
    upkeep.UPKEEP,
]

# Started by requests. They are listed so that a worker imports them.
ON_DEMAND = [brief.count_brief, fade.announce]


def _every(seconds: int, task: Task) -> dict[str, Any]:
    # Runs expire, or a stopped worker would come back to a pile of identical ones.
    return {"task": task.name, "schedule": seconds, "options": {"expires": seconds}}


app.conf.beat_schedule = {
    entry["task"]: entry
    for entry in [
        _every(settings.KORIUM_BEAT_SECONDS, jobs.wake_waiting_organizations),
        _every(settings.KORIUM_BEAT_SECONDS, search.count_recalls),
        _every(HOUR, importing.drop_old_imports),
        _every(HOUR, oauth.clear_unused_oauth_clients),
        _every(HOUR, review.queue_stale_memories),
        _every(HOUR, search.drop_old_searches),
        _every(HOUR, sign_in.clear_expired_sign_ins),
        _every(HOUR, tuning.drop_old_sweeps),
        _every(HOUR, usage.drop_expired_usage),
        # It applies once a day to each workspace. The later hours serve a machine that was off at three.
        {"task": upkeep.start_nightly_upkeep.name, "schedule": crontab(hour="3-23", minute=0)},
    ]
}
