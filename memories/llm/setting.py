"""An organization's switch for the language model, and its test."""

import time
from datetime import datetime

from django.conf import settings
from django.db import transaction
from pydantic import BaseModel, Field

from memories.llm.client import ask, configured
from memories.models.language_model import LanguageModelSetting
from orgs import audit
from orgs.access import Actor, Right, can, require
from orgs.errors import Conflict
from orgs.inputs import Write
from orgs.models import Workspace

NONE_SET = "No language model is set. The operator sets KORIUM_LLM_URL and KORIUM_LLM_MODEL."


class LanguageModelChange(Write):
    enabled: bool = Field(description="When true, the organization's memory text is sent to the operator's endpoint.")


class LanguageModelReply(BaseModel):
    model: str | None = Field(description="Null if the operator has set none.")
    enabled: bool
    can_edit: bool
    failure: str | None = Field(description="Why the latest call failed, if it did.")
    failed_at: datetime | None


class _Word(BaseModel):
    text: str


class _Words(BaseModel):
    """Nested and bounded, as the real replies are."""

    words: list[_Word] = Field(max_length=10)


def read_language_model(actor: Actor, workspace: Workspace) -> LanguageModelReply:
    require(actor, workspace, Right.SEE_SETTINGS)
    row = LanguageModelSetting.objects.filter(organization=workspace.organization_id).first() or LanguageModelSetting()
    return LanguageModelReply(
        model=settings.KORIUM_LLM_MODEL if configured() else None,
        enabled=row.enabled,
        can_edit=can(actor, workspace, Right.CHANGE_SETTINGS),
        failure=row.failure or None,
        failed_at=row.failed_at,
    )


@transaction.atomic
def change_language_model(actor: Actor, workspace: Workspace, change: LanguageModelChange) -> None:
    require(actor, workspace, Right.CHANGE_SETTINGS)
    if change.enabled and not configured():
        raise Conflict(NONE_SET)
    organization, details = workspace.organization, {"enabled": change.enabled}
    LanguageModelSetting(organization=organization, enabled=change.enabled).save()
    actor = actor.in_session(change.session)
    audit.record(actor, "language_model.changed", organization=organization, workspace=workspace, details=details)


def check_language_model(actor: Actor, workspace: Workspace) -> float:
    """Makes one call with no memory text, even while the model is off. Returns its seconds, or raises ModelFailed."""
    require(actor, workspace, Right.CHANGE_SETTINGS)
    if not configured():
        raise Conflict(NONE_SET)
    started = time.monotonic()
    ask(workspace.organization_id, "List the words of this note.", {"note": "Good morning"}, _Words, retries=0)
    return time.monotonic() - started
