import re
from io import StringIO

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from memories.models import Memory
from memories.types import MemoryType
from orgs.access import OPERATOR
from orgs.models import AuditEntry, User, Workspace
from orgs.workspaces.organizations import create_organization
from ranking.usage.report import read_usage


@pytest.fixture
def demo(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

    def run():
        call_command("demo", stdout=(printed := StringIO()))
        return printed.getvalue()

    return run


def test_demo_prints_passwords_that_work_and_a_second_start_changes_nothing(demo):
    printed = demo()
    people = re.findall(r"(\S+@demo\.example) +(\S+)", printed)
    assert len({password for _, password in people}) == 4
    assert all(authenticate(email=email, password=password) for email, password in people)
    assert set(Memory.objects.values_list("type", flat=True)) == set(MemoryType)
    usage = read_usage(OPERATOR, Workspace.objects.get(slug="demo"))
    assert sum(day.searches > 0 for day in usage.days) > 10 and usage.fade.examples and usage.feedback.helpful
    assert "parental leave" in usage.unanswered.questions[0].query
    entries = AuditEntry.objects.count()
    assert (demo(), AuditEntry.objects.count()) == (printed, entries)

    admin = User.objects.get(email="admin@demo.example")
    admin.set_password("one of my own")
    admin.save()
    assert "(since changed)" in demo()
    assert authenticate(email=admin.email, password="one of my own")


def test_demo_leaves_a_real_organization_of_its_name_alone(demo):
    create_organization(slug="demo", admin_email="owner@real.example")
    with pytest.raises(CommandError, match="already in use"):
        demo()
    assert User.objects.count() == 1
