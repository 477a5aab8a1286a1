"""Tombstones: keyed digests of forgotten texts, which stop agents, imports and extraction from saving them again."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import takewhile

from pydantic import Field

from memories.core.changes import Change, changing
from memories.core.steps import LiftedTombstones
from memories.core.unsaved import Unsaved
from memories.index.english import COMMON_WORDS
from memories.models import Memory
from memories.models.review import Tombstone, TombstoneKey
from memories.sameness import loose_digest, opening_digests
from orgs.access import Actor, Right, may_save_forgotten, require
from orgs.errors import Conflict, Invalid
from orgs.inputs import Input
from orgs.models import User, Workspace

FORGOTTEN = "This text was forgotten on purpose, so it was not saved. Only a person can save it again."
# Every save is digested once for each key.
MAX_KEYS = 50
MAX_GREETING_CHARACTERS = 100
_GREETING_WORDS = {"hello", "hi", "hey", "hiya", "howdy", "greetings", "morning", "afternoon", "evening", "help"}
_GREETING_FILLERS = COMMON_WORDS | {"good", "today"}

Emails = Mapping[int | None, str]


class KeptTombstone(Input):
    """A tombstone as a backup holds it."""

    key: str = Field(pattern=r"^[0-9a-f]{64}$")
    digest: str = Field(pattern=r"^[0-9a-f]{32}$")


def add_tombstones(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Stores the memories' tombstones. Call it under the workspace's lock."""
    key = TombstoneKey.objects.filter(workspace=workspace).order_by("id").first()
    key = key or TombstoneKey.objects.create(workspace=workspace, secret=secrets.token_hex(32))
    emails = _author_emails(memories)
    stones = (Tombstone(key=key, digest=_keyed(key, mark)) for memory in memories for mark in _marks(memory, emails))
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True, batch_size=1000)


def forgotten_among(workspace: Workspace, unsaved: Sequence[Unsaved]) -> set[str]:
    """Returns the digests of the unsaved memories that a tombstone blocks."""
    return {digest for digest, _ in _matches(workspace, unsaved)}


def lift_or_refuse(change: Change, unsaved: Unsaved) -> None:
    """Deletes the tombstones that block a person's save. Raises Conflict for anyone else's."""
    stones = [stone for _, stone in _matches(change.workspace, [unsaved])]
    if not stones:
        return
    if not may_save_forgotten(change.actor):
        raise Conflict(FORGOTTEN)
    Tombstone.objects.filter(id__in=[stone.id for stone in stones]).delete()
    lifted = [(stone.key_id, stone.digest) for stone in stones]
    change.steps.append(LiftedTombstones(memory=str(unsaved.memory.id), tombstones=lifted))


def export_tombstones(actor: Actor, workspace: Workspace) -> Iterator[KeptTombstone]:
    """Returns the tombstones with their keys. Only for an admin: with a key, a short text can be guessed back."""
    require(actor, workspace, Right.ADMINISTER)
    stones = Tombstone.objects.filter(key__workspace=workspace).order_by("key", "digest")
    return (
        KeptTombstone(key=key, digest=digest) for key, digest in stones.values_list("key__secret", "digest").iterator()
    )


def restore_tombstones(actor: Actor, workspace: Workspace, kept: Sequence[KeptTombstone]) -> None:
    """Stores a backup's tombstones under the keys that they were made with."""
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
    """Yields each tombstone that blocks an unsaved memory, with that memory's digest."""
    if not (keys := TombstoneKey.objects.filter(workspace=workspace)):
        return
    emails = _author_emails([item.memory for item in unsaved])
    marks = [
        (item.memory.digest, mark)
        for item in unsaved
        for mark in (*_blocking_marks(item, emails), *_first_release_marks(item))
    ]
    for key in keys:
        sought = [(digest, _keyed(key, mark)) for digest, mark in marks]
        found = {stone.digest: stone for stone in key.tombstones.filter(digest__in={keyed for _, keyed in sought})}
        yield from ((digest, found[keyed]) for digest, keyed in sought if keyed in found)


def _marks(memory: Memory, emails: Emails) -> list[str]:
    """Returns the strings whose keyed digests are a memory's tombstones. Its digests are salted with its scope."""
    if not memory.turn_count:
        return [f"wording {memory.wording_digest}"]
    return [f"chat {memory.digest}", _continuation_mark(memory, memory.digest, emails)]


def _blocking_marks(item: Unsaved, emails: Emails) -> list[str]:
    """Returns its own marks, and for a transcript those of each shorter one by the same author that it continues."""
    openings = item.turns[_greeting_turns(item) : -1]
    shorter = [_continuation_mark(item.memory, turn.opening_digest, emails) for turn in openings]
    return _marks(item.memory, emails) + shorter


def _continuation_mark(transcript: Memory, digest: str, emails: Emails) -> str:
    # By email address, because an account has another id where a backup is restored.
    return f"chat {digest} by {emails.get(transcript.author_id, '')}{' agent' if transcript.by_agent else ''}"


def _first_release_marks(item: Unsaved) -> list[str]:
    """Returns the marks by which release 0.1.0 would block it. It had no scopes, so they hold in every scope."""
    if not item.turns:
        return [f"note {loose_digest(item.memory.text)}"]
    openings = opening_digests((turn.speaker, turn.text) for turn in item.turns)
    if not (telling := openings[_greeting_turns(item) :]):
        return [f"transcript {openings[-1]}"]
    return [f"opening {telling[-1]}", *(f"transcript {digest}" for digest in telling)]


def _greeting_turns(item: Unsaved) -> int:
    """Counts the opening turns that only greet. Unrelated chats share those, so they show no continuation."""
    return len(list(takewhile(_is_greeting, (turn.text for turn in item.turns))))


def _is_greeting(text: str) -> bool:
    if len(text) > MAX_GREETING_CHARACTERS:
        return False
    words = set(re.findall(r"\w+", text.lower())) - _GREETING_FILLERS
    return bool(words) and words <= _GREETING_WORDS


def _author_emails(memories: Sequence[Memory]) -> Emails:
    authors = {memory.author_id for memory in memories if memory.turn_count and memory.author_id}
    return dict(User.objects.filter(id__in=authors).values_list("id", "email"))


def _keyed(key: TombstoneKey, mark: str) -> str:
    return blake2b(mark.encode(), key=bytes.fromhex(key.secret), digest_size=16).hexdigest()
