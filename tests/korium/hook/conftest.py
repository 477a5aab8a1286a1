"""A person's machine, on which the page's own commands install the hook and a shell runs it as a client would."""

import json
import os
import subprocess

import pytest

from korium.hook.download import CLIENT_FOLDERS, hook_commands

OWN_SETTINGS = {"model": "opus", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}


class Laptop:
    own_settings = OWN_SETTINGS

    def __init__(self, home, client, commands):
        self.commands = commands
        self.environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        self.folder = home / CLIENT_FOLDERS[client].removeprefix("~/")
        self.settings_file = self.folder / ("hooks.json" if client in ("codex", "cursor") else "settings.json")
        self.project, self.log = home / "Shop", home / "chat.jsonl"
        for folder in (self.folder, self.project):
            folder.mkdir(parents=True)
        self.settings_file.write_text(json.dumps(OWN_SETTINGS))

    def shell(self, command, event=None):
        typed = json.dumps(event)
        return subprocess.run(["sh", "-c", command], input=typed, env=self.environment, capture_output=True, text=True)

    def install(self, options=""):
        done = self.shell(f"{self.commands} {options}")
        assert done.returncode == 0, done.stderr
        return self

    @property
    def settings(self):
        return json.loads(self.settings_file.read_text())

    def fire(self, name, **event):
        entry = self.settings["hooks"][name][-1]
        [hook] = entry.get("hooks", [entry])
        usual = {
            "hook_event_name": name,
            "session_id": "abc",
            "cwd": str(self.project),
            "transcript_path": str(self.log),
        }
        done = self.shell(hook["command"], usual | event)
        assert done.returncode == 0
        return json.loads(done.stdout or "{}")

    def context(self, name, **event):
        output = self.fire(name, **event)["hookSpecificOutput"]
        assert output["hookEventName"] == name
        assert len(output["additionalContext"]) <= 10_000
        return output["additionalContext"]

    def write_log(self, *entries):
        with self.log.open("a") as log:
            log.writelines(f"{json.dumps(entry)}\n" for entry in entries)

    def point_at(self, port):
        path = self.folder / "korium.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"url": f"http://127.0.0.1:{port}/"}))


@pytest.fixture
def new_laptop(transactional_db, cast, live_server, settings, tmp_path):
    settings.KORIUM_PUBLIC_URL = live_server.url

    def laptop(client="claude-code", secret=None):
        commands = hook_commands(cast.inner, secret or cast.secret(cast.agent), client)
        return Laptop(tmp_path / "a home's folder", client, commands)

    return laptop


@pytest.fixture
def laptop(new_laptop):
    return new_laptop().install()
