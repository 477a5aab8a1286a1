from typing import Any

from korium.demo.organization import ORGANIZATION, PEOPLE, ensure_demo, password_of
from orgs.commands import KoriumCommand
from orgs.models import User
from orgs.public_urls import public_url


class Command(KoriumCommand):
    help = "Add a small organization to look around in, unless it is there already, and say how to sign in to it."

    def handle(self, **_: Any) -> None:
        ensure_demo()
        self.stdout.write(f"Sign in to the demo at {public_url('account_login')}\n\n")
        for email, role in PEOPLE.items():
            user, password = User.objects.get(email=email), password_of(email)
            shown = password if user.check_password(password) else "(since changed)"
            self.stdout.write(f"  {email:<29}{shown:<18}{role}")
        settings = public_url("settings", org=ORGANIZATION, workspace=ORGANIZATION)
        self.stdout.write(f"\nAs the admin, move the Memories Fade slider at {settings}")
