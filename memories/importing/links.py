"""Resolves the links between an import's documents, once all of their names are known."""

import json
import posixpath
import tempfile
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from memories.importing.clutter import DOCUMENT_SUFFIXES, suffix_of
from memories.importing.rows import Relation

# A link names a file by at most this many of the last parts of its path, or by all of them.
_MAX_ENDING_PARTS = 6
_MAX_NAMESAKES_COMPARED = 50
_FOLDER_PAGES = ("", "/index", "/readme", "/_index")


class Link(NamedTuple):
    # A wiki link names a note anywhere. Any other link is a path.
    is_wiki: bool
    target: str
    # What follows the bar in [[a|b]]. Obsidian puts the label there; Dendron and GitHub's wikis put the target.
    after_bar: str = ""
    kind: Literal["link", "replaces"] = "link"


def key_of(path: str) -> str:
    """Return the key of a document's row."""
    return f"file:{path}"


class LinkIndex:
    def __init__(self) -> None:
        self.is_obsidian_vault = False
        self._by_path: dict[str, str] = {}
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        self._by_alias: defaultdict[str, list[str]] = defaultdict(list)
        # On disk past a megabyte, as an import can hold millions of links.
        self._links = tempfile.SpooledTemporaryFile(1024**2, "w+")  # noqa: SIM115

    def add(self, path: str, aliases: Iterable[str], links: Iterable[Link]) -> None:
        name = _comparable(path)
        self._by_path.setdefault(name, path)
        self._by_path[path] = path
        parts = name.split("/")
        for start in range(max(0, len(parts) - _MAX_ENDING_PARTS), len(parts)):
            self._by_ending["/".join(parts[start:])].append(path)
        # GitHub's wikis write the spaces of a page's name as hyphens.
        for alias in {_comparable(alias) for alias in aliases} | {parts[-1].replace("-", " ")}:
            self._by_alias[alias].append(path)
        if distinct := list(dict.fromkeys(links)):
            self._links.write(json.dumps([path, distinct]) + "\n")

    def relations(self) -> Iterator[Relation]:
        """Yield every link. One that leads nowhere gets a target that no row has, so that it is counted as loose."""
        for paths in (*self._by_ending.values(), *self._by_alias.values()):
            paths.sort()
        self._links.seek(0)
        for path, links in map(json.loads, self._links):
            for link in map(Link._make, links):
                target = self._wiki_target(path, link) if link.is_wiki else self._path_target(path, link.target)
                if target != path and (target or _may_name_a_document(link)):
                    yield Relation(key_of(path), key_of(target or ""), link.kind)

    def close(self) -> None:
        self._links.close()

    def _wiki_target(self, source: str, link: Link) -> str | None:
        names = [link.target, link.after_bar] if link.after_bar and not self.is_obsidian_vault else [link.target]
        for name in names:
            if found := self._beside(source, name) or self._by_path.get(_comparable(name).lstrip("/")):
                return found
            if namesakes := self._by_ending.get(_comparable(name).lstrip("/")):
                return _nearest(source, namesakes)
        return _nearest(source, self._by_alias.get(_comparable(link.target), []))

    def _path_target(self, source: str, target: str) -> str | None:
        if found := self._beside(source, target):
            return found
        # From a site's root, or shortened as Obsidian does. Either counts only if one file fits.
        for page in _FOLDER_PAGES:
            if fitting := self._by_ending.get(_comparable(target).strip("/") + page):
                return fitting[0] if len(fitting) == 1 else self._by_path.get(_comparable(target).strip("/") + page)
        return None

    def _beside(self, source: str, target: str) -> str | None:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target.strip()))
        names = [path, *(_comparable(path) + page for page in _FOLDER_PAGES)]
        return next((self._by_path[name] for name in names if name in self._by_path), None)


def _nearest(source: str, paths: list[str]) -> str | None:
    """Return the one of these sorted paths that is nearest to `source` in the tree, or None if two are as near."""

    def distance(path: str) -> tuple[int, int]:
        return -posixpath.commonprefix([source, path]).count("/"), path.count("/")

    at = bisect_left(paths, source)
    near = sorted(paths[max(0, at - _MAX_NAMESAKES_COMPARED) : at + _MAX_NAMESAKES_COMPARED], key=distance)
    return near[0] if len(near) == 1 or (near and distance(near[0]) < distance(near[1])) else None


def _comparable(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip(" \\").casefold()
    return posixpath.splitext(name)[0] if suffix_of(name) in DOCUMENT_SUFFIXES else name


def _may_name_a_document(link: Link) -> bool:
    """A link to an image or to source code was never meant to join two notes."""
    suffix = suffix_of(link.target)
    return suffix in DOCUMENT_SUFFIXES or not (suffix[1:].isalnum() and len(suffix) <= 5)
