import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0009_passages_and_rebuilds"),
        ("orgs", "0004_oauth_grants"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="importjob",
            options={"verbose_name": "unfinished import"},
        ),
        migrations.AlterModelOptions(
            name="importrefusal",
            options={"ordering": ["number", "id"]},
        ),
        migrations.RenameField(
            model_name="importjob",
            old_name="survey",
            new_name="summary",
        ),
        migrations.AddField(
            model_name="importjob",
            name="options",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="importjob",
            name="changed",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="importjob",
            name="file_modified",
            field=models.DateTimeField(blank=True, help_text="As the browser reported it.", null=True),
        ),
        migrations.AddField(
            model_name="importjob",
            name="is_staged",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="importjob",
            name="moved",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="importjob",
            name="removed",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="importjob",
            name="summary",
            field=models.JSONField(
                blank=True, default=dict, help_text="What reading the file found. No memory's text."
            ),
        ),
        migrations.AddField(
            model_name="importjob",
            name="token",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orgs.token"
            ),
        ),
        migrations.AddField(
            model_name="importjob",
            name="unattended",
            field=models.BooleanField(default=False, help_text="It asks nothing, and starts without a preview."),
        ),
        migrations.AddField(
            model_name="importkey",
            name="is_unchanged",
            field=models.BooleanField(default=False, help_text="A sync left its memory as it was."),
        ),
        migrations.AddField(
            model_name="importrefusal",
            name="is_forecast",
            field=models.BooleanField(default=False, help_text="Predicted by the preview."),
        ),
        migrations.AddField(
            model_name="importrefusal",
            name="number",
            field=models.PositiveIntegerField(default=0, help_text="Its position in the file."),
        ),
        migrations.AddField(
            model_name="importrefusal",
            name="path",
            field=models.TextField(
                blank=True, default="", help_text="The file that could not be read, wholly or in part."
            ),
        ),
        migrations.AlterField(
            model_name="importjob",
            name="cursor",
            field=models.BigIntegerField(default=0, help_text="The number of the last row that is planned, or stored."),
        ),
        migrations.AlterField(
            model_name="importjob",
            name="state",
            field=models.CharField(
                choices=[
                    ("checking", "Being checked"),
                    ("asking", "Needs an answer"),
                    ("ready", "Ready to import"),
                    ("running", "Importing"),
                    ("done", "Finished"),
                    ("previewed", "Previewed"),
                    ("failed", "Failed"),
                    ("stopped", "Stopped"),
                ],
                default="checking",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="ImportNotice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("path", models.TextField(blank=True)),
                ("places", models.TextField(blank=True, help_text="The first few rows of the file that it is about.")),
                ("count", models.PositiveIntegerField(default=1)),
                ("is_passed_over", models.BooleanField(default=False)),
                ("is_forecast", models.BooleanField(default=False, help_text="Predicted by the preview.")),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="memories.importjob"
                    ),
                ),
            ],
            options={
                "verbose_name": "line of an import's report",
                "verbose_name_plural": "lines of import reports",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ImportRow",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "job", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="Its position in the file, counted from 1 with the refused rows."
                    ),
                ),
                ("place", models.TextField()),
                ("path", models.TextField()),
                ("content", models.TextField(help_text="JSON. Empty once its text has been forgotten.")),
                ("size", models.PositiveIntegerField(help_text="What it costs to embed and store, in characters.")),
                ("status", models.CharField(max_length=10)),
                ("title", models.TextField()),
                ("key", models.TextField(db_collation="C")),
                ("scope", models.TextField(db_collation="C")),
                ("dated_by", models.TextField(help_text="Where its date came from. Empty if it has none.")),
                (
                    "link_keys",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(),
                        help_text="Digests of the names by which other rows refer to it.",
                        size=None,
                    ),
                ),
                ("digest", models.CharField(db_collation="C", max_length=32)),
                (
                    "digests",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        help_text="Of its wording, or of a chat's openings. For forgetting.",
                        size=None,
                    ),
                ),
                (
                    "identity",
                    models.CharField(db_collation="C", help_text="Equal for rows that are one memory.", max_length=32),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of all that its file says. Only in a sync.", max_length=32),
                ),
                ("is_document", models.BooleanField(help_text="It is a whole file.")),
                ("is_repeat", models.BooleanField(default=False, help_text="An earlier row has its identity.")),
                ("has_twin", models.BooleanField(default=False, help_text="A different row has its title and text.")),
                (
                    "is_outdated",
                    models.BooleanField(default=False, help_text="The last row with its key is a different one."),
                ),
                (
                    "has_known_path",
                    models.BooleanField(default=False, help_text="A current memory came from a file of its path."),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("add", "New"),
                            ("restore", "Returned"),
                            ("grow", "Gains turns"),
                            ("replace", "Changed"),
                            ("propose", "Goes to Review"),
                            ("update", "Properties changed"),
                            ("move", "Moved"),
                            ("adopt", "Already there"),
                            ("keep", "Already there"),
                            ("refuse", "Refused"),
                        ],
                        help_text="As previewed.",
                        max_length=10,
                    ),
                ),
                (
                    "claimed_id",
                    models.UUIDField(
                        blank=True, help_text="The memory that it moves or adopts, as previewed.", null=True
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="memories.importjob",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("key", ""), _negated=True), fields=["key", "job"], name="import_row_by_key"
                    ),
                    models.Index(
                        condition=models.Q(("claimed_id__isnull", False)),
                        fields=["claimed_id"],
                        name="import_row_by_claim",
                    ),
                ],
            },
        ),
    ]
