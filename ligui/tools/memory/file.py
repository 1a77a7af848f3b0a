"""The memory file, which is the only truth. The graph in memory is a cache of it."""

import codecs
import gc
import glob
import io
import os
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ligui.core.errors import ToolError, UsageError
from ligui.store.files import append, lock_for, open_to_append, write_atomically
from ligui.store.home import home
from ligui.store.versions import check_version
from ligui.tools.memory.graph import Graph, Record, line_of

if TYPE_CHECKING:
    from filelock import BaseFileLock

VERSION = 1
MAX_BYTES = 500_000_000

_LOCK_TIMEOUT = 120.0
_CLOCK_TICK = 50_000_000  # Nanoseconds within which two writes may get the same time stamp.
_SPARE_REPEATS = 500
_PIECE = 1 << 20

Stamp = tuple[int, int, int, int]
_ABSENT: Stamp = (0, 0, 0, 0)


def default_path() -> Path:
    return home() / "ligui-memory.jsonl"


class MemoryFile:
    """Safe to use from several threads and processes. Every method blocks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.Lock()
        self._has_appended = False
        self._graph: Graph
        self._forget()

    @contextmanager
    def reading(self) -> Iterator[Graph]:
        with self._turn, self._explained(), ExitStack() as stack:
            if (stamp := self._stamp()) != self._known:
                if stamp != _ABSENT:
                    with suppress(OSError):  # A folder that we cannot write to can still be read.
                        stack.enter_context(self._locked())
                self._catch_up()
                stack.close()
            yield self._graph

    @contextmanager
    def writing(self) -> Iterator[Graph]:
        """`append` and `rewrite` belong inside."""
        with self._turn, self._explained(), self._locked():
            if self._stamp() != self._known:
                self._catch_up()
            yield self._graph

    def append(self, records: Sequence[Record]) -> None:
        if not records:
            return
        data = (b"\n" if self._unended else b"") + b"".join(map(line_of, records))
        with open_to_append(self.path) as file:
            append(file, data)
        self._take_in(data)
        self._has_appended = True
        self._mark_as_ours()
        if self._graph.repeats > _SPARE_REPEATS + len(self._graph.entities) // 4:
            self._compact()

    def rewrite(self) -> None:
        """Replace the file with the graph, from which the caller may have removed things."""
        graph, buffer = self._graph, io.BytesIO()
        self._forget()  # If the write fails, the graph no longer matches the file.
        buffer.writelines(graph.lines())
        data = buffer.getvalue()
        # A writer that was killed leaves its copy behind, which would outlive a delete.
        for leftover in self.path.parent.glob(f".{glob.escape(self.path.name)}.{'[a-z0-9_]' * 8}"):
            leftover.unlink()
        write_atomically(self.path, data)
        graph.note_rewritten()
        self._graph, self._size, self._checksum = graph, len(data), zlib.crc32(data)
        self._mark_as_ours()

    def damage(self) -> str:
        """What to tell the user of the lines that could not be read, if any."""
        if not (lines := self._graph.damaged):
            return ""
        numbers = ", ".join(map(str, lines[:10])) + (" and more" if len(lines) > 10 else "")
        advice = 'Mend or delete it: each line is one JSON object, whose type is "entity" or "relation".'
        return f"{self.path}: skipped and kept what cannot be read, on line {numbers}. {advice}"

    def close(self) -> None:
        """Leave one line for each entity, since other readers of the format do not merge them."""
        if self._has_appended and self._graph.repeats and self.path.exists():
            with self.writing() as graph:
                if graph.repeats:
                    self._compact()

    def _compact(self) -> None:
        with suppress(OSError):  # Nothing is lost without it, and the next write tries again.
            self.rewrite()

    def _forget(self) -> None:
        self._graph = Graph()
        self._known: Stamp | None = None
        self._size = self._checksum = 0
        self._unended = False

    def _catch_up(self) -> None:
        """Read only the new lines where all before them is unchanged, else everything."""
        stamp = self._stamp()
        if stamp[1] > MAX_BYTES:
            raise UsageError(f"{self.path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
        with io.BytesIO() if stamp == _ABSENT else self.path.open("rb") as file:
            if b"\0" in file.read(4):
                raise UsageError(f"{self.path} is not text in UTF-8. Save it again as UTF-8.")
            if not self._starts_as_before(file):
                self._forget()
            file.seek(self._size)
            with _no_collection():
                while piece := file.read(_PIECE) + file.readline():
                    self._take_in(piece)
        check_version(self._graph.version, VERSION, self.path)
        self._known = None if abs(time.time_ns() - stamp[2]) < _CLOCK_TICK else stamp

    def _starts_as_before(self, file: BinaryIO) -> bool:
        file.seek(0)
        checksum = 0
        for start in range(0, self._size, _PIECE):
            checksum = zlib.crc32(file.read(min(_PIECE, self._size - start)), checksum)
        last_line_grew = self._unended and file.read(1) not in (b"", b"\n")
        return checksum == self._checksum and not last_line_grew

    def _take_in(self, data: bytes) -> None:
        self._graph.read(io.BytesIO(data.removeprefix(b"\n" if self._unended else codecs.BOM_UTF8)))
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        self._unended = not data.endswith(b"\n")

    def _mark_as_ours(self) -> None:
        """A time finer than the system would give, so that even an edit in the same tick changes the stamp."""
        now = time.time_ns()
        with suppress(OSError):
            os.utime(self.path, ns=(now, now))
        stamp = self._stamp()
        self._known = stamp if stamp[1] == self._size else None

    def _stamp(self) -> Stamp:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return _ABSENT
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @cached_property
    def _lock(self) -> "BaseFileLock":
        return lock_for(self.path, _LOCK_TIMEOUT)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock.acquire(poll_interval=0.002):
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ToolError(f"Cannot use the memory file {self.path}: {error.strerror or error}.") from error


@contextmanager
def _no_collection() -> Iterator[None]:
    """Records hold no cycles, and collecting while a large file is read doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
