"""Names the exports that Korium does not read, so that none is imported as noise."""

import re

from memories.importing.rows import Unrecognised

# By folded field names: those of a JSON record, or a table's headings.
_BY_FIELDS = [
    ("a password manager's export", {"password", "username"}),
    ("a password manager's export", {"loginpassword"}),
    ("a password manager's export", {"encrypted", "items"}),
    ("a Roam Research export", {"title", "children", "edittime"}),
    ("a Simplenote export", {"activenotes"}),
    ("a Standard Notes export", {"uuid", "contenttype", "content"}),
    ("a Day One export", {"uuid", "creationdate", "text"}),
    ("a TiddlyWiki export", {"title", "text", "created", "modified"}),
    ("a Trello export", {"cards", "lists", "actions"}),
    ("a Telegram export", {"dateunixtime"}),
    ("a Telegram export", {"about", "chats"}),
    ("a Discord export", {"guild", "channel", "messages"}),
    ("a Discord export", {"authorid", "author", "content", "reactions"}),
    ("a Facebook Messenger export", {"participants", "messages", "threadpath"}),
    ("a Google activity export", {"header", "title", "time", "products"}),
    ("a Letta agent file", {"agents", "blocks", "tools"}),
    ("a Letta agent file", {"agenttype", "corememory"}),
    ("a Jupyter notebook", {"cells", "nbformat"}),
    ("Codex's list of past prompts", {"sessionid", "ts", "text"}),
    ("Claude Code's list of past prompts", {"display", "pastedcontents"}),
]
_BY_OPENING = [
    ("an Evernote export", re.compile(r"<en-export\b")),
    ("a browser's bookmarks", re.compile(r"<!DOCTYPE NETSCAPE-Bookmark", re.IGNORECASE)),
    ("the page that accompanies ChatGPT's conversations.json", re.compile(r"<title>ChatGPT Data Export")),
    ("a TiddlyWiki", re.compile(r'name="application-name" content="TiddlyWiki"')),
    ("a WordPress export", re.compile(r"wordpress\.org/export/")),
]


def refuse_by_fields(names: set[str]) -> None:
    for tool, signs in _BY_FIELDS:
        if signs <= names:
            raise _not_read(tool)


def refuse_by_opening(head: str) -> None:
    for tool, sign in _BY_OPENING:
        if head.lstrip().startswith("<") and sign.search(head, 0, 2000):
            raise _not_read(tool)


class OtherToolsExport(Unrecognised):
    """A file that is known, and is not read."""


def _not_read(tool: str) -> OtherToolsExport:
    return OtherToolsExport(f"It is {tool}, which Korium does not read.")
