"""Gives imported memories the title in their metadata, and digests notes by the rule that counts articles."""

from itertools import islice

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from memories.sameness import note_digest, wording_digest

# A note may be a megabyte.
READ_AT_ONCE = 20
WRITTEN_AT_ONCE = 200
# Only imported ones: a program that saves a title in its metadata must still match its own earlier saves.
TITLES = r"""
    WITH imported AS (
        SELECT jsonb_array_elements_text(step -> 'memories')::uuid AS id
        FROM orgs_auditentry, jsonb_array_elements(details -> 'steps') AS step
        WHERE action = 'memory.imported' AND step ->> 'step' = 'create'
    )
    UPDATE memories_memory SET title = rtrim(left(btrim(regexp_replace(titled.title, '\s+', ' ', 'g')), 300))
    FROM (
        SELECT DISTINCT ON (id) id, value #>> '{}' AS title
        FROM memories_memory JOIN imported USING (id), jsonb_each(metadata) AS field
        WHERE lower(field.key) = 'title' AND jsonb_typeof(value) IN ('string', 'number')
        ORDER BY id, field.key <> 'title'
    ) AS titled
    WHERE memories_memory.id = titled.id"""
DIGESTS = """
    UPDATE memories_memory SET digest = new.digest, wording_digest = new.wording
    FROM unnest(%s::uuid[], %s::text[], %s::text[]) AS new (id, digest, wording) WHERE memories_memory.id = new.id"""


def digest_notes_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    notes = apps.get_model("memories", "Memory").objects.filter(turn_count=0)
    rows = notes.values_list("id", "scope", "text", "digest", "wording_digest").iterator(READ_AT_ONCE)
    changed = (
        (memory_id, *digests)
        for memory_id, scope, text, *stored in rows
        if (digests := [note_digest(text, scope), wording_digest(text, scope)]) != stored
    )
    with schema_editor.connection.cursor() as cursor:
        while batch := list(islice(changed, WRITTEN_AT_ONCE)):
            cursor.execute(DIGESTS, list(map(list, zip(*batch, strict=True))))


class Migration(migrations.Migration):
    dependencies = [("memories", "0005_titles_keys_and_scopes")]

    operations = [
        migrations.RunSQL(TITLES, migrations.RunSQL.noop),
        migrations.RunPython(digest_notes_again, migrations.RunPython.noop),
    ]
