from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# A search reads vectors by the hundred, so they stay in their rows.
STORAGE = "ALTER TABLE memories_embedding ALTER vector SET STORAGE MAIN"
MOVE = """
    INSERT INTO memories_embedding (workspace_id, number, model_id, vector)
    SELECT workspace_id, number, model_id, embedding FROM memories_entry JOIN memories_indexstate USING (workspace_id)
    WHERE embedding IS NOT NULL AND (model_name = %(name)s OR starts_with(model_name, %(name)s || '@'))
    ORDER BY workspace_id, number
"""
# Django has no foreign key to a composite one.
DELETED_WITH_ENTRY = """
    ALTER TABLE memories_embedding ADD CONSTRAINT embedding_of_entry
    FOREIGN KEY (workspace_id, number) REFERENCES memories_entry ON DELETE CASCADE
"""


def move_vectors(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Keeps the vectors that the configured model made. The rebuild that follows embeds whatever lacks one."""
    indexes = apps.get_model("memories", "IndexState").objects.all()
    if not indexes.exists():
        return
    recipe = {
        "name": settings.KORIUM_EMBEDDING_MODEL,
        "weights": settings.KORIUM_EMBEDDING_FILE,
        "pooling": settings.KORIUM_EMBEDDING_POOLING,
        "text_prefix": settings.KORIUM_EMBEDDING_TEXT_PREFIX.strip(),
    }
    query_prefix = settings.KORIUM_EMBEDDING_QUERY_PREFIX.strip()
    model = apps.get_model("memories", "EmbeddingModel").objects.create(id=1, query_prefix=query_prefix, **recipe)
    choice = apps.get_model("memories", "ModelChoice")
    for organization_id in set(indexes.values_list("workspace__organization", flat=True)):
        choice.objects.create(organization_id=organization_id, serving=model, wanted=model)
    # Each graph goes with the old column, and is built again after the rebuild.
    indexes.update(model=model, graph_dimensions=0)
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(MOVE, {"name": ":".join(recipe.values()).removesuffix(":mean:")})
        cursor.execute("ANALYZE memories_embedding")
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("memories", "0013_a_model_for_each_organization")]
    operations = [
        migrations.RunSQL(STORAGE),
        migrations.RunPython(move_vectors),
        migrations.RunSQL(DELETED_WITH_ENTRY),
        migrations.RemoveField(model_name="entry", name="embedding"),
        migrations.RemoveField(model_name="indexstate", name="model_name"),
    ]
