"""A zip of Markdown files that Obsidian opens as a vault."""

from collections.abc import Iterator
from typing import Any

import regex
import yaml
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, QuerySet
from django.db.models.functions import JSONObject, Left

from memories.exporting.contents import exported_memories
from memories.exporting.zip_stream import ZipMember, stream_zip
from memories.models.memory import Link, Memory
from orgs.access import Actor
from orgs.models import Workspace

TURN_MARK = "<!-- turn -->"

_OPENING_LENGTH = 60
_MAX_NAME_BYTES = 150
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def write_vault(actor: Actor, workspace: Workspace) -> Iterator[bytes]:
    memories = exported_memories(
        workspace,
        linked=_names_of(Link.objects.filter(source=OuterRef("pk")), "target__"),
        replaced=_names_of(Memory.objects.filter(replaced_by=OuterRef("pk")), ""),
    )
    yield from stream_zip(
        ZipMember(
            f"{memory.status}/{_name(memory.id, memory.title, memory.text)}.md", memory.saved_at, _note(memory).encode()
        )
        for memory in memories
    )


def _names_of(rows: QuerySet[Any], path: str) -> ArraySubquery:
    """Selects the arguments of `_name` for each memory that the rows reach by `path`."""
    named = JSONObject(memory_id=f"{path}id", title=f"{path}title", text=Left(f"{path}text", _OPENING_LENGTH))
    return ArraySubquery(rows.values(named=named))


def _name(memory_id: object, title: str, text: str) -> str:
    """Returns a file name of letters and digits, so that no text can name a path or break a link."""
    words = " ".join(_WORD.findall(title) or _WORD.findall(text[:_OPENING_LENGTH])) or (
        "Note" if text else "Transcript"
    )
    return f"{words.encode()[:_MAX_NAME_BYTES].decode(errors='ignore').strip()} {str(memory_id)[:8]}"


def _note(memory: Any) -> str:
    front = {
        "title": memory.title,
        "key": memory.key,
        "scope": memory.scope,
        "type": memory.type,
        "importance": memory.given_importance,
        "tags": memory.tags,
        "status": memory.status,
        "created": memory.saved_at.isoformat(),
        "updated": memory.fresh_from.isoformat() if memory.fresh_from > memory.saved_at else None,
        "author": memory.author_email,
        "source": memory.source,
        "transcript": bool(memory.turn_list) or None,
        "links": [f"[[{_name(**other)}]]" for other in memory.linked],
        "replaces": [f"[[{_name(**other)}]]" for other in memory.replaced],
    }
    filled = {name: value for name, value in front.items() if value not in (None, "", [])}
    properties = yaml.dump(filled, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=10_000)
    body = memory.text or "\n\n".join(_turn(turn["speaker"], turn["text"]) for turn in memory.turn_list)
    return f"---\n{properties}---\n\n{body}\n"


def _turn(speaker: str, text: str) -> str:
    return f"{TURN_MARK}\n" + f"**{speaker}:** {text}".replace(TURN_MARK, f"\\{TURN_MARK}")
