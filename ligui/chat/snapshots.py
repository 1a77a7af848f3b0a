"""What files hold at one moment, kept in memory. Git is not involved."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from ligui.store.changes import MAX_BYTES
from ligui.store.home import home

MAX_ENTRIES = 20_000
MAX_TOTAL_BYTES = 200_000_000

_LEFT_OUT = {".git", ".hg", ".svn", ".venv", "venv", ".tox", "node_modules", "__pycache__", ".ipynb_checkpoints"}
_LEFT_OUT |= {".mypy_cache", ".pytest_cache", ".ruff_cache"}
_CLOCK_GRAIN = 2_000_000_000
"""Nanoseconds within which a second write can leave a file's times as they were."""

Stamp = tuple[int, ...]


@dataclass(frozen=True)
class State:
    kind: Literal["file", "link", "folder", "unread"]
    content: bytes = b""
    """A file's bytes or a link's target."""
    mode: int = 0
    stamp: Stamp = ()
    """Stands for the content of what was too large or could not be read."""
    written: int | None = field(default=None, compare=False)
    """When a file's content was, in nanoseconds."""


Snapshot = dict[Path, State]


class TooManyFiles(Exception):
    pass


def state_of(path: Path) -> State | None:
    return Reader().read([path]).get(path)


class Reader:
    """Reads a file again only if it may have changed."""

    def __init__(self) -> None:
        self._known: dict[Path, tuple[Stamp, State]] = {}

    def read_folder(self, folder: Path) -> Snapshot:
        paths = list(islice(_entries(folder), MAX_ENTRIES + 1))
        if len(paths) > MAX_ENTRIES:
            raise TooManyFiles
        return self.read(paths)

    def read(self, paths: Iterable[Path]) -> Snapshot:
        found: dict[Path, os.stat_result] = {}
        for path in paths:
            with suppress(OSError):
                found[path] = path.lstat()
        snapshot, room = {}, MAX_TOTAL_BYTES
        for path, status in sorted(found.items(), key=lambda item: item[1].st_size):
            room -= status.st_size
            snapshot[path] = self._state(path, status, fits=room >= 0 and status.st_size <= MAX_BYTES)
        return snapshot

    def _state(self, path: Path, status: os.stat_result, *, fits: bool) -> State:
        if stat.S_ISDIR(status.st_mode):
            return State("folder")
        stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode)
        if (known := self._known.get(path)) and known[0] == stamp:
            return known[1]
        state = State("unread", stamp=stamp, written=status.st_mtime_ns)
        with suppress(OSError):
            if stat.S_ISLNK(status.st_mode):
                state = State("link", os.fsencode(path.readlink()))
            elif stat.S_ISREG(status.st_mode) and fits:
                state = State("file", path.read_bytes(), stat.S_IMODE(status.st_mode), written=status.st_mtime_ns)
        if time.time_ns() - max(stamp[:2]) > _CLOCK_GRAIN:
            self._known[path] = stamp, state
        return state


def _entries(workspace: Path) -> Iterator[Path]:
    # Jupyter may save the open notebook while a command runs, and that is not the command's doing.
    others = {home().resolve(), Path(os.environ.get("JPY_SESSION_NAME", ".")).resolve()}
    for folder, folders, files in os.walk(workspace):
        here = Path(folder)
        folders[:] = [name for name in folders if name not in _LEFT_OUT and here / name not in others]
        yield from (here / name for name in [*folders, *files] if here / name not in others)
