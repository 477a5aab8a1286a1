"""How a sync knows its memories: by their keys, and by a mark in their metadata.

The mark is metadata so that undo and backups carry it along with the memory.
"""

import unicodedata
from typing import Any

from pydantic import BaseModel, ValidationError

MARK = "sync"


class SyncMark(BaseModel):
    name: str
    scope: str = ""
    """The sync's `scope` option. One name under two scopes is two syncs."""
    fingerprint: str = ""
    """Of the file as last synced. Empty once the file is gone or has changed."""
    tags: list[str] = []
    """The tags that came from the file, as opposed to those that people added."""
    archived: bool = False
    """Whether the sync archived it. What a person archived is not restored."""

    @classmethod
    def of(cls, metadata: dict[str, Any]) -> "SyncMark | None":
        try:
            return cls.model_validate(metadata.get(MARK))
        except ValidationError:
            return None

    def put_in(self, metadata: dict[str, Any], **changes: Any) -> dict[str, Any]:
        """Returns a copy of the metadata with this mark."""
        return metadata | {MARK: self.model_copy(update=changes).model_dump(exclude_defaults=True)}


def sync_key(name: str, path: str, record: str = "") -> str:
    """Returns the key of a file, or of one record in a file of many."""
    # macOS and Linux spell the same accented name differently.
    key = unicodedata.normalize("NFC", f"{name}/{path}")
    return f"{key}#{record}" if record else key
