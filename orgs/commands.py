from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from orgs.errors import KoriumError


class KoriumCommand(BaseCommand):
    """A command that reports a KoriumError as one sentence on standard error, and exits non-zero."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except KoriumError as error:
            raise CommandError(error.message) from error


class AccountCommand(KoriumCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
