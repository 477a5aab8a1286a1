"""The `korium` command: the launcher's commands, and every management command."""

import argparse
import os
import sys
import textwrap
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from korium import __version__
from korium.launcher import LaunchError
from korium.launcher.home import Home
from korium.launcher.programs import SINGLE_THREADED

KORIUM_APPS = {"korium", "orgs", "memories", "ranking"}
EVERYDAY_COMMANDS = """management commands, run against a home that is up:
  create_org, add_member, add_support, create_token
  import, export, search, reindex, upkeep

`korium help` lists them all, and `korium COMMAND --help` explains one."""


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to 65535")
    return int(text)


def _public_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.path.strip("/") or parts.query:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address like https://korium.example.com, with no path")
    return text.rstrip("/")


def parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Returns the main parser, and the parser of each launcher command by its name."""
    korium = argparse.ArgumentParser(
        prog="korium",
        description="Self-hosted memory for a team and its AI agents. All state lives under KORIUM_HOME.",
        epilog=EVERYDAY_COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    korium.add_argument("--version", action="version", version=f"Korium {__version__}")
    commands = korium.add_subparsers(title="commands", dest="command", required=True, metavar="COMMAND")

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    up = add("up", "set everything up and run it until Ctrl-C")
    web = add("web", "run only the web server")
    for server in (up, web):
        server.add_argument("--port", type=_port, default=8000, help="default: %(default)s")
        server.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    up.add_argument("--public-url", type=_public_url, metavar="URL", help="the address that people open")
    up.add_argument("--demo", action="store_true", help="add a small organization to look around in")
    add("worker", "run only a worker for imports, indexing and upkeep")
    add("settings-worker", "run only a worker that announces changed settings")
    add("beat", "run only the scheduler; an installation needs one")
    backup = add("backup", "write the whole installation to a new file, running or not")
    restore = add("restore", "fill a new home, or an empty database, from such a file")
    for copy in (backup, restore):
        copy.add_argument("file", type=Path)
    return korium, commands.choices


def launch(options: argparse.Namespace) -> None:
    """Runs a launcher command. The imports are late, so that `up` loads no Celery and `web` no supervisord."""
    if options.command == "up":
        from korium.launcher.up import up

        up(options.host, options.port, options.public_url, options.demo)
    elif options.command in {"backup", "restore"}:
        from korium.launcher.backups import backup, restore

        (backup if options.command == "backup" else restore)(options.file)
    else:
        from korium.launcher import roles

        if options.command == "web":
            roles.web(options.host, options.port)
        else:
            {"worker": roles.worker, "settings-worker": roles.settings_worker, "beat": roles.beat}[options.command]()


def full_help() -> str:
    """Lists the launcher's commands and Korium's management commands, leaving out those of Django."""
    import django
    from django.core.management import get_commands, load_command_class

    django.setup()
    lines = [
        textwrap.fill(
            load_command_class(app, name).help, 100, initial_indent=f"  {name:20}", subsequent_indent=" " * 22
        )
        for name, app in sorted(get_commands().items())
        if app in KORIUM_APPS
    ]
    korium, _ = parser()
    heading, hint = "management commands, run against a home that is up:", "`korium COMMAND --help` explains one."
    korium.epilog = "\n".join([heading, *lines, "", hint])
    return korium.format_help()


def manage(arguments: list[str]) -> None:
    """Runs a management command, and exits with one sentence if the database cannot be reached."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    home = Home.current()
    try:
        execute_from_command_line(arguments)
    except (OperationalError, ImproperlyConfigured) as error:
        lacks_the_home = isinstance(error, OperationalError) or "SECRET_KEY" in str(error)
        if lacks_the_home and not os.environ.get("DATABASE_URL") and not home.is_claimed():
            sys.exit(f"Korium is not running in {home.path}; start it with `korium up`, or set KORIUM_HOME.")
        if "--traceback" in arguments:
            raise
        cause = " ".join(str(error).split())
        sys.exit(f"The database failed: {cause}" if isinstance(error, OperationalError) else cause)


def main() -> None:
    os.environ.update(SINGLE_THREADED | dict(os.environ))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "korium.settings")
    korium, launcher_commands = parser()
    arguments = sys.argv[1:] or ["--help"]
    if arguments[0] == "help" and len(arguments) > 1:
        arguments = [arguments[1], "--help"]
    try:
        if arguments == ["help"]:
            print(full_help(), end="")
        elif arguments[0] in {*launcher_commands, "-h", "--help", "--version"}:
            launch(korium.parse_args(arguments))
        else:
            manage(["korium", *arguments])
    except (LaunchError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except BrokenPipeError:
        os._exit(141)  # As any command does when `head` has read enough.
    except OSError as error:
        if "--traceback" in arguments:
            raise
        sys.exit(f"{error.filename or 'korium'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)
