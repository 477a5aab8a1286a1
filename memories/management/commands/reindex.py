from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from memories.index.rebuild import reindex
from memories.models import Memory
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from orgs.models import Workspace


class Command(KoriumCommand):
    help = "Rebuild the word and meaning indexes from the memories. Saves and searches go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", nargs="?", metavar="ORG/WORKSPACE", help="by default, every workspace")

    def handle(self, *args: Any, workspace: str | None, **options: Any) -> None:
        if workspace:
            ids = [access_path(OPERATOR, workspace, Right.READ).id]
        else:
            ids = list(Workspace.objects.filter(index_state__isnull=False).values_list("id", flat=True))
        total = Memory.objects.current().filter(workspace__in=ids).count()
        with tqdm(total=total, unit=" memories") as bar:
            for workspace_id in ids:
                reindex(workspace_id, bar.update)
        self.stdout.write(f"Reindexed {bar.n:,} memories.")
