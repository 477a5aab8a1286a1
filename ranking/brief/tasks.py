from datetime import datetime
from uuid import UUID

from celery import shared_task

from memories.core.recalls import Recall, record_recalls


@shared_task
def count_brief(memory_ids: list[str], at: str) -> None:
    record_recalls(Recall(UUID(memory_id), datetime.fromisoformat(at)) for memory_id in memory_ids)
