"""The postings that this process has read, kept for as long as their index stays as it is."""

from dataclasses import dataclass, field

from django.db import connection

MOST_BYTES = 16_000_000
# What Python spends on holding one list.
OVERHEAD_BYTES = 200

Version = tuple[int, int, int]
"""An index's first number, next number and entry count. Every change of a posting moves one of them."""


@dataclass(slots=True)
class CachedPostings:
    version: Version | None = None
    packed: dict[str, bytes] = field(default_factory=dict)
    """By term. It only grows."""


_by_workspace: dict[int, CachedPostings] = {}
_size = 0


def cached_postings(workspace_id: int) -> CachedPostings:
    return _by_workspace.get(workspace_id) or CachedPostings()


def keep_postings(workspace_id: int, version: Version, packed: dict[str, bytes]) -> None:
    global _size
    # A transaction sees its own changes, and their version comes again if it is rolled back.
    if connection.in_atomic_block:
        return
    if (size := sum(map(len, packed.values())) + OVERHEAD_BYTES * len(packed)) > MOST_BYTES:
        return
    if (_size := _size + size) > MOST_BYTES:
        _by_workspace.clear()
        _size = size
    if (cached := cached_postings(workspace_id)).version != version:
        cached = _by_workspace[workspace_id] = CachedPostings(version)
    cached.packed.update(packed)
