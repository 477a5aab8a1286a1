import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from memories.exporting.exports import FORMATS, export_workspace
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand

_FORMAT_OF_SUFFIX = {f".{known.suffix}": name for name, known in FORMATS.items()}


class Command(KoriumCommand):
    help = "Export a workspace as a JSON backup, a Markdown archive or CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE")
        parser.add_argument(
            "--format", choices=list(FORMATS), help="by default json, or csv for FILE.csv and markdown for FILE.zip"
        )
        parser.add_argument("--output", metavar="FILE", type=Path, required=True, help="- is standard output")
        parser.add_argument("--force", action="store_true", help="overwrite FILE if it exists")

    def handle(self, *args: Any, workspace: str, output: Path, force: bool, **options: Any) -> None:
        output = Path(output)
        format_name = options["format"] or _FORMAT_OF_SUFFIX.get(output.suffix.lower(), "json")
        export = export_workspace(OPERATOR, access_path(OPERATOR, workspace, Right.READ), format_name)
        try:
            if str(output) == "-":
                sys.stdout.buffer.writelines(export.chunks)
            else:
                _write_file(output, export.chunks, force)
                self.stderr.write(f"Exported {workspace} to {output}.", style_func=str)
        except OSError as error:
            raise CommandError(f"{output} cannot be written: {error.strerror}. Nothing was exported.") from error


def _write_file(output: Path, chunks: Iterable[bytes], force: bool) -> None:
    """Writes to a temporary file and renames it, so that a failed export leaves an earlier one as it was."""
    if output.exists() and not output.is_file():  # A pipe or a device must not be renamed over.
        with output.open("wb") as stream:
            stream.writelines(chunks)
        return
    # An empty file, such as one from mktemp, has nothing to lose.
    if not force and output.exists() and output.stat().st_size:
        raise CommandError(f"{output} already exists. Nothing was exported. Add --force to overwrite it.")
    output = output.resolve()
    with tempfile.TemporaryDirectory(prefix=".korium-export-", dir=output.parent) as folder:
        unfinished = Path(folder, output.name)
        unfinished.touch(0o600)
        with unfinished.open("wb") as stream:
            stream.writelines(chunks)
        unfinished.replace(output)
