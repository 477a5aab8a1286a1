from typing import Any

from orgs import accounts
from orgs.commands import AccountCommand


class Command(AccountCommand):
    help = "Let a deactivated account back in, with the roles that it had. It needs a new sign-in and new tokens."

    def handle(self, *args: Any, email: str, **options: Any) -> str:
        return f"{accounts.set_active(email, True)} is active."
