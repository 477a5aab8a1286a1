from typing import Any

from orgs import accounts
from orgs.commands import AccountCommand


class Command(AccountCommand):
    help = "Print a link that resets an account's password and revokes its tokens. Give it only to their owner."

    def handle(self, *args: Any, email: str, **options: Any) -> str:
        return accounts.password_link(accounts.find_account(email))
