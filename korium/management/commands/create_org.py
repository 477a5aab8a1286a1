from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from memories.language.choice import LanguageChange, change_language
from memories.models.index import Language
from orgs import accounts
from orgs.access import OPERATOR
from orgs.commands import KoriumCommand
from orgs.workspaces.organizations import create_organization


class Command(KoriumCommand):
    help = "Create an organization and its first admin, and print the link at which they set a password or sign in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--admin", required=True, metavar="EMAIL")
        parser.add_argument("--name", help="The name that people see. By default it is made from the slug.")
        parser.add_argument(
            "--language", choices=Language.values, default=Language.ENGLISH, help="What its notes are written in."
        )

    @transaction.atomic
    def handle(self, *args: Any, slug: str, admin: str, name: str | None, language: str, **options: Any) -> str:
        organization = create_organization(slug=slug, admin_email=admin, name=name)
        change_language(OPERATOR, organization.top_workspace, LanguageChange(language=Language(language)))
        return accounts.sign_in_link(accounts.find_account(admin))
