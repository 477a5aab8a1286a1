from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from memories.index.embedding import embedder
from memories.index.model_change import finish_change, follow_settings
from memories.index.rebuild import reindex
from memories.index.transformer import ModelUnavailableError
from memories.models import Memory
from memories.models.index import ModelChoice
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from orgs.models import Workspace


class Command(KoriumCommand):
    help = "Rebuild the word and meaning indexes from the memories. Saves and searches go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", nargs="?", metavar="ORG/WORKSPACE", help="by default, every workspace")

    def handle(self, *args: Any, workspace: str | None, **options: Any) -> None:
        workspaces, choices = Workspace.objects.filter(index_state__isnull=False), ModelChoice.objects.all()
        if workspace:
            named = access_path(OPERATOR, workspace, Right.READ)
            workspaces, choices = Workspace.objects.filter(id=named.id), choices.filter(pk=named.organization_id)
        served_by = dict(choices.values_list("pk", "serving"))
        embedder()
        follow_settings(choices)
        failures = {failure for choice in choices.all() if not choice.ready and (failure := _change_model(choice))}
        changed = {choice.pk for choice in choices.all() if choice.serving_id != served_by.get(choice.pk)}
        total = Memory.objects.current().filter(workspace__in=workspaces).count()
        with tqdm(total=total, unit=" memories") as bar:
            for each in workspaces:
                reindex(each.id, bar.update, reuse_vectors=each.organization_id in changed)
        self.stdout.write(f"Reindexed {bar.n:,} memories.")
        if failures:
            raise CommandError(f"An organization keeps its old model. {' '.join(failures)}")


def _change_model(choice: ModelChoice) -> str | None:
    """Returns why it could not."""
    with tqdm(desc="Changing the model", unit=" passages") as bar:
        try:
            for done, total in finish_change(choice.pk):
                bar.total = total
                bar.update(done - bar.n)
        except ModelUnavailableError as error:
            return str(error)
    return None
