"""Keyed digests of what was forgotten, so that only a person can bring it back."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

from pydantic import Field

from memories.core.changes import Change, changing
from memories.core.steps import LiftedTombstones
from memories.core.unsaved import Unsaved
from memories.models import Memory
from memories.models.review import Tombstone, TombstoneKey
from orgs.access import Actor, Right, may_save_forgotten, require
from orgs.errors import Conflict, Invalid
from orgs.inputs import Input
from orgs.models import Workspace

FORGOTTEN = "A person had this forgotten, so it was not saved. Only a person can save it again."
# Every save is digested once for each key.
MAX_KEYS = 50


class KeptTombstone(Input):
    """A tombstone as a backup holds it."""

    key: str = Field(pattern=r"^[0-9a-f]{64}$")
    digest: str = Field(pattern=r"^[0-9a-f]{32}$")


def add_tombstones(workspace: Workspace, memories: Iterable[Memory]) -> None:
    """Call it under the workspace's lock."""
    key = TombstoneKey.objects.filter(workspace=workspace).order_by("id").first()
    key = key or TombstoneKey.objects.create(workspace=workspace, secret=secrets.token_hex(32))
    stones = (Tombstone(key=key, digest=_keyed(key, mark)) for memory in memories for mark in _marks_left_by(memory))
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True, batch_size=1000)


def forgotten_among(workspace: Workspace, unsaved: Sequence[Unsaved]) -> set[str]:
    """The digests of those that were forgotten."""
    return {digest for digest, _ in _matches(workspace, unsaved)}


def lift_or_refuse(change: Change, unsaved: Unsaved) -> None:
    """A person who saves a forgotten text means to, and from then on it is a memory like any other."""
    stones = [stone for _, stone in _matches(change.workspace, [unsaved])]
    if not stones:
        return
    if not may_save_forgotten(change.actor):
        raise Conflict(FORGOTTEN)
    Tombstone.objects.filter(id__in=[stone.id for stone in stones]).delete()
    lifted = [(stone.key_id, stone.digest) for stone in stones]
    change.steps.append(LiftedTombstones(memory=str(unsaved.memory.id), tombstones=lifted))


def export_tombstones(actor: Actor, workspace: Workspace) -> Iterator[KeptTombstone]:
    require(actor, workspace, Right.READ)
    stones = Tombstone.objects.filter(key__workspace=workspace).order_by("key", "digest")
    return (
        KeptTombstone(key=key, digest=digest) for key, digest in stones.values_list("key__secret", "digest").iterator()
    )


def restore_tombstones(actor: Actor, workspace: Workspace, kept: Sequence[KeptTombstone]) -> None:
    require(actor, workspace, Right.MANAGE)
    if not kept:
        return
    with changing(actor, workspace, "tombstones.restored") as change:
        keys = {key.secret: key for key in TombstoneKey.objects.filter(workspace=workspace)}
        new = {stone.key for stone in kept} - keys.keys()
        if len(keys) + len(new) > MAX_KEYS:
            raise Invalid.of("tombstones", f"A workspace holds tombstones under at most {MAX_KEYS} keys.")
        keys |= {secret: TombstoneKey.objects.create(workspace=workspace, secret=secret) for secret in new}
        stones = [Tombstone(key=keys[stone.key], digest=stone.digest) for stone in kept]
        Tombstone.objects.bulk_create(stones, ignore_conflicts=True, batch_size=1000)
        change.details["count"] = len(stones)


def _matches(workspace: Workspace, unsaved: Sequence[Unsaved]) -> Iterator[tuple[str, Tombstone]]:
    for key in TombstoneKey.objects.filter(workspace=workspace):
        sought = [(item.memory.digest, _keyed(key, mark)) for item in unsaved for mark in _marks_that_stop(item)]
        found = {stone.digest: stone for stone in key.tombstones.filter(digest__in={keyed for _, keyed in sought})}
        yield from ((digest, found[keyed]) for digest, keyed in sought if keyed in found)


def _marks_left_by(memory: Memory) -> list[str]:
    if not memory.turn_count:
        return [f"note {memory.wording_digest}"]
    openings = memory.turns.values_list("opening_digest", flat=True)
    return [f"transcript {memory.digest}", *(f"opening {digest}" for digest in openings)]


def _marks_that_stop(item: Unsaved) -> list[str]:
    """A transcript is stopped if it opens a forgotten one or carries it on, but not for sharing a greeting with it."""
    if not item.turns:
        return [f"note {item.memory.wording_digest}"]
    return [f"opening {item.memory.digest}", *(f"transcript {turn.opening_digest}" for turn in item.turns)]


def _keyed(key: TombstoneKey, mark: str) -> str:
    return blake2b(mark.encode(), key=bytes.fromhex(key.secret), digest_size=16).hexdigest()
