import gc
import logging
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from django.core.management import BaseCommand, call_command
from django.db import NotSupportedError, ProgrammingError, connection
from django.db.migrations.loader import MigrationLoader

from memories.index.embedding import embedder
from memories.index.model_change import follow_settings
from memories.index.reranker import reranker
from memories.index.transformer import MissingModelFileError, ModelUnavailableError
from memories.models.index import ModelChoice


class Command(BaseCommand):
    help = "Fetch the embedding model, bring the database up to date, and say how the first admin signs in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="also add a small organization to look around in")

    def handle(self, *, demo: bool, **_: Any) -> None:
        self.stderr.write("Preparing the embedding model and the database...", style_func=str)
        logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
        _load("KORIUM_EMBEDDING", embedder)
        _load("KORIUM_RERANKER", reranker)
        migrations = MigrationLoader(connection)
        squashed = {key for migration in migrations.disk_migrations.values() for key in migration.replaces}
        if unknown := sorted(migrations.applied_migrations.keys() - migrations.disk_migrations.keys() - squashed):
            sys.exit(f"A newer Korium wrote this database (migration {'.'.join(unknown[-1])}); upgrade to open it.")
        _create_vector_extension()
        # Migrating builds thousands of short-lived model classes. Collecting less often saves a quarter of its time.
        gc.set_threshold(100_000)
        call_command("migrate", interactive=False, verbosity=0)
        follow_settings(ModelChoice.objects.all())
        if demo:
            call_command("demo", stdout=self.stdout)
        call_command("first_admin_link", stdout=self.stdout)


def _create_vector_extension() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (ProgrammingError, NotSupportedError) as error:
        sys.exit(
            f"Could not create the pgvector extension ({str(error).splitlines()[0]}). Install pgvector on the server, "
            f"and have a superuser run CREATE EXTENSION vector in the database {connection.settings_dict['NAME']}."
        )


def _load(variable: str, model: Callable[[], object]) -> None:
    try:
        model()
    except MissingModelFileError as error:
        sys.exit(f"{error} Check {variable}_MODEL and {variable}_FILE.")
    except ModelUnavailableError as error:
        sys.exit(f"Could not download or open the model. {error} {variable}_MODEL can also name a folder.")
