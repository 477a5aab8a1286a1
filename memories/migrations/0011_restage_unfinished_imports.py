from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

UNFINISHED = ("checking", "asking", "ready", "running")


def convert_jobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Has each unfinished upload staged from its kept file, and moves old reports' notices to their own table."""
    job: Any
    for job in apps.get_model("memories", "ImportJob").objects.iterator():
        survey = job.summary
        job.summary = {name: survey[name] for name in ("formats", "rows", "refused") if name in survey}
        job.options = {"date_order": job.date_order} if job.date_order else {}
        if job.state in UNFINISHED and not job.fingerprint:
            # Its cursor counted the old readers' items. What it has stored will be found already there.
            job.unattended = job.state == "running"
            job.state, job.message = "checking", ""
            job.cursor = job.attempts = job.added = job.already_there = job.refused = job.loose_links = 0
        else:
            for text in survey.get("notices", []):
                job.notices.create(text=text)
            if job.loose_links:
                job.notices.create(text=f"Links left out, as one end was not imported: {job.loose_links:,}.")
            if job.state in UNFINISHED:
                job.state, job.message = "stopped", "Korium was upgraded meanwhile. Run the command again."
                job.keys.all().delete()
                job.relations.all().delete()
        job.save()
    # The column cannot be dropped while the new rows' foreign keys wait to be checked.
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("memories", "0010_staged_imports")]

    operations = [
        migrations.RunPython(convert_jobs, migrations.RunPython.noop),
        migrations.RemoveField(model_name="importjob", name="date_order"),
    ]
