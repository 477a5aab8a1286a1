from argparse import ArgumentParser
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandError
from tqdm import tqdm

from memories.importing import report
from memories.importing.dates import DateOrder, DateOrderNeeded
from memories.importing.local_files import checked_import
from memories.importing.options import ImportOptions
from memories.importing.pipeline import run_to_end
from memories.importing.rows import TextColumnNeeded
from memories.importing.sync import TooManyGone
from memories.models.imports import ImportJob, RowOutcome
from memories.types import MemoryType
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand
from orgs.inputs import parse

_REMEDIES = {
    DateOrderNeeded: "Add --date-order day-first or --date-order month-first. Nothing was imported.",
    TextColumnNeeded: "Or name it with --column text=HEADING. Nothing was imported.",
    TooManyGone: "If that is right, add --force. Nothing was changed.",
}
_LISTED_IN_PREVIEW = 20


class Command(KoriumCommand):
    help = "Import a file, a .gz, a zip or a folder, and return once all of it is searchable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--sync", metavar="NAME", help="keep the memories of this name in step with the files")
        parser.add_argument("--force", action="store_true", help="let a sync archive more than half of its memories")
        types = [label.value for label in MemoryType]
        parser.add_argument("--type", choices=types, metavar="TYPE", help="the type of rows that state none")
        parser.add_argument("--tag", action="append", help="a tag for rows that state none; may be repeated")
        parser.add_argument("--scope", help="the scope of rows that state none")
        parser.add_argument("--date", help="the date of rows that have none, such as 2024-03-28")
        parser.add_argument("--date-order", choices=get_args(DateOrder), help="how to read a date such as 03/04/2024")
        parser.add_argument(
            "--column", action="append", metavar="ROLE=HEADING", help="a table's column, such as text=Description"
        )
        parser.add_argument("--preview", action="store_true", help="say what would happen, and store nothing")
        parser.add_argument("--scan", action="store_true", help="then have the worker look for duplicates")

    def handle(self, *args: Any, workspace: str, file: Path, **given: Any) -> None:
        target = access_path(OPERATOR, workspace, Right.CURATE)
        options = parse(ImportOptions, {n: given[n] for n in ImportOptions.model_fields if given.get(n) is not None})
        try:
            with checked_import(OPERATOR, target, file, options) as job:
                self._tell(f"Format: {', '.join(job.summary['formats']) or 'none that can be read'}.")
                if options.preview:
                    self._preview(job)
                    return
                self._run(job)
        except (DateOrderNeeded, TextColumnNeeded, TooManyGone) as error:
            raise CommandError(f"{error.message} {_REMEDIES[type(error)]}") from None
        if options.scan:
            self._tell("The worker is looking for duplicates, and will put what it finds in Review.")
        elif job.added:
            self._tell("To have near-duplicates put in Review, run this again with --scan.")
        self._report(job)

    def _preview(self, job: ImportJob) -> None:
        rows = report.memory_rows(job).exclude(outcome__in=(RowOutcome.KEEP, RowOutcome.REFUSE))
        for row in chain(
            rows.filter(is_document=False)[:_LISTED_IN_PREVIEW], rows.filter(is_document=True).iterator(50)
        ):
            saved_at = report.previewed(row).saved_at
            date = f"{saved_at:%Y-%m-%d}, by {row.dated_by}" if saved_at else "no date"
            self._tell(f"{row.get_outcome_display()}: {row.place} ({date})")
        self._list(job, "Would refuse")
        if job.message:
            self._tell(f"{job.message} That needs --force.")
        self.stdout.write(f"Would be {_counts(job)} Nothing was stored.")

    def _run(self, job: ImportJob) -> None:
        if job.cursor:
            self._tell(f"Resuming after {job.rows_done:,} rows.")
        # In a log, every redraw of the bar would stay.
        pause = 0.1 if self.stderr.isatty() else 5
        with tqdm(total=job.rows_in_all, initial=job.rows_done, unit=" rows", mininterval=pause) as bar:

            def show(job: ImportJob) -> None:
                bar.update(job.rows_done - bar.n)
                if job.rows_done == job.rows_in_all:
                    bar.set_postfix_str("finishing the index")

            try:
                run_to_end(job, show)
            except KeyboardInterrupt:
                raise CommandError("Interrupted. Run the same command again to resume.", returncode=130) from None
            bar.set_postfix_str("")

    def _report(self, job: ImportJob) -> None:
        self._list(job, "Refused")
        self.stdout.write(_counts(job))
        if job.added or job.changed or job.moved or job.removed:
            self._tell(f"The audit log has this import as the session {job.session}.")
        if job.refused:
            raise CommandError("Some rows were refused, and the rest were kept. Correct the file and import it again.")

    def _list(self, job: ImportJob, refused: str) -> None:
        for line in report.report_lines(job):
            self._tell(line)
        for refusal in job.refusals.iterator():
            self.stdout.write(f"{refused} {refusal}")
        if (unlisted := job.refused - job.refusals.count()) > 0:
            self.stdout.write(f"{unlisted} more refusals are not listed.")

    def _tell(self, line: str) -> None:
        self.stderr.write(line, style_func=str)


def _counts(job: ImportJob) -> str:
    if job.sync_name:
        changes = f"{job.changed} changed, {job.moved} moved, {job.removed} removed, {job.already_there} unchanged"
    else:
        changes = (f"{job.changed} changed, " if job.changed else "") + f"{job.already_there} already there"
    return f"{job.added} added, {changes}, {job.refused} refused."
