"""Recording which entities each memory mentions."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.extraction.names import Name, key_of, names_of
from memories.index.connection import primary_connection, run
from memories.index.entries import lock_index
from memories.models import IndexState, Memory
from memories.models.extraction import Entity, EntityScan, Mention

ENTRIES_AT_ONCE = 250

_PASSAGES = """
    SELECT e.number, m.id, substr(coalesce(t.text, m.text), e.start + 1, e.stop - e.start), t.speaker, m.tags,
        (SELECT bool_or(by_model) FROM memories_mention WHERE memory_id = m.id)
    FROM (SELECT * FROM memories_entry WHERE workspace_id = %s AND number >= %s ORDER BY number LIMIT %s) AS e
    CROSS JOIN LATERAL (SELECT * FROM memories_memory WHERE id = e.memory_id OFFSET 0) AS m
    LEFT JOIN LATERAL (SELECT * FROM memories_turn WHERE memory_id = m.id AND number = e.turn OFFSET 0) AS t ON true
"""


def unread_indexes() -> QuerySet[IndexState]:
    behind = Q(entity_scan=None) | Q(entity_scan__next_number__lt=F("next_number"))
    return IndexState.objects.filter(behind, entry_count__gt=0).exclude(loading_until__gt=timezone.now())


@transaction.atomic
def scan_some(workspace_id: int) -> bool:
    """Read the next entries, under the lock so that a forget cannot overtake it. Returns whether more wait."""
    index = lock_index(workspace_id)
    scan = EntityScan.objects.get_or_create(index=index)[0]
    rows = run(primary_connection(), _PASSAGES, [workspace_id, scan.next_number, ENTRIES_AT_ONCE])
    named = [
        (memory_id, name)
        for _, memory_id, text, speaker, tags, by_model in rows
        if not by_model
        for name in names_of(text, speaker, tags)
    ]
    _add(workspace_id, named, by_model=False)
    more = len(rows) == ENTRIES_AT_ONCE
    scan.next_number = max(number for number, *_ in rows) + 1 if more else index.next_number
    scan.save()
    return more


@transaction.atomic
def replace_mentions(memory: Memory, names: Sequence[Name]) -> None:
    """Put what the language model found in the place of what the rules did."""
    lock_index(memory.workspace_id)
    if Memory.objects.filter(id=memory.id).exists():
        Entity.objects.mentioned_only_by([memory]).filter(merged_into=None, aliases=None).delete()
        Mention.objects.filter(memory=memory).delete()
        _add(memory.workspace_id, [(memory.id, name) for name in [*names, *names_of("", None, memory.tags)]], True)


def _add(workspace_id: int, named: Sequence[tuple[UUID, Name]], by_model: bool) -> None:
    names = {key_of(name.text): name for _, name in reversed(named)}
    entities = Entity.objects.filter(workspace_id=workspace_id, key__in=names)
    ids = dict(entities.values_list("key", "id"))
    new = [
        Entity(workspace_id=workspace_id, key=key, name=name.text, kind=name.kind)
        for key, name in names.items()
        if key not in ids
    ]
    ids |= {entity.key: entity.id for entity in Entity.objects.bulk_create(new)}
    pairs = {(ids[key_of(name.text)], memory_id) for memory_id, name in named}
    mentions = [Mention(entity_id=entity, memory_id=memory, by_model=by_model) for entity, memory in pairs]
    Mention.objects.bulk_create(mentions, ignore_conflicts=True)
