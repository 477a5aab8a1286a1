from django.utils import timezone

from memories.core.bulk_insert import embed_batch
from memories.core.drafts import Draft
from memories.core.unsaved import Unsaved
from memories.models.review import DuplicateScan
from memories.review import tasks
from orgs.jobs import wake_waiting_organizations
from ranking.search.records import count_recalls
from tests.support.notes import add_memories
from tests.support.services import wait_until


def test_a_worker_resumes_a_lost_scan_and_queues_what_searches_find_stale(celery_worker, desk, cast):
    drafts = [Draft(text=f"Keep {number} replicas.", type="decision") for number in (3, 4)]
    add_memories(cast.member, desk.workspace, embed_batch([Unsaved.of(cast.member, desk.workspace, d) for d in drafts]))
    DuplicateScan.objects.create(workspace=desk.workspace, session="scan")
    flaky = desk.save("The linter is flaky.", type="drift", age=60)
    desk.found("flaky linter")
    count_recalls()
    assert desk.again(flaky).usage.recent_recalls(timezone.now().date()) == 1
    wake_waiting_organizations.delay()
    tasks.queue_stale_memories.delay()
    wait_until(lambda: {item.kind for item in desk.items()} == {"conflict", "stale"})
