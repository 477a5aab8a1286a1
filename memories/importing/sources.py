"""Opening what was handed in: a file, a .gz, a zip or a folder, each as a series of documents."""

import gzip
import io
import lzma
import os
import pickle
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, Protocol

from django.conf import settings
from django.template.defaultfilters import filesizeformat

from memories.importing.rows import NOT_UTF8, Unreadable
from orgs.errors import TooLarge

_GZIP_START = b"\x1f\x8b"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_HOUSEKEEPING = {".git", ".obsidian", ".trash", "__MACOSX", "node_modules"}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
# zipfile holds its whole list of files in memory, at about five times this size.
_MAX_ZIP_LISTING_BYTES = 32 * 1024**2


@dataclass(frozen=True)
class Document:
    """One file, which can be read any number of times, though by one reader at a time."""

    name: str
    open: Callable[[], Any]
    modified: datetime | None = None
    skipped: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with self.open() as stream:
                yield stream
        except UnicodeDecodeError:
            raise Unreadable(NOT_UTF8) from None
        except _DAMAGE:
            raise Unreadable("The compressed data is damaged, cut short or packed in an unknown way.") from None
        except OSError as error:
            raise Unreadable(f"The file cannot be read: {error.strerror or error}.") from None

    @contextmanager
    def text(self, newline: str | None = None) -> Iterator[IO[str]]:
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline=newline)


class Source(Protocol):
    @property
    def is_collection(self) -> bool: ...

    def documents(self) -> Iterator[Document]: ...


@dataclass(frozen=True)
class SingleFile:
    document: Document
    is_collection = False

    def documents(self) -> Iterator[Document]:
        yield _unpacked(self.document)


@dataclass(frozen=True)
class Folder:
    path: Path
    is_collection = True

    def files(self) -> Iterator[Path]:
        def refuse(error: OSError) -> None:
            raise Unreadable(f"{error.filename} cannot be read: {error.strerror}.")

        for parent, folders, names in os.walk(self.path, onerror=refuse):
            folders[:] = sorted(set(folders) - _HOUSEKEEPING)
            paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            yield from (path for path in paths if path.is_file() and not path.is_symlink())

    def documents(self) -> Iterator[Document]:
        for path in self.files():
            name = printable(path.relative_to(self.path).as_posix())
            yield _unpacked(Document(name, partial(path.open, "rb"), modified_at(path)))


@dataclass(frozen=True)
class Archive:
    zip: zipfile.ZipFile
    listing: list[bytes]
    is_collection = True

    @classmethod
    def of(cls, archive: zipfile.ZipFile) -> "Archive":
        """Packs zipfile's list of files away, or a long one would weigh on the whole import."""
        members = archive.infolist()
        listing = [zlib.compress(pickle.dumps(members[at : at + 1000])) for at in range(0, len(members), 1000)]
        archive.filelist, archive.NameToInfo = [], {}
        return cls(archive, listing)

    def members(self) -> Iterator[zipfile.ZipInfo]:
        for packed in self.listing:
            yield from pickle.loads(zlib.decompress(packed))

    def documents(self) -> Iterator[Document]:
        for member in self.members():
            path = PurePosixPath(member.filename.replace("\\", "/"))
            if member.is_dir() or path.name.startswith(".") or _HOUSEKEEPING.intersection(path.parts):
                continue
            modified = None
            with suppress(ValueError):
                # 1980 is what a zip holds when it was given no time.
                modified = datetime(*member.date_time, tzinfo=UTC) if member.date_time[0] > 1980 else None
            yield _unpacked(Document(printable(str(path)), partial(self.zip.open, member), modified))


@contextmanager
def open_path(path: Path) -> Iterator[Source]:
    """Open a file or a folder on this machine."""
    try:
        if path.exists() and not path.is_dir() and not path.is_file():
            raise Unreadable(f"{path} is a pipe or a device. Save its content as a file, and import that.")
        file = None if path.is_dir() else path.open("rb")
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from None
    if file is None:
        yield open_folder(path)
    else:
        with file:
            yield open_file(file, path.name, modified_at(path))


def open_file(file: IO[bytes], name: str, modified: datetime | None = None) -> Source:
    """A file on disk, which the caller keeps open. Whatever would unpack past the limit is refused here."""

    def reopen() -> IO[bytes]:
        os.lseek(file.fileno(), 0, os.SEEK_SET)
        return open(file.fileno(), "rb", closefd=False)

    size = os.fstat(file.fileno()).st_size
    require_within_limit(size)
    with reopen() as stream:
        is_zip = stream.read(4) in _ZIP_STARTS
    if is_zip:
        archive = Archive.of(_open_zip(file))
        _measure(archive, sum(member.file_size for member in archive.members()))
        return archive
    single = SingleFile(Document(printable(name), reopen, modified))
    _measure(single, 0)
    return single


def open_folder(path: Path) -> Folder:
    folder = Folder(path)
    _measure(folder, sum(file.stat().st_size for file in folder.files()))
    return folder


def require_within_limit(size: int) -> None:
    if size > settings.KORIUM_IMPORT_MAX_BYTES:
        limit = filesizeformat(settings.KORIUM_IMPORT_MAX_BYTES).replace("\xa0", " ")
        raise TooLarge(f"An import may hold {limit} at most, once unpacked. Split it up. Nothing was imported.")


def modified_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def printable(name: str) -> str:
    """A file's name, safe to store and to print in a terminal."""
    return "".join(character if character.isprintable() else " " for character in name)


class _ZipStream(io.FileIO):
    """zipfile reads the list of files in one call, which is the only chance to refuse an enormous one."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_ZIP_LISTING_BYTES:
            raise TooLarge("The zip lists too many files (about 250,000 at most). Split it up. Nothing was imported.")
        return super().read(size)


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(_ZipStream(file.fileno(), closefd=False))
    except (*_DAMAGE, OSError, ValueError):
        raise Unreadable("The zip is damaged or cut short. Nothing was imported.") from None
    for member in archive.infolist():
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            name = printable(member.filename)[:200]
            raise Unreadable(f"The zip names a path outside itself ({name}). Nothing was imported.")
        if member.flag_bits & 1:
            raise Unreadable("The zip is protected by a password. Pack it again without one.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # For the other methods, zipfile unpacks a block without any bound on its size.
            raise Unreadable("The zip is packed in an unusual way. Pack it again with ordinary (deflate) compression.")
        if member.filename in ("[Content_Types].xml", "META-INF/manifest.xml"):
            raise Unreadable("This is an office document. Save it as CSV in UTF-8, and import that.")
    return archive


@dataclass(frozen=True)
class _Gunzip:
    packed: Document

    @contextmanager
    def __call__(self) -> Iterator[gzip.GzipFile]:
        with self.packed.open() as stream, gzip.GzipFile(fileobj=stream) as unpacked:
            yield unpacked


def _unpacked(document: Document) -> Document:
    # A file that cannot be opened is reported by whoever reads it next.
    with suppress(Unreadable), document.binary() as stream:
        if stream.read(2) == _GZIP_START:
            name = document.name[:-3] if document.suffix == ".gz" else document.name
            return replace(document, name=name, open=_Gunzip(document))
    return document


def _measure(source: Source, size: int) -> None:
    """A .gz does not say truly how large it is, so it is unpacked once, to nowhere."""
    require_within_limit(size)
    for document in source.documents():
        if isinstance(document.open, _Gunzip):
            with document.binary() as stream:
                while block := stream.read(1024**2):
                    size += len(block)
                    require_within_limit(size)
