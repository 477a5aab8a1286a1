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
# Names are sought in this much of a note or a turn.
CHARACTERS_READ = 50_000

_TEXTS = """
    SELECT e.number, m.id, e.turn, left(coalesce(t.text, m.text), %s), t.speaker, m.tags,
        (SELECT bool_or(by_model) FROM memories_mention WHERE memory_id = m.id)
    FROM (
        SELECT memory_id, turn, max(number) AS number
        FROM (SELECT * FROM memories_entry WHERE workspace_id = %s AND number >= %s ORDER BY number LIMIT %s) AS batch
        GROUP BY memory_id, turn
    ) AS e
    CROSS JOIN LATERAL (SELECT * FROM memories_memory WHERE id = e.memory_id OFFSET 0) AS m
    LEFT JOIN LATERAL (SELECT * FROM memories_turn WHERE memory_id = m.id AND number = e.turn OFFSET 0) AS t ON true
    ORDER BY e.number
"""


def unread_indexes() -> QuerySet[IndexState]:
    behind = Q(entity_scan=None) | Q(entity_scan__next_number__lt=F("next_number"))
    return IndexState.objects.filter(behind, entry_count__gt=0).exclude(loading_until__gt=timezone.now())


@transaction.atomic
def scan_batch(workspace_id: int) -> bool:
    """Records the entities of the next index entries, and returns whether more wait. The lock keeps forgetting out."""
    index = lock_index(workspace_id)
    scan = EntityScan.objects.get_or_create(index=index)[0]
    rows = run(primary_connection(), _TEXTS, [CHARACTERS_READ, workspace_id, scan.next_number, ENTRIES_AT_ONCE])
    by_rule = [row for *row, by_model in rows if not by_model]
    named = [(key, name) for _, key, _, text, speaker, tags in by_rule for name in names_of(text, speaker, tags)]
    # A note is read whole, so its mentions are replaced. A transcript's turns each add to its mentions.
    _store(workspace_id, named, replacing=[key for _, key, turn, *_ in by_rule if turn is None], by_model=False)
    scan.next_number = rows[-1][0] + 1 if rows else index.next_number
    scan.save()
    return scan.next_number < index.next_number


@transaction.atomic
def replace_mentions(memory: Memory, names: Sequence[Name]) -> None:
    """Replaces the mentions that the rules found with the language model's."""
    lock_index(memory.workspace_id)
    if Memory.objects.filter(id=memory.id).exists():
        named = [(memory.id, name) for name in [*names, *names_of("", None, memory.tags)]]
        _store(memory.workspace_id, named, replacing=[memory.id], by_model=True)


def _store(workspace_id: int, named: Sequence[tuple[UUID, Name]], replacing: list[UUID], by_model: bool) -> None:
    """Adds mentions, after dropping those of the `replacing` memories. An entity that this leaves unused is deleted."""
    outdated = Mention.objects.filter(memory__in=replacing)
    formerly = list(outdated.values_list("entity", flat=True))
    outdated.delete()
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
    Entity.objects.filter(
        id__in=set(formerly) - set(ids.values()), mentions=None, merged_into=None, aliases=None
    ).delete()
