"""Reading and changing an organization's ranking setting."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from django.db import transaction
from django.utils import timezone
from pydantic import BeforeValidator, Field

from orgs import audit
from orgs.access import Actor, Right, can, organization_admins, require
from orgs.errors import Conflict
from orgs.inputs import NUMBER, Input, Write
from orgs.jobs import enqueue
from orgs.models import Workspace
from ranking.fade.broadcast import drop_held
from ranking.fade.model_titles import MODEL_TITLES
from ranking.fade.setting import Setting, stored_setting
from ranking.fade.tasks import QUEUE, announce
from ranking.models import FadeSetting

CHANGED = "fade.changed"


class VersionedWrite(Write):
    version: Annotated[int, Field(ge=0), NUMBER] | None = Field(
        None, description="The version that you saw. If another has been saved since, nothing is changed."
    )


def _strength(value: Any) -> float:
    if isinstance(value, str) and not value.strip():
        raise ValueError("Strength is empty. Enter a number between 0 and 1. Nothing was saved.")
    if isinstance(value, str) and "%" in value:
        raise ValueError("Strength is not a percentage: write 0.2 for 20%. Nothing was saved.")
    try:
        if isinstance(value, bool) or "_" in str(value):
            raise TypeError
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("Strength must be a number, such as 0.2. Nothing was saved.") from None
    if not 0 <= number <= 1:
        raise ValueError("Strength must be a finite number between 0 and 1. Nothing was saved.")
    return abs(number)


class FadeValues(Input):
    # Left out, a field stays as it is. Null is refused, since it is more likely a mistake.
    enabled: bool = Field(default_factory=lambda: True, description="Off makes the score use a strength of 0.")
    strength: Annotated[float, Field(ge=0, le=1), BeforeValidator(_strength)] = Field(
        default_factory=float, description="The most that age can take from a score."
    )


class FadeChange(FadeValues, VersionedWrite):
    pass


@dataclass(frozen=True, slots=True)
class VisibleSetting:
    """The setting as one person sees it from one workspace."""

    setting: Setting
    inherited: bool
    can_edit: bool
    set_by: list[str]


def read_setting(actor: Actor, workspace: Workspace) -> VisibleSetting:
    require(actor, workspace, Right.SEE_SETTINGS)
    return VisibleSetting(
        stored_setting(workspace.organization_id),
        inherited=not workspace.is_top,
        can_edit=can(actor, workspace, Right.CHANGE_SETTINGS),
        set_by=[admin.email for admin in organization_admins(workspace.organization)],
    )


def change_fade(actor: Actor, workspace: Workspace, change: FadeChange) -> Setting:
    given = change.model_dump(include={"enabled", "strength"}, exclude_unset=True)
    return change_setting(actor.in_session(change.session), workspace, change.version, **given)


def change_setting(actor: Actor, workspace: Workspace, version: int | None, **values: Any) -> Setting:
    """Save valid values of `enabled`, `strength` or `model`, and tell every search process."""
    require(actor, workspace, Right.CHANGE_SETTINGS)
    organization = workspace.organization
    with transaction.atomic():
        row = FadeSetting.objects.select_for_update().get_or_create(organization=organization)[0]
        before = Setting.of(row)
        if version is not None and version != row.version:
            raise Conflict(
                f"Someone changed this since you opened it: Memories Fade is now {'on' if row.enabled else 'off'},"
                f" the strength is {row.strength:g} and the model is {MODEL_TITLES[row.model]}. Nothing was saved.",
                **asdict(before),
            )
        for name, value in values.items():
            setattr(row, name, value)
        if Setting.of(row) == before:
            return before
        row.version, row.changed_at = row.version + 1, timezone.now()
        row.save()
        after = Setting.of(row)
        details = {"before": asdict(before), "after": asdict(after)}
        audit.record(actor, CHANGED, organization=organization, workspace=workspace, details=details)
        # Announced after commit, or a search process could re-read the old row.
        enqueue(announce, organization.id, row.version, queue=QUEUE)
    drop_held(organization.id)
    return after
