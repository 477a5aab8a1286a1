"""Packed postings: for each workspace, term and block of entry numbers, one run of bytes."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from memories.index.connection import primary_connection, run
from memories.index.passages import Passage
from memories.index.terms import VALUED

BLOCK_SIZE = 4096
# Each posting holds its entry's length, so that scoring reads nothing but the query's postings.
POSTING = np.dtype([("number", "<u4"), ("count", "<u2"), ("length", "<u2")])
VALUED_POSTING = np.dtype([("number", "<u4"), ("value", "<i8")])
_pack, _pack_valued = struct.Struct("<IHH").pack, struct.Struct("<Iq").pack

_APPEND = """
    INSERT INTO memories_postingblock AS stored (workspace_id, term, block, postings)
    SELECT %s, * FROM unnest(%b::text[], %b::integer[], %b::bytea[])
    ON CONFLICT (workspace_id, term, block) DO UPDATE SET postings = stored.postings || excluded.postings
"""
_TAKE = """
    DELETE FROM memories_postingblock
    WHERE workspace_id = %s AND block = %s AND term = ANY(%b::text[])
    RETURNING term, postings
"""


def unpack_postings(term: str, packed: bytes | memoryview) -> NDArray[np.void]:
    return np.frombuffer(packed, VALUED_POSTING if term.startswith(VALUED) else POSTING)


def add_postings(workspace_id: int, numbered: Iterable[tuple[int, Passage]]) -> None:
    blocks: dict[int, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    for number, passage in numbered:
        block = blocks[number // BLOCK_SIZE]
        for term, count in passage.terms.items():
            block[term] += _pack_valued(number, count) if term[0] == VALUED else _pack(number, count, passage.length)
    append_blocks(
        workspace_id, [(term, n, bytes(packed)) for n, block in blocks.items() for term, packed in block.items()]
    )


def remove_postings(workspace_id: int, entries: Sequence[tuple[int, list[str]]]) -> None:
    """Removes entries, given as (number, terms). Empty blocks are deleted, so that no forgotten word stays."""
    terms_by_block: dict[int, set[str]] = defaultdict(set)
    for number, terms in entries:
        terms_by_block[number // BLOCK_SIZE].update(terms)
    remaining = []
    for block, block_terms in terms_by_block.items():
        stays = np.ones(BLOCK_SIZE, dtype=bool)
        stays[[number % BLOCK_SIZE for number, _ in entries if number // BLOCK_SIZE == block]] = False
        for term, packed in run(primary_connection(), _TAKE, [workspace_id, block, list(block_terms)]):
            postings = unpack_postings(term, packed)
            if kept := postings[stays[postings["number"] % BLOCK_SIZE]].tobytes():
                remaining.append((term, block, kept))
    append_blocks(workspace_id, remaining)


def append_blocks(workspace_id: int, rows: list[tuple[str, int, bytes]]) -> None:
    if rows:
        run(primary_connection(), _APPEND, [workspace_id, *map(list, zip(*sorted(rows), strict=True))])
