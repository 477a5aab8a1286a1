from typing import Annotated, Self
from uuid import UUID

from django.conf import settings
from django.urls import reverse
from pydantic import BaseModel, Field

from memories.importing import report
from memories.importing.options import ImportOptions
from memories.models.imports import UNFINISHED, ImportJob, ImportState
from orgs.inputs import FILLED

_LISTED = 100


class ImportQuery(ImportOptions):
    name: Annotated[str, Field(max_length=255), FILLED] = Field(description="The file's name, such as docs.zip.")


class RefusalReply(BaseModel):
    place: str
    cause: str


class NoticeReply(BaseModel):
    text: str
    passed_over: bool = Field(description="Whether the files were left out altogether.")
    paths: list[str] = Field(description=f"The first {_LISTED} files that it is about.")


class ImportReply(BaseModel):
    id: UUID
    url: str = Field(description="Gives this reply again, as it then stands.")
    state: ImportState
    finished: bool = Field(description="True once it has ended, whether or not it succeeded.")
    error: str | None = Field(description="Why it ended early, or null.")
    undone: bool
    session: str = Field(description="Undoing this session takes the import back.")
    added: int
    changed: int
    moved: int
    removed: int
    unchanged: int
    refused: int
    refusals: list[RefusalReply] = Field(description=f"The first {_LISTED}.")
    notices: list[NoticeReply] = Field(description="Filled once it has finished.")

    @classmethod
    def of(cls, job: ImportJob) -> Self:
        finished = job.state not in UNFINISHED
        notices = [
            NoticeReply(text=group.text, passed_over=group.is_passed_over, paths=group.paths)
            for group in (report.notice_groups(job, _LISTED) if finished else ())
        ]
        path = reverse("api-import", kwargs={"import_id": job.pk, **job.workspace.url_kwargs})
        return cls(
            id=job.pk,
            url=f"{settings.KORIUM_PUBLIC_URL}{path}",
            state=ImportState(job.state),
            finished=finished,
            error=job.message if finished and job.message else None,
            undone=report.undo_state(job) == "undone",
            session=job.session,
            added=job.added,
            changed=job.changed,
            moved=job.moved,
            removed=job.removed,
            unchanged=job.already_there,
            refused=job.refused,
            refusals=[RefusalReply(place=row.place, cause=row.cause) for row in job.refusals.all()[:_LISTED]],
            notices=notices,
        )
