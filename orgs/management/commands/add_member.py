from argparse import ArgumentParser
from typing import Any

from orgs import accounts
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from orgs.members.members import add_member


class Command(KoriumCommand):
    help = "Give someone a role with no invitation, and print the link at which they set a password or sign in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE")
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--role", required=True, help="viewer, member or admin")

    def handle(self, *args: Any, workspace: str, email: str, role: str, **options: Any) -> str:
        return accounts.sign_in_link(add_member(access_path(OPERATOR, workspace, Right.ADMINISTER), email, role))
