"""Reads a zip in place, and refuses one that is unsafe to read."""

import gzip
import io
import lzma
import os
import pickle
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath
from typing import IO, Any

from memories.importing.rows import Unreadable
from orgs.errors import TooLarge

ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)

# zipfile holds its whole list of files in memory, at about five times this size.
_MAX_LISTING_BYTES = 32 * 1024**2
_MAX_PATH_LENGTH = 1024
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class FilePart(io.RawIOBase):
    """A range of an open file's bytes, with a position of its own."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self.file, self.start, self.size = file, start, size
        self.position = 0

    @classmethod
    def buffered(cls, file: IO[bytes], start: int, size: int) -> IO[bytes]:
        return io.BufferedReader(cls(file, start, size))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("it is shorter than it claims")
        self.position = position
        return position

    def readinto(self, buffer: Any, /) -> int:
        wanted = min(len(buffer), self.size - self.position)
        block = os.pread(self.file.fileno(), wanted, self.start + self.position) if wanted > 0 else b""
        buffer[: len(block)] = block
        self.position += len(block)
        return len(block)


class _ZipPart(FilePart):
    """zipfile reads the list of files in one call, which is the only chance to refuse an enormous one."""

    def read(self, size: int = -1, /) -> bytes:
        if size > _MAX_LISTING_BYTES:
            raise TooLarge("The zip lists too many files (about 250,000 at most). Split it up. Nothing was imported.")
        return super().read(size) or b""


class Zip:
    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        try:
            self._zip = zipfile.ZipFile(_ZipPart(file, start, size))
        except (*DAMAGE, OSError, ValueError):
            raise Unreadable("The zip is damaged or cut short. Nothing was imported.") from None
        members = [member for member in self._zip.infolist() if member.filename[-1:] not in ("", "/", "\\")]
        names = self._zip.NameToInfo
        self.is_word_document = "[Content_Types].xml" in names and any(name.startswith("word/") for name in names)
        if not self.is_word_document and ("[Content_Types].xml" in names or "META-INF/manifest.xml" in names):
            raise Unreadable("Korium does not read this kind of office document. Save it as CSV in UTF-8, or as DOCX.")
        for member in members:
            _require_safe(member)
        self.count = len(members)
        tops = {path[: path.find("/") + 1] for path in map(_path_of, members)} - {"__MACOSX/"}
        self.top_folder = tops.pop() if len(tops) == 1 else ""
        # The list of files is kept compressed, or a long one would take memory for the whole import.
        self._listing = [zlib.compress(pickle.dumps(members[at : at + 1000])) for at in range(0, len(members), 1000)]
        self._zip.filelist, self._zip.NameToInfo = [], {}

    def members(self) -> Iterator[tuple[str, zipfile.ZipInfo]]:
        for packed in self._listing:
            yield from ((_path_of(member), member) for member in pickle.loads(zlib.decompress(packed)))

    def open(self, member: zipfile.ZipInfo) -> IO[bytes]:
        return self._zip.open(member)


def _path_of(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without the flag, and zipfile then reads them as code page 437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return str(PurePosixPath(name.replace("\\", "/")))


def _require_safe(member: zipfile.ZipInfo) -> None:
    if len(member.filename) > _MAX_PATH_LENGTH:
        raise Unreadable(f"The zip names a path of over {_MAX_PATH_LENGTH:,} characters. Nothing was imported.")
    path = PureWindowsPath(member.filename)
    if path.anchor or ".." in path.parts:
        raise Unreadable(f"The zip names a path outside itself ({member.filename[:200]!r}). Nothing was imported.")
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable("The zip is protected by a password. Pack it again without one.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # For the other methods, zipfile unpacks a block without any bound on its size.
        raise Unreadable("The zip is packed in an unusual way. Pack it again with ordinary (deflate) compression.")
