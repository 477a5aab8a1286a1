from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import CommandError
from tqdm import tqdm

from memories.importing.dates import DateOrder, DateOrderNeeded
from memories.importing.local_files import job_for, opened_path, run_here
from memories.importing.sources import Source
from memories.importing.survey import Survey, survey
from memories.models.imports import ImportJob
from memories.review.duplicate_scan import start_scan
from orgs.access import OPERATOR, Right, access_path
from orgs.commands import KoriumCommand


class Command(KoriumCommand):
    help = "Import a file, a .gz, a zip or a folder, and return once all of it is searchable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workspace", metavar="ORG/WORKSPACE")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--date-order", choices=get_args(DateOrder), help="how to read a date such as 03/04/2024")
        parser.add_argument("--preview", action="store_true", help="say what the file holds, and store nothing")
        parser.add_argument("--scan", action="store_true", help="then have the worker look for duplicates")

    def handle(self, *args: Any, workspace: str, file: Path, **options: Any) -> None:
        target = access_path(OPERATOR, workspace, Right.CURATE)
        with opened_path(file) as source:
            found = self._survey(source, options["date_order"])
            if options["preview"]:
                self._preview(found)
                return
            job = job_for(OPERATOR, target, file.name, source, found)
            self._run(job, source)
        if options["scan"]:
            start_scan(OPERATOR, target)
            self._tell("The worker is looking for duplicates, and will put what it finds in Review.")
        elif job.added:
            self._tell("To have near-duplicates put in Review, run this again with --scan.")
        self._report(job)

    def _survey(self, source: Source, date_order: DateOrder | None) -> Survey:
        try:
            found = survey(source, date_order)
        except DateOrderNeeded as question:
            raise CommandError(
                f"{question.message} Add --date-order day-first or --date-order month-first. Nothing was imported."
            ) from None
        self._tell(f"Format: {', '.join(found.formats) or 'none that can be read'}.")
        for notice in found.notices:
            self._tell(f"Note: {notice}")
        return found

    def _preview(self, found: Survey) -> None:
        for refusal in found.refusals:
            self.stdout.write(f"Would refuse {refusal.place}: {refusal.cause}")
        self.stdout.write(f"{found.rows} to import, {found.refused} to refuse. Nothing was stored.")

    def _run(self, job: ImportJob, source: Source) -> None:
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
                run_here(job, source, show)
            except KeyboardInterrupt:
                raise CommandError("Interrupted. Run the same command again to resume.", returncode=130) from None
            bar.set_postfix_str("")

    def _report(self, job: ImportJob) -> None:
        for refusal in job.refusals.iterator():
            self.stdout.write(f"Refused {refusal}")
        if (unlisted := job.refused - job.refusals.count()) > 0:
            self.stdout.write(f"{unlisted} more refusals are not listed.")
        if job.loose_links:
            self._tell(f"Note: Links left out, as one end was not imported: {job.loose_links:,}.")
        self.stdout.write(f"{job.added} added, {job.already_there} already there, {job.refused} refused.")
        if job.added:
            self._tell(f"The audit log has this import as the session {job.session}.")
        if job.refused:
            raise CommandError("Some rows were refused, and the rest were kept. Correct the file and import it again.")

    def _tell(self, line: str) -> None:
        self.stderr.write(line, style_func=str)
