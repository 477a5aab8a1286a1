import os

from celery import Celery
from celery.schedules import crontab

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")

app = Celery("korium")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(
    [
        "memories.index",
        "memories.curation",
        "memories.importing",
        "memories.extraction",
        "memories.llm",
        "ranking",
        "ranking.brief",
        "ranking.fade",
        "ranking.tuning",
        "ranking.upkeep",
    ]
)


def _every(seconds: int, task: str) -> dict[str, object]:
    # Expiring, or a stopped worker would come back to a pile of identical runs.
    return {"task": task, "schedule": seconds, "options": {"expires": seconds}}


app.conf.beat_schedule = {
    "finish indexing": _every(30, "memories.index.tasks.finish_indexing"),
    "resume imports": _every(30, "memories.importing.tasks.resume_imports"),
    "resume extractions": _every(60, "memories.extraction.tasks.resume_extractions"),
    "resume examinations": _every(60, "memories.extraction.tasks.resume_examinations"),
    "find entities": _every(15, "memories.extraction.tasks.find_entities"),
    "resume sweeps": _every(60, "ranking.tuning.tasks.resume_sweeps"),
    "resume scans": _every(60, "memories.review.tasks.resume_scans"),
    "count recalls": _every(15, "ranking.search.tasks.count_recalls"),
    "queue stale memories": _every(3600, "memories.review.tasks.queue_stale_memories"),
    "drop old searches": _every(3600, "ranking.search.tasks.drop_old_searches"),
    # It applies once a day to each workspace, so the later hours only finish what a killed worker left.
    "nightly upkeep": {"task": "ranking.upkeep.tasks.nightly_upkeep", "schedule": crontab(hour="3-23", minute=0)},
}
