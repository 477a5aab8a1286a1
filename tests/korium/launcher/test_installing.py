"""Korium installed outside the checkout does what bin/korium does."""

import re
import subprocess
import sys

import httpx
import pytest

from korium.launcher.home import cache_folder
from tests.support.installations import CHECKOUT, found, save, workspace_client


def uv(*arguments):
    command = [sys.executable, "-m", "uv", "--quiet", "--system-certs", f"--cache-dir={cache_folder() / 'uv'}"]
    subprocess.run([*command, *arguments], check=True)


def from_wheel(python, folder):
    uv("build", "--wheel", f"--out-dir={folder}", CHECKOUT)
    # Dependencies come from the wheel's own list, so one that it forgets is missed here.
    pins = f"--constraints={CHECKOUT / 'requirements.txt'}"
    uv("pip", "install", f"--python={python}", pins, *folder.glob("*.whl"))


def from_git(python, folder):
    # pip alone would take minutes over the dependencies.
    uv("pip", "install", f"--python={python}", "pip", f"--requirements={CHECKOUT / 'requirements.txt'}")
    subprocess.run([python, "-m", "pip", "install", "--quiet", f"git+file://{commit_working_tree(folder)}"], check=True)


def commit_working_tree(folder):
    """A new repository with the checkout's files as they are now, committed or not."""
    repository = folder / "repository"
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "--quiet", repository], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--message=The working tree"]):
        subprocess.run([*git, f"--git-dir={repository / '.git'}", "--work-tree=.", *command], cwd=CHECKOUT, check=True)
    return repository


@pytest.mark.parametrize("install_into", [from_wheel, from_git])
def test_an_installed_korium_serves_pages_assets_and_search(install, install_into, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(tmp_path)
    uv("venv", f"--python={sys.executable}", tmp_path / "venv")
    install_into(tmp_path / "venv/bin/python", tmp_path)

    korium = install(executable=tmp_path / "venv/bin/korium").up()
    where = korium.command("shell", "--no-imports", "--command", "import korium; print(korium.__file__)")
    assert where.startswith(str(tmp_path))
    page = httpx.get(korium.url, follow_redirects=True)
    assets = re.findall(r'"(/static/[^"#]+)', page.text)
    assert "/static/korium/korium.css" in assets
    assert {httpx.get(korium.url + asset).status_code for asset in assets} == {200}
    with workspace_client(korium.url, korium.create_organization()) as client:
        save(client, "Wheels carry their templates.")
        assert found(client, "templates") == ["Wheels carry their templates."]
