"""Writes that a crash cannot tear and that only the owner can read."""

import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ligui.store.home import private_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file in one step. An existing file keeps its permissions, and a link stays a link."""
    path = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=private_folder(path.parent), prefix=f".{path.name}.")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            sync(file)
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def open_to_append(path: Path) -> BinaryIO:
    private_folder(path.parent)
    return open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def lock_for(path: Path, timeout: float = -1) -> "BaseFileLock":
    """A lock between processes, beside the file. The system drops it when its holder dies."""
    from filelock import FileLock

    private_folder(path.parent)
    return FileLock(path.with_name(f"{path.name}.ligui-lock"), timeout, mode=0o600, thread_local=False)
