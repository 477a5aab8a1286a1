import re

import pytest

from korium import cli


def test_help_lists_koriums_commands_and_none_of_djangos(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["korium", "help"])
    cli.main()
    listed = set(re.findall(r"^ {2,4}([a-z][a-z_-]+)\b", capsys.readouterr().out, re.MULTILINE))
    assert listed >= {"up", "backup", "settings-worker", "create_org", "password_link", "import", "search"}
    assert not listed & {"flush", "shell", "runserver", "createsuperuser"}


@pytest.mark.parametrize(("command", "flag"), [("up", "--demo"), ("create_org", "--admin")])
def test_help_explains_one_command(monkeypatch, capsys, command, flag):
    monkeypatch.setattr("sys.argv", ["korium", "help", command])
    with pytest.raises(SystemExit):
        cli.main()
    assert flag in capsys.readouterr().out
