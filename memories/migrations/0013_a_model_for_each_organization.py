from typing import Any

import django.db.models.deletion
import pgvector.django.halfvec
from django.db import migrations, models


def model_key(**options: Any) -> Any:
    return models.ForeignKey(
        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="memories.embeddingmodel", **options
    )


def language() -> Any:
    return models.CharField(
        choices=[("english", "English"), ("many", "Many languages")], default="english", max_length=10
    )


class Migration(migrations.Migration):
    dependencies = [("memories", "0012_index_for_briefs"), ("orgs", "0001_initial")]
    operations = [
        migrations.CreateModel(
            name="EmbeddingModel",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="A digest of what determines its vectors.", primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("weights", models.TextField()),
                ("pooling", models.TextField()),
                ("text_prefix", models.TextField(blank=True)),
                ("query_prefix", models.TextField(blank=True)),
                (
                    "revision",
                    models.TextField(blank=True, help_text="A digest of the weights. Release 0.1.0 recorded none."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelChoice",
            fields=[
                (
                    "organization",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="orgs.organization",
                    ),
                ),
                ("language", language()),
                ("wanted", model_key(help_text="Null until a worker has fetched it.", null=True)),
                ("serving_language", language()),
                ("serving", model_key()),
                ("switched_at", models.DateTimeField(blank=True, null=True)),
                ("failure", models.TextField(blank=True, help_text="Why the wanted model did not load.")),
                ("failed_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "index", "number", "model", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "index",
                    models.ForeignKey(
                        db_column="workspace_id",
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.indexstate",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "model",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.embeddingmodel",
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
            ],
        ),
        migrations.RenameField(model_name="indexstate", old_name="model", new_name="model_name"),
        migrations.AddField(
            model_name="indexstate",
            name="model",
            field=model_key(
                db_index=False, help_text="The one that serves its organization. Null until its first entry.", null=True
            ),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="spare_model",
            field=model_key(
                db_index=False,
                help_text="Of its second set of vectors, which is about to serve or to be deleted.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="spare_filled_to",
            field=models.PositiveIntegerField(default=0, help_text="Each entry below it has a spare vector."),
        ),
        migrations.AddField(
            model_name="indexstate",
            name="spare_count",
            field=models.PositiveIntegerField(default=0, help_text="The entries filled so far, to show progress."),
        ),
        migrations.AddField(
            model_name="indexstate", name="spare_graph_dimensions", field=models.PositiveIntegerField(default=0)
        ),
        migrations.AddField(
            model_name="indexstate",
            name="foreign_count",
            field=models.IntegerField(default=0, help_text="Of its entries, those that are plainly not English."),
        ),
        migrations.AlterField(
            model_name="indexstate",
            name="rebuild_to",
            field=models.TextField(blank=True, help_text="While it is being rebuilt, the format to reach."),
        ),
        migrations.AddField(
            model_name="entry",
            name="foreign",
            field=models.BooleanField(default=False, help_text="Its text is plainly not English."),
        ),
    ]
