"""Audit entries in the words that the pages show."""

from typing import Any

from memories.undo.audit_log import shown_details
from orgs.http.direction import isolated
from orgs.models import AuditEntry

# Any other action reads well as it is: "role.changed" becomes "Role changed", and "memory.saved" becomes "Saved".
_TITLES = {
    "account.proved": "Email address confirmed",
    "fade.changed": "Ranking setting changed",
    "memory.contradicted": "Conflict recorded",
    "memory.held_back": "Held for review",
    "review.archived": "Archived in Review",
    "review.confirmed": "Confirmed in Review",
    "review.conflict_recorded": "Conflict recorded in Review",
    "review.edited": "Edited in Review",
    "review.kept": "Both kept in Review",
    "review.raised": "Sent to Review",
    "review.rejected": "Rejected in Review",
    "review.scan_started": "Duplicate scan started",
    "session.undone": "Undo",
    "support.looked": "Viewed by support",
    "tombstones.restored": "Forgotten texts blocked from a backup",
}
# Ids and counters, which tell a reader nothing. REST still returns them.
_HIDDEN = {"entity", "extraction", "into", "memory", "question", "session", "slug", "token", "version"}
_LABELS = {
    "at": "page",
    "default_also_ids": "also searches",
    "memory_enabled": "memory",
    "workspace_id": "limit to one workspace",
}
_MODEL_TITLES = {"fade": "Memories Fade", "forgetting": "Forgetting curve", "half_life": "Half-life"}


def action_title(action: str) -> str:
    return _TITLES.get(action) or action.removeprefix("memory.").replace(".", " ").replace("_", " ").capitalize()


def details_in_words(entry: AuditEntry) -> list[str]:
    """Returns a phrase for each detail, such as "strength: 0.2 → 0.5"."""
    details = shown_details(entry)
    phrases = []
    if "before" in details and "after" in details:
        before, after = details.pop("before"), details.pop("after")
        if isinstance(before, dict) and isinstance(after, dict):
            changed = [name for name in after if name not in _HIDDEN and before.get(name) != after[name]]
            phrases = [
                f"{_label(name)}: {_value(before.get(name), name)} → {_value(after[name], name)}" for name in changed
            ]
        else:
            phrases = [f"{_value(before)} → {_value(after)}"]
    return [
        f"{_label(name)}: {_value(value, name)}" for name, value in details.items() if name not in _HIDDEN
    ] + phrases


def _label(name: str) -> str:
    return _LABELS.get(name) or name.removesuffix("_id").replace("_", " ")


def _value(value: Any, name: str = "") -> str:
    if isinstance(value, bool) or name == "workspace_id":
        return "on" if value else "off"
    if value in (None, "", []):
        return "none"
    if name.endswith(("_id", "_ids")):
        return "changed"
    if isinstance(value, dict):
        return ", ".join(f"{_label(key)} {_value(item, key)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    return _MODEL_TITLES.get(value, str(value).capitalize()) if name == "model" else isolated(value)
