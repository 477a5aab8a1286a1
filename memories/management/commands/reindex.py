from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from memories.index.model_change import finish_change, follow_settings
from memories.index.rebuild import reindex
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
            workspaces, choices = workspaces.filter(id=named.id), choices.filter(pk=named.organization_id)
        served_by = dict(choices.values_list("pk", "serving"))
        follow_settings(choices, fetch=True)
        changing = [choice.pk for choice in choices.all() if choice.wanted_id != served_by.get(choice.pk)]
        for organization_id in changing:
            with tqdm(desc="Changing the model", unit=" passages") as bar:
                for done, bar.total in finish_change(organization_id):
                    bar.update(done - bar.n)
        total = Memory.objects.current().filter(workspace__in=workspaces).count()
        with tqdm(total=total, unit=" memories") as bar:
            for each in workspaces:
                reindex(each.id, bar.update, reuse_vectors=each.organization_id in changing)
        self.stdout.write(f"Reindexed {bar.n:,} memories.")
