from typing import Any

from orgs.commands import KoriumCommand
from orgs.workspaces.organizations import first_admin_link


class Command(KoriumCommand):
    help = "Print a link that creates the first organization and its admin. Prints nothing once there is one."

    def handle(self, *args: Any, **options: Any) -> str | None:
        return first_admin_link()
