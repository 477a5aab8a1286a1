from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from ranking.upkeep.jobs import keep_up, kept_workspaces
from ranking.upkeep.reports import outcome, runs_of


class Command(KoriumCommand):
    help = "Run the nightly upkeep now. It applies once per workspace per UTC day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE", nargs="?", help="by default, every workspace")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["workspace"]:
            workspaces = [access_path(OPERATOR, options["workspace"], Right.CURATE)]
        else:
            workspaces = list(kept_workspaces().order_by("organization__slug", "slug", "id"))
        for workspace in workspaces:
            runs = runs_of(OPERATOR, workspace)
            earlier = runs.filter(day=timezone.now().date()).first()
            remark = " (It had already run today.)" if earlier and earlier.done else ""
            self.stdout.write(f"{workspace.path}: {outcome(runs.get(id=keep_up(workspace).id))}{remark}")
        if not workspaces:
            self.stdout.write("No workspace holds a memory yet.")
