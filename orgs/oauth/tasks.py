from celery import shared_task

from orgs.oauth.grants import clear_unused


@shared_task
def clear_unused_oauth_clients() -> None:
    clear_unused()
