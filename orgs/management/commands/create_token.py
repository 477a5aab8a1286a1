from argparse import ArgumentParser
from typing import Any

from orgs.commands import AccountCommand
from orgs.tokens import tokens


class Command(AccountCommand):
    help = "Print a new personal token, and nothing else."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--name", default="Command line", help="What its owner sees it as.")

    def handle(self, *args: Any, email: str, name: str, **options: Any) -> str:
        return tokens.create_token_for(email, name).secret
