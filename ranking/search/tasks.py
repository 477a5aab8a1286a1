from celery import shared_task

from ranking.search import records


@shared_task
def count_recalls() -> None:
    records.count_recalls()


@shared_task
def drop_old_searches() -> None:
    records.drop_old_searches()
