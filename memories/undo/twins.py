"""Keeps an undo from leaving two current memories with one key, or with the same title and words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

from django.db.models import Q

from memories.core.steps import Created, Updated
from memories.models import Memory
from memories.types import Status
from memories.undo.reversal import Part
from orgs.models import AuditEntry, Workspace

Identity = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _State:
    status: str
    scope: str
    key: str
    title: str
    digest: str
    wording_digest: str

    @property
    def identity(self) -> Identity | None:
        """What no two current memories should share. None unless it is current."""
        if self.status != Status.CURRENT:
            return None
        return ("key", self.scope, self.key) if self.key else ("text", self.title, self.wording_digest or self.digest)


_FIELDS = [field.name for field in fields(_State)]


class Twins:
    """Simulates the undo in memory, so that a preview reaches the same verdicts as the undo itself."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._states: dict[str, _State | None] = {}
        """None for a memory that the undo deletes."""
        self._holders: dict[Identity | None, set[str]] = defaultdict(set)

    def load(self, parts: Iterable[Part]) -> None:
        """Reads the memories whose identity these parts change, and the current ones that they could collide with."""
        steps = [step for part in parts for step in part.steps if isinstance(step, Updated) and _restored(step)]
        rows = Memory.objects.filter(workspace=self._workspace).values("id", *_FIELDS)
        changed = list(rows.filter(id__in=[step.memory for step in steps]))
        alike = Q()
        for name in ("key", "digest", "wording_digest"):
            values = {value for row in (*changed, *map(_restored, steps)) if (value := row.get(name))}
            alike |= Q(**{f"{name}__in": values})
        for row in (*changed, *rows.filter(alike, status=Status.CURRENT)):
            if (memory_id := str(row["id"])) not in self._states:
                self._set(memory_id, _State(**{name: row[name] for name in _FIELDS}))

    def would_arise(self, entry: AuditEntry, part: Part) -> bool:
        outcome = self._outcome(part)
        for memory_id, state in outcome.items():
            if state and state.identity and memory_id not in self._holders[state.identity]:
                twins = self._holders[state.identity] - outcome.keys()
                # An import may store two notes that differ by a full stop. Undo can put such a pair back.
                if any(state.key or self._changed_since(entry, twin) for twin in twins):
                    return True
        return False

    def take_back(self, part: Part) -> None:
        for memory_id, state in self._outcome(part).items():
            self._set(memory_id, state)

    def _outcome(self, part: Part) -> dict[str, _State | None]:
        outcome: dict[str, _State | None] = {}
        for step in reversed(part.steps):
            if isinstance(step, Created):
                outcome |= dict.fromkeys(step.memories)
            elif isinstance(step, Updated) and (state := outcome.get(step.memory, self._states.get(step.memory))):
                outcome[step.memory] = replace(state, **_restored(step))
        return outcome

    def _set(self, memory_id: str, state: _State | None) -> None:
        if old := self._states.get(memory_id):
            self._holders[old.identity].discard(memory_id)
        self._states[memory_id] = state
        if state:
            self._holders[state.identity].add(memory_id)

    def _changed_since(self, entry: AuditEntry, memory_id: str) -> bool:
        """Whether later work touched the memory, or earlier work on it has been undone since."""
        about = Q(details__steps__contains=[{"memory": memory_id}])
        about |= Q(details__steps__contains=[{"step": "create", "memories": [memory_id]}])
        undone_since = Q(undone_at__gt=entry.created_at) | Q(details__has_key="undone_parts")
        since = Q(id__gt=entry.id, undone_at=None) | Q(undone_since, id__lt=entry.id)
        return AuditEntry.objects.filter(about, since, workspace=self._workspace).exists()


def _restored(step: Updated) -> dict[str, str]:
    return {name: value for name, value in step.before.items() if name in _FIELDS}
