"""The form for a memory's title, tags, source, importance and metadata."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from korium.web.typed_fields import decimal, tag_list
from memories.edit.details import Details
from memories.models import Memory
from orgs.errors import Invalid
from orgs.inputs import parse


def details_as_text(memory: Memory) -> dict[str, str]:
    return {
        "title": memory.title,
        "tags": ", ".join(memory.tags),
        "source": memory.source,
        "importance": "" if memory.given_importance is None else str(memory.given_importance),
        "metadata": json.dumps(memory.metadata, indent=2, ensure_ascii=False) if memory.metadata else "",
    }


def untouched_form(memory: Memory) -> dict[str, str]:
    return {prefix + name: value for name, value in details_as_text(memory).items() for prefix in ("", "shown_")}


def changed_details(memory: Memory, form: Mapping[str, Any]) -> Details:
    """Returns only the fields that differ from what the page showed, which the form sends back as `shown_…`.

    Saving the others too would split a tag that holds a comma, and undo what a colleague changed meanwhile.
    """
    changed = [
        name
        for name, stored in details_as_text(memory).items()
        if name in form and form[name].split() != form.get(f"shown_{name}", stored).split()
    ]
    return parse(Details, {name: _READERS.get(name, str.strip)(form[name]) for name in changed})


def _json(written: str) -> Any:
    try:
        return json.loads(written.strip() or "{}")
    except (ValueError, RecursionError):
        raise Invalid.of("metadata", 'Write a JSON object, such as {"team": "payments"}.') from None


_READERS: dict[str, Callable[[str], Any]] = {"tags": tag_list, "importance": decimal, "metadata": _json}
