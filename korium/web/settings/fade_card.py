"""What the Memories Fade card and the history show."""

from dataclasses import dataclass, field
from typing import Any

from orgs.access import Actor
from orgs.models import Workspace
from ranking.fade.broadcast import confirmations
from ranking.fade.changes import read_setting
from ranking.fade.history import setting_history
from ranking.fade.loss_chart import loss_chart

CHANGES_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Attempt:
    """How a save ended. A refused one keeps what was typed."""

    saved: bool = False
    takes_back: bool = False
    offers_take_back: bool = False
    errors: list[str] = field(default_factory=list)
    conflict: str = ""
    strength: str | None = None
    enabled: bool | None = None
    version: str | None = None


def card_context(
    actor: Actor, workspace: Workspace, attempt: Attempt | None = None, cursor: str | None = None
) -> dict[str, Any]:
    seen = read_setting(actor, workspace)
    return {
        "actor": actor,
        "workspace": workspace,
        "seen": seen,
        "attempt": attempt or Attempt(),
        "history": setting_history(actor, workspace, cursor, CHANGES_SHOWN),
        "confirmations": confirmations(workspace.organization_id),
        "losses": loss_chart(seen.setting.strength_in_force),
    }
