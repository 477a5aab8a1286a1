"""Every page, REST route and MCP tool costs what it returns, however much the organization holds."""

import re
from collections import Counter
from datetime import timedelta
from functools import partial
from itertools import count
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.test import Client
from django.urls import get_resolver, reverse
from django.utils import timezone

from korium.api_docs.urls import openapi_document
from korium.mcp.server import TOOLS
from memories.models import Link, Memory, Turn
from memories.models.extraction import Entity, EntityKind, Mention
from memories.models.review import Kind, Reason, ReviewItem
from orgs.errors import KoriumError
from orgs.models import AuditEntry, Invitation, Token, User, Workspace, WorkspacePermission
from ranking.models.tuning import Answer, Question

# More than any list shows at once.
MANY = 110
LONG = 25_000
RETURN_WHOLE_TEXTS = {"route list_memories", "route list_entity_memories", "route get_history"}
UNDOING = {"route undo", "route preview_undo"}
# These read the ids of a sample that is larger than the crowd.
SAMPLING = {"page archiving-preview", "page entities"}
FORGETTING = {"page forget", "route forget_memory", "route list_copies"}
DATES = ("saved_at", "current_since", "labelled_at", "saved_again_at")


class Crowd:
    """Adds more of everything around the note that the routes' addresses name."""

    def __init__(self, cast, rows):
        self.cast, self.numbers = cast, count()
        self.note = Memory.objects.get(id=rows.addresses["memory_id"])
        self.oldest = self.note.predecessors.get()
        self.entity_id = rows.addresses["entity_id"]

    def relate(self, size):
        """Gives the note more versions and links."""
        self._add_versions(size)
        linked = self._memories(size)
        Link.objects.bulk_create(Link(source=a, target=b) for m in linked for a, b in [(m, self.note), (self.note, m)])

    def grow(self, size):
        """Adds workspaces, people, tokens, invitations, memories, tags, entities, review items and audit entries."""
        self._add_people(size)
        notes = self._memories(size)
        Mention.objects.bulk_create(Mention(entity_id=self.entity_id, memory=memory) for memory in notes)
        entities = Entity.objects.bulk_create(
            Entity(workspace=self.cast.top, key=name, name=name, kind=EntityKind.TOPIC) for name in self._names(size)
        )
        Mention.objects.bulk_create(Mention(entity=e, memory=m) for e, m in zip(entities, notes, strict=True))
        self._add_review_items(size)
        self._add_transcripts(size)
        session = {"organization": self.cast.organization, "workspace": self.cast.top, "user": self.cast.admin.user}
        AuditEntry.objects.bulk_create(
            AuditEntry(action="question.saved", session=name, **session) for name in self._names(size)
        )

    def ask_about_the_oldest_version(self):
        question = Question.objects.create(workspace=self.cast.top, query="When do we deploy?")
        Answer.objects.create(question=question, memory=self.oldest)

    def lengthen(self, characters):
        """Adds to every text, without indexing the addition."""
        longer = Concat(F("text"), Value(" And so on." * (characters // 11)), output_field=Memory.text.field)
        Memory.objects.notes().filter(source="crowd").update(text=longer)
        Turn.objects.filter(memory__source="crowd").update(text=longer)

    def _names(self, size):
        return [f"n{next(self.numbers):05}" for _ in range(size)]

    def _memories(self, size, **fields):
        dates = dict.fromkeys(DATES, timezone.now() - timedelta(days=40))
        return Memory.objects.bulk_create(
            Memory(
                workspace=self.cast.top,
                **{"text": f"Note {name}.", "tags": [name], "digest": name, "wording_digest": name} | dates | fields,
                type="decision",
                source="crowd",
            )
            for name in self._names(size)
        )

    def _add_people(self, size):
        organization, admin = self.cast.organization, self.cast.admin.user
        places = Workspace.objects.bulk_create(
            Workspace(organization=organization, slug=name, name=name) for name in self._names(size)
        )
        long_ago = dict.fromkeys(DATES, timezone.now() - timedelta(days=400))
        Memory.objects.bulk_create(Memory(workspace=place, text="Old.", type="drift", **long_ago) for place in places)
        people = User.objects.bulk_create(User(email=f"{name}@acme.example") for name in self._names(size))
        role = WorkspacePermission.objects.get(user=self.cast.member.user, content_object=self.cast.top).permission
        WorkspacePermission.objects.bulk_create(
            WorkspacePermission(user=person, content_object=self.cast.top, permission=role) for person in people
        )
        agent = {"kind": "agent", "organization": organization, "default_workspace": self.cast.top}
        Token.objects.bulk_create(
            Token(owner=owner, name=name, hash=name, **agent)
            for owner, name in zip([*people, *[admin] * size], self._names(2 * size), strict=True)
        )
        offer = {"organization": organization, "role": "viewer", "emailed": True, "invited_by": admin}
        invitations = Invitation.objects.bulk_create(
            Invitation(email=f"{name}@acme.example", hash=name, expires_at=timezone.now() + timedelta(1), **offer)
            for name in self._names(size)
        )
        self.cast.top.invitations.add(*invitations)

    def _add_versions(self, size):
        versions = self._memories(size, status="replaced")
        for version in versions:
            version.replaced_by, self.oldest = self.oldest, version
        Memory.objects.bulk_update(versions, ["replaced_by"])
        Answer.objects.filter(memory__status="replaced").update(memory=self.oldest)

    def _add_review_items(self, size):
        pairs = zip(self._memories(size), self._memories(size), strict=True)
        kind = {"workspace": self.cast.top, "kind": Kind.CONFLICT, "reason": Reason.NUMBER}
        ReviewItem.objects.bulk_create(ReviewItem(memory=new, other=old, group=uuid4(), **kind) for new, old in pairs)

    def _add_transcripts(self, size):
        moments = dict.fromkeys(["saved_at", "saved_again_at"], timezone.now())
        Turn.objects.bulk_create(
            Turn(memory=chat, number=1, speaker="ops", text="Hello.", **moments)
            for chat in self._memories(size, text="", turn_count=1)
        )


def page_visits(cast, rows):
    browser = Client()
    browser.force_login(cast.admin.user)
    known = rows.addresses | {"job_id": rows.addresses["import_id"], "field": "also", "purpose": "import"}
    addresses = {
        name: reverse(name, kwargs={parameter: known[parameter] for parameter in parameters})
        for name, ([(pattern, parameters), *_], *_) in get_resolver().reverse_dict.items()
        if isinstance(name, str) and re.match("w/|account/|$", pattern) and set(parameters) <= known.keys()
    }
    for name in ("search", "answer", "tuning-preview"):
        addresses[f"{name} with a query"] = f"{addresses[name]}?q=deploy"
    return {f"page {name}": partial(lambda url: browser.get(url).content, url) for name, url in addresses.items()}


def rest_calls(client, rows):
    other = {"other_id": rows.own_addresses["close_memory"]["memory_id"]}
    usual = other | {"text": "We deploy hourly.", "type": "insight", "query": "deploy", "role": "member"}
    usual |= {"expected": [rows.addresses["memory_id"]], "memories": [{"text": "A note."}], "name": "A name"}
    document = openapi_document()

    def call(path, method, operation):
        name = operation["operationId"]
        given = rows.requests.get(name, {})
        content = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        shape = document["components"]["schemas"].get(content.get("schema", {}).get("$ref", "").split("/")[-1], {})
        body = given.get("body") or {field: usual[field] for field in shape.get("required", []) if field in usual}
        options = {"content_type": given["media_type"]} if "media_type" in given else {}
        send, url = getattr(client, method), path.format(**rows.path(name))
        return send(url, None if method == "get" else body, query_params=given.get("query"), **options).content

    return {
        f"route {operation['operationId']}": partial(call, path, method, operation)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        if path.startswith("/api/")
    }


def tool_calls(cast, rows):
    agent = cast.with_token(cast.admin, "agent", default_workspace=cast.top)
    usual = {name: rows.addresses[name] for name in ("memory_id", "search_id")} | {"query": "deploy", "helpful": True}
    usual["other_id"] = rows.own_addresses["close_memory"]["memory_id"]

    def call(tool, actor=agent):
        arguments = {name: usual[name] for name in tool.definition.input_schema.get("required", [])}
        try:
            return tool.call(actor, arguments or ({} if tool.read_only else {"text": "We decided to deploy hourly."}))
        except KoriumError as refusal:
            return refusal.message

    calls = {f"tool {name}": partial(call, tool) for name, tool in TOOLS.items()}
    lost = cast.with_token(cast.admin, "agent")
    return calls | {"tool with no default workspace": partial(call, TOOLS["korium_brief"], lost)}


@pytest.fixture
def measure(cast, api, rows, cost_of):
    """Returns each entrance's reply size and cost. Each meets the same rows, whatever the last one changed."""
    entrances = page_visits(cast, rows) | rest_calls(api(cast.admin), rows) | tool_calls(cast, rows)

    def one(work):
        with transaction.atomic():
            reply, cost = cost_of(work)
            transaction.set_rollback(True)
        return len(reply), cost

    def every():
        connection.check_constraints()
        connection.cursor().execute("ANALYZE")
        return {name: one(work) for name, work in entrances.items()}

    return every


def grown(before, after, slack):
    """Names what makes more queries than before, or reads more than its longer reply explains."""
    found = {}
    for name, (size, cost) in after.items():
        size_before, cost_before = before[name]
        # Caches spare or add a few queries. One for each row would add MANY.
        if cost.queries > cost_before.queries + 10:
            most = Counter(statement[:200] for _, statement in cost.statements).most_common(1)
            found[name] = f"{cost_before.queries} queries, then {cost.queries}: {most}"
        elif cost.bytes_read - cost_before.bytes_read > 2 * max(0, size - size_before) + slack:
            largest = re.sub(r"SELECT .{200,}? FROM", "SELECT … FROM", max(cost.statements)[1])[:300]
            found[name] = f"read {cost_before.bytes_read} bytes, then {cost.bytes_read}: {largest}"
    return found


def longer_replies(before, after, slack):
    return {name: (before[name][0], size) for name, (size, _) in after.items() if size > before[name][0] + slack}


def without(excused, found):
    return {name: reason for name, reason in found.items() if name not in excused}


@pytest.mark.slow
def test_cost_follows_the_reply_as_rows_multiply_and_texts_grow(cast, rows, measure, subtests):
    crowd = Crowd(cast, rows)
    crowd.ask_about_the_oldest_version()
    crowd.relate(MANY)
    crowd.grow(2 * MANY)
    crowd.lengthen(LONG)
    start = measure()

    crowd.lengthen(LONG)
    longer = measure()
    with subtests.test("longer texts"):
        assert not grown(start, longer, slack=LONG)
        assert not without(RETURN_WHOLE_TEXTS, longer_replies(start, longer, slack=LONG))

    crowd.relate(MANY)
    related = measure()
    with subtests.test("more versions and links"):
        # Their ids are read, and forgetting reads the rows that it would erase.
        assert not without(FORGETTING | SAMPLING, grown(longer, related, slack=250 * MANY))

    crowd.grow(MANY)
    crowded = measure()
    with subtests.test("more of everything else"):
        # An undo must read every later audit entry, to see what builds on the session.
        assert not without(UNDOING | SAMPLING, grown(related, crowded, slack=40 * MANY))
        assert not longer_replies(related, crowded, slack=40 * MANY)
