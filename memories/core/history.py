"""Replacing, archiving and restoring memories, and what a successor keeps.

A memory has one successor at most, and only a current memory can succeed another, so no history forks or loops.
"""

from typing import Any

from django.db.models import Q
from django.utils import timezone

from memories.core.changes import Change
from memories.core.drafts import MAX_FILES, MAX_TAGS
from memories.core.errors import ConflictWith
from memories.core.repeats import current_twin
from memories.core.steps import Linked, Unlinked
from memories.models import Link, Memory
from memories.types import Status
from orgs.errors import Conflict

_KEPT_BY_ANY_SUCCESSOR = ("title", "key", "source", "given_importance", "pinned_trust")
KEPT_BY_A_NEW_VERSION = ("metadata", "given_durability", "cognitive_type")
_LATEST = """
    WITH RECURSIVE later AS (
        SELECT id, replaced_by_id FROM memories_memory WHERE id = %s
        UNION ALL
        SELECT m.id, m.replaced_by_id FROM memories_memory m JOIN later ON m.id = later.replaced_by_id
    ) SELECT m.* FROM memories_memory m JOIN later USING (id) WHERE later.replaced_by_id IS NULL"""


def latest_version(memory: Memory) -> Memory:
    """Returns the end of the memory's history, which is the memory itself if nothing has replaced it."""
    return Memory.objects.raw(_LATEST, [memory.id])[0]


def require_replaceable(old: Memory) -> None:
    if old.status == Status.REPLACED and old.replaced_by_id:
        raise ConflictWith(
            "This memory was already replaced by {other}. Replace that one instead.", replaced_by=old.replaced_by_id
        )
    if old.status not in (Status.CURRENT, Status.ARCHIVED):
        raise Conflict(f"This memory is {old.status}, so there is nothing to replace.")


def require_same_scope(memory: Memory, other: Memory) -> None:
    if memory.scope != other.scope:
        raise Conflict("These memories are in different scopes, so neither can replace or contradict the other.")


def replace(change: Change, old: Memory, new: Memory) -> None:
    """Marks one memory as replaced by another, and hands nothing on. Most callers want `succeed` or `revise`."""
    require_replaceable(old)
    require_same_scope(old, new)
    if old == new:
        raise Conflict("A memory cannot replace itself.")
    if new.status != Status.CURRENT:
        raise Conflict(f"The replacement is {new.status}. Only a current memory can replace another.")
    change.update(old, status=Status.REPLACED.value, replaced_by_id=new.id)


def succeed(change: Change, old: Memory, new: Memory, *, tags: bool = True, also: tuple[str, ...] = ()) -> None:
    """Replaces a memory. The successor gains its links, files and tags, and its other fields where it has none.

    The pin is one of those. Only an admin can replace a pinned memory, so only an admin's change keeps one.
    """
    replace(change, old, new)
    if change.may_alter(new):
        fields: dict[str, Any] = {
            name: getattr(old, name) for name in _KEPT_BY_ANY_SUCCESSOR + also if getattr(new, name) in (None, "", {})
        }
        if tags:
            fields["tags"] = list(dict.fromkeys(new.tags + old.tags))[:MAX_TAGS]
        change.update(new, files=list(dict.fromkeys(new.files + old.files))[:MAX_FILES], **fields)
    _move_links(change, old, new)


def revise(change: Change, old: Memory, new: Memory) -> None:
    """Replaces a memory with a new version of itself, which counts as confirming it."""
    succeed(change, old, new, also=KEPT_BY_A_NEW_VERSION)
    if old.text and new.text.startswith(f"{old.text}\n\n"):
        keep_trust(change, old, new)
    change.update(new, confirmed_at=timezone.now())


def keep_trust(change: Change, old: Memory, new: Memory) -> None:
    """Gives a successor that still says all that the old memory said its confirmation and approval."""
    # An approval is a person's word, so it does not pass to what an agent wrote unseen.
    for act in ("confirmed_at", "approved_at") if change.actor.is_person else ("confirmed_at",):
        change.update(new, **{act: max(filter(None, [getattr(old, act), getattr(new, act)]), default=None)})


def unreplace(change: Change, old: Memory, successor: Memory) -> None:
    """Makes a replaced memory current again, with its dates as they were. The caller retires the successor."""
    change.update(old, status=Status.CURRENT.value, replaced_by_id=None)
    _move_links(change, successor, old)


def archive(change: Change, memory: Memory) -> None:
    change.update(memory, status=Status.ARCHIVED.value)


def make_current(change: Change, memory: Memory, replacing: Memory | None = None) -> None:
    """Brings a memory into search, fresh from now. Refuses if a twin other than `replacing` is there already."""
    if memory.status == Status.CURRENT:
        return
    if (twin := current_twin(memory)) and twin != replacing:
        same = "key" if memory.key else "text"
        raise ConflictWith(f"It cannot be current, because {{other}} is and has the same {same}.", memory_id=twin.id)
    change.update(memory, status=Status.CURRENT.value, current_since=max(memory.current_since, timezone.now()))


def _move_links(change: Change, old: Memory, new: Memory) -> None:
    """In a few statements, since a page that lists a wiki's contents may have thousands."""
    if not (targets := list(old.links.order_by("id").values_list("target", flat=True))):
        return
    Link.objects.filter(Q(source=old) | Q(target=old)).delete()
    held = {new.id, *new.links.values_list("target", flat=True)}
    links = []
    for target in targets:
        change.steps.append(Unlinked(memories=[str(old.id), str(target)]))
        if target not in held:
            links += [Link(source_id=new.id, target_id=target), Link(source_id=target, target_id=new.id)]
            change.steps.append(Linked(memories=[str(new.id), str(target)]))
    Link.objects.bulk_create(links)
