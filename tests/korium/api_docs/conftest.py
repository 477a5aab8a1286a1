"""Something real at every address, so that generated requests get past 404."""

from dataclasses import dataclass
from uuid import uuid4

import pytest

from korium.api_docs.schema import EXAMPLE_BODIES
from memories.models.extraction import Entity, EntityKind
from memories.models.imports import ImportJob
from memories.models.review import Kind, Reason, ReviewItem
from ranking.models.tuning import Sweep

TOP = "/api/v1/orgs/acme/workspaces/acme/"


@dataclass
class Rows:
    memory_ids: list[str]
    addresses: dict
    """Path parameters for any route."""
    own_addresses: dict
    """By operation id, for a route that needs a row in a certain state."""
    requests: dict
    """By operation id, a body or a query that succeeds, where a generated one seldom does."""

    def path(self, operation_id):
        return self.addresses | self.own_addresses.get(operation_id, {})


@pytest.fixture
def rows(cast, api):
    def post(route, **body):
        reply = api(cast.admin).post(TOP + route, body)
        assert reply.status_code < 300, reply.content
        return reply.json()

    old = post("memories/", text="Deploys freeze on Mondays.")["id"]
    chat = post("memories/", turns=[{"speaker": "ops", "text": "We decided to deploy from Kubernetes."}])["id"]
    note = post("memories/", text="We deploy twice a day.", replaces=old, links=[chat], tags=["ops"])["id"]
    ended = post("memories/", text="The old wiki is read-only.")["id"]
    post(f"memories/{ended}/archive/")
    problem = post("memories/", text="The build is flaky.", open=True, session="stand-up")["id"]
    rival = post("memories/", text="Releases go out once a week.")["id"]
    post(f"memories/{rival}/conflict/", other_id=note)
    post("review/scan/")

    def item(kind, **pair):
        raised = ReviewItem.objects.create(workspace=cast.top, kind=kind, reason=Reason.CHANGE, group=uuid4(), **pair)
        return str(raised.pk)

    def entity(name):
        made = Entity.objects.create(workspace=cast.top, key=name.lower(), name=name, kind=EntityKind.SERVICE)
        made.mentions.create(memory_id=chat)
        return made.pk

    addresses = {
        "entity_id": entity("K8s"),
        "extraction_id": post("extract/", memory_id=chat)["id"],
        "item_id": (conflict := item(Kind.CONFLICT, memory_id=problem, other_id=note)),
        "question_id": post("questions/", query="How often do we deploy?", expected=[note])["id"],
        "sweep_id": str(Sweep.objects.create(workspace=cast.top, user=cast.admin.user, strength=0.2).pk),
        "search_id": post("search/", query="deploys")["search_id"],
        "import_id": str(ImportJob.objects.create(workspace=cast.top, user=cast.admin.user, file_name="notes.csv").pk),
        "org": "acme",
        "workspace": "acme",
        "memory_id": note,
        "person_id": cast.viewer.user.pk,
        "invitation_id": post("members/", email="invited@acme.example", role="viewer")["id"],
    }
    own_addresses = {
        "restore_memory": {"memory_id": ended},
        "reinstate_memory": {"memory_id": old},
        "close_memory": {"memory_id": problem},
        "review_archive": {"item_id": item(Kind.STALE, memory_id=rival)},
    }
    requests = {name: {"body": body} for name, body in EXAMPLE_BODIES.items()} | {
        "forget_scope": {"query": {"scope": "nobody"}},
        "start_import": {
            "query": {"name": "notes.csv"},
            "body": b"text\nA row.\n",
            "media_type": "application/octet-stream",
        },
        "merge_entity": {"body": {"into": entity("Kubernetes")}},
        "preview_undo": {"query": {"session": "stand-up"}},
        "review_in_bulk": {"body": {"ids": [conflict], "action": "keep_both"}},
    }
    return Rows([chat, note, old], addresses, own_addresses, requests)
