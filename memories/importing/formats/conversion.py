"""Reads HTML, reStructuredText, PDF and DOCX in a child process, which limits the time and memory a file may take."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from memories.core.drafts import MAX_TEXT_BYTES
from memories.importing.formats.documents import TOO_LONG, Content, decoded
from memories.importing.rows import Unreadable, Unrecognised
from memories.importing.sources import Document

MAX_FILE_BYTES = 100 * 1024**2
CPU_SECONDS = 60
MEMORY_BYTES = 1024**3
# Each file that runs out of time holds the worker for a minute, so one import may not have many.
MAX_TIMEOUTS = 3

_PROGRAM = Path(__file__).with_name("converter.py")
_NO_TEXT = "The PDF has no text. If it is a scan, run it through text recognition (OCR) first."


class Converter:
    """Starts the child for the first file, and keeps it for the others until `close`."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._timeouts = 0

    def read(self, kind: str, document: Document) -> Content:
        text, notices = decoded(document) if kind == "rst" else ("", [])
        reply = self._ask(kind, text.encode() if kind == "rst" else _bytes_of(document))
        if "error" in reply:
            raise Unreadable(reply["error"])
        if len(reply["text"]) > MAX_TEXT_BYTES:
            raise Unreadable(TOO_LONG)
        if kind == "pdf" and not reply["text"]:
            raise Unrecognised(_NO_TEXT)
        return Content(
            kind,
            reply["text"],
            {name: reply[name] for name in ("date", "tags") if reply.get(name)},
            [*notices, reply["notice"]] if reply.get("notice") else notices,
            file_title=reply.get("title", ""),
            file_time=reply.get("time"),
        )

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with suppress(BrokenPipeError), child:
                pass

    def _ask(self, kind: str, content: bytes) -> dict[str, str]:
        if self._timeouts >= MAX_TIMEOUTS:
            raise Unreadable(
                f"It was not read, as {MAX_TIMEOUTS} files before it ran out of time. Import it by itself."
            )
        # -P keeps the program's folder, whose markdown.py would hide a library, off the import path.
        command = [sys.executable, "-P", str(_PROGRAM), str(CPU_SECONDS), str(MEMORY_BYTES), str(MAX_TEXT_BYTES)]
        child = self._child = self._child or subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            child.stdin.writelines([f"{kind} {len(content)}\n".encode(), content])
            child.stdin.flush()
        if (line := child.stdout.readline()).endswith(b"\n"):
            return json.loads(line)
        ran_out_of_time = child.wait() == -signal.SIGPROF
        self._timeouts += ran_out_of_time
        self.close()
        limit = f"{CPU_SECONDS} seconds" if ran_out_of_time else f"{MEMORY_BYTES // 1024**2:,} MB of memory"
        raise Unreadable(f"Reading the file needs more than {limit}. Split it, or save it in another format.")


def _bytes_of(document: Document) -> bytes:
    with document.binary() as stream:
        content = b"".join(stream.read(1024**2) for _ in range(MAX_FILE_BYTES // 1024**2))
        if stream.read(1):
            raise Unreadable(f"The file is larger than {MAX_FILE_BYTES // 1024**2} MB. Split it.")
    return content
