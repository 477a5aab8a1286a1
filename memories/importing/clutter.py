"""Decides from their names which files in a folder or a zip are not read: media, settings, backups, attachments."""

import posixpath
import re
from collections.abc import Iterable

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
ASCIIDOC_SUFFIXES = (".adoc", ".asciidoc")
TEXT_SUFFIXES = (".txt", ".text")
CONVERTED_SUFFIXES = (".rst", ".html", ".htm", ".pdf", ".docx")
DOCUMENT_SUFFIXES = (*MARKDOWN_SUFFIXES, *ASCIIDOC_SUFFIXES, *TEXT_SUFFIXES, *CONVERTED_SUFFIXES)
TABLE_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_READ_SUFFIXES = frozenset((*DOCUMENT_SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES, ".zip"))
_UNREAD_KINDS = {
    ".enex": "It is an Evernote export, which Korium does not read. Export the notes as HTML.",
    ".jex": "It is a Joplin archive, which Korium does not read. Export as “RAW - Joplin Export Directory”.",
    ".one": "It is a OneNote section, which Korium does not read. Export it as DOCX or PDF.",
    ".mbox": "It is a mailbox, which Korium does not read.",
    ".org": "It is an Org file, which Korium does not read. Export it as Markdown.",
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Korium does not read this kind of document. Save it as DOCX."),
    **dict.fromkeys((".xls", ".xlsx", ".ods", ".numbers"), "It is a spreadsheet. Save it as CSV in UTF-8."),
}
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Each pattern is matched against the end of a folder's path.
_FOLDERS = [
    (re.compile(r"(?:^|/)(?:\.[^/]*|__MACOSX)/\Z"), "It is a hidden folder."),
    (re.compile(r"(?:^|/)(?:node_modules|site-packages|__pycache__)/\Z"), "It holds installed software."),
    (re.compile(r"(?:^|/)logseq/(?:bak|version-files)/\Z"), "It holds Logseq's backups."),
    (re.compile(rf"(?:^|/)tool-results/\Z|{_UUID}/subagents/\Z"), "It holds the output of an agent's tools."),
]
_FILES = [
    (re.compile(r"(?:^|/)(?:\.|~\$)[^/]*\Z"), "It is a hidden file."),
    (re.compile(r"\.excalidraw\.md\Z"), "It is a drawing."),
    (re.compile(r"\.sync-conflict-\d{8}-[^/]*\Z"), "It is a conflicting copy that a file sync left."),
    (re.compile(r"(?:^|/)resources/[0-9a-f]{32}\.\w+\Z"), "It is an attachment in a Joplin export."),
    (re.compile(r"(?:^|/)archive_browser\.html\Z"), "It is the index of a Google Takeout archive."),
    (re.compile(r"(?:^|/)(?:requirements[\w.-]{0,30}|constraints|robots|CMakeLists)\.txt\Z"), "It configures a tool."),
]
_CHATS = re.compile(r"conversations(?:-\d+)?\.json|Conversations__.*\.zip")
_CHAT_EXPORT_SIGNS = re.compile(r"chat\.html|(?:users?|export_manifest|projects)\.json|file[-_][A-Za-z0-9]{6,}[-.].*")
# OpenAI's privacy portal sends the chats as zips inside a zip, beside invoices and uploaded files.
_PRIVACY_EXPORT = re.compile(r"((?:[^/]*+/)*?)(?:User Online Activity/)?Conversations__[^/]*\.zip")
_SLACK_FILES = re.compile(r"(?:users|org_users|channels|groups|dms|mpims|[^/]+/\d{4}-\d\d-\d\d)\.json")


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def unread_kind(path: str) -> str:
    """Return advice for a well-known kind of file that Korium does not read, or ""."""
    return _UNREAD_KINDS.get(suffix_of(path), "")


def folder_reason(path: str) -> str:
    """Return why the folder at `path`, which ends in a slash, is not opened, or ""."""
    return next((reason for pattern, reason in _FOLDERS if pattern.search(path[-300:])), "")


class Clutter:
    """Knows the exports in one folder or zip by their files' names, and so which files only accompany them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._tables_and_json = set()
        self._chat_exports = set()
        self._vaults = set()
        with_chats, with_signs = set(), set()
        for path in paths:
            folder, name = _split(path)
            if suffix_of(name.removesuffix(".gz")) in (*JSON_SUFFIXES, *TABLE_SUFFIXES):
                self._tables_and_json.add(path)
            if path.endswith(".obsidian/"):
                self._vaults.add(path.removesuffix(".obsidian/"))
            elif found := _PRIVACY_EXPORT.match(path):
                self._chat_exports.add(found[1])
            elif _CHATS.fullmatch(name):
                with_chats.add(folder)
            elif _CHAT_EXPORT_SIGNS.fullmatch(name):
                with_signs.add(folder)
        self._chat_exports |= with_chats & with_signs

    def reason(self, path: str) -> str:
        """Return why the file at `path` is not read, or ""."""
        if reason := next((reason for pattern, reason in _FILES if pattern.search(path)), ""):
            return reason
        if suffix_of(path.removesuffix(".gz")) not in _READ_SUFFIXES:
            return unread_kind(path) or "Korium does not read this kind of file."
        return self._beside_an_export(path) or self._second_copy(path)

    def _beside_an_export(self, path: str) -> str:
        for root in ("", *(path[: slash.end()] for slash in re.finditer("/", path))):
            if root in self._chat_exports and not _CHATS.fullmatch(_split(path)[1]):
                return "It is an attachment or an account file in a chat export."
            if root in self._vaults and path[len(root) :].lower().startswith(("templates/", "_templates/")):
                return "It is one of an Obsidian vault's templates."
            is_slack = self._has(f"{root}channels.json") and self._has(f"{root}users.json")
            if is_slack and not _SLACK_FILES.fullmatch(path, len(root)):
                return "It is an attachment or a log in a Slack export."
        return ""

    def _second_copy(self, path: str) -> str:
        folder, name = _split(path)
        if "keep" in folder.lower() and (name == "Labels.txt" or self._has(path.removesuffix("html") + "json")):
            return "It repeats what Google Keep's JSON files hold."
        if re.search(r" [0-9a-f]{32}\.csv\Z", name) and self._has(path.removesuffix(".csv") + "_all.csv"):
            return "It is one view of a Notion database, whose whole table is beside it."
        if name == "memories.jsonl.gz" and self._has(f"{folder}memories.json"):
            return "It repeats OpenMemory's memories.json."
        return ""

    def _has(self, path: str) -> bool:
        return path in self._tables_and_json


def _split(path: str) -> tuple[str, str]:
    start = path.rfind("/") + 1
    return path[:start], path[start:]
