"""Every change of the setting, read from the audit log, and the way back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.text import capfirst

from orgs.access import Actor, Right, require
from orgs.errors import NotFound
from orgs.http.paging import paginate
from orgs.models import AuditEntry, Workspace
from ranking.fade.changes import CHANGED, change_setting
from ranking.fade.model_titles import MODEL_TITLES
from ranking.fade.setting import Setting


@dataclass(frozen=True, slots=True)
class SettingChange:
    id: int
    who: str
    when: datetime
    before: Setting
    after: Setting

    @classmethod
    def of(cls, entry: AuditEntry) -> "SettingChange":
        before, after = (Setting(**entry.details[side]) for side in ("before", "after"))
        return cls(entry.id, str(entry.user or "The operator"), entry.created_at, before, after)

    def __str__(self) -> str:
        before, after = self.before, self.after
        changes = {
            f"switched {'on' if after.enabled else 'off'}": before.enabled != after.enabled,
            f"strength from {before.strength:g} to {after.strength:g}": before.strength != after.strength,
            f"model from {MODEL_TITLES[before.model]} to {MODEL_TITLES[after.model]}": before.model != after.model,
        }
        return capfirst(", ".join(words for words, changed in changes.items() if changed)) or ""

    @property
    def way_back(self) -> dict[str, Any]:
        """The earlier value of each field that it changed. Taking it back leaves the other fields alone."""
        earlier = {name: getattr(self.before, name) for name in ("enabled", "strength", "model")}
        return {name: value for name, value in earlier.items() if value != getattr(self.after, name)}

    @property
    def way_back_in_words(self) -> str:
        before = self.before
        words = {
            "enabled": "on" if before.enabled else "off",
            "strength": f"{before.strength:g}",
            "model": MODEL_TITLES[before.model],
        }
        return " at ".join(words[name] for name in self.way_back)


@dataclass(frozen=True, slots=True)
class History:
    changes: list[SettingChange]
    next_cursor: str | None


def setting_history(actor: Actor, workspace: Workspace, cursor: str | None, limit: int) -> History:
    """Returns one page of the setting's changes, newest first."""
    require(actor, workspace, Right.SEE_SETTINGS)
    page = paginate(change_entries(workspace.organization_id), ("-id",), cursor, limit)
    return History(list(map(SettingChange.of, page.results)), page.next_cursor)


def take_back(actor: Actor, workspace: Workspace, change_id: int, version: int | None) -> Setting:
    """Restores what a change changed. This is itself a change, with its own line in the history."""
    require(actor, workspace, Right.CHANGE_SETTINGS)
    entry = change_entries(workspace.organization_id).filter(id=change_id).first()
    if entry is None:
        raise NotFound("The setting's history has no such change.")
    return change_setting(actor, workspace, version, **SettingChange.of(entry).way_back)


def change_entries(organization_id: int) -> QuerySet[AuditEntry]:
    return (
        AuditEntry.objects.filter(organization=organization_id, action=CHANGED).select_related("user").order_by("-id")
    )
