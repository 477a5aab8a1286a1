from typing import Any

from orgs import accounts
from orgs.commands import AccountCommand


class Command(AccountCommand):
    help = "End an account's sessions and revoke its tokens. Its roles and memories are kept."

    def handle(self, *args: Any, email: str, **options: Any) -> str:
        return f"{accounts.set_active(email, False)} is deactivated."
