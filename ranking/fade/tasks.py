from celery import shared_task

from ranking.fade import broadcast

# A queue with a worker of its own, so that no import delays a change to the Fade.
QUEUE = "settings"


@shared_task
def announce(organization_id: int, version: int) -> None:
    broadcast.publish(organization_id, version)
