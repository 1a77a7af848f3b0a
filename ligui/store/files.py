"""Writes that a crash cannot tear and that only the owner can read."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ligui.core.errors import SetupError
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
            append(file, data)
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def open_to_append(path: Path) -> BinaryIO:
    private_folder(path.parent)
    return open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))


def append(file: BinaryIO, data: bytes, *, sync: bool = True) -> None:
    """All of it or none, also where the disk fills half-way. The caller must be the file's only writer meanwhile."""
    descriptor, rest = file.fileno(), memoryview(data)
    size = os.fstat(descriptor).st_size
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
        if sync:
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise


def cannot_write(path: Path, error: OSError, advice: str) -> SetupError:
    return SetupError(f"Cannot write {path}: {error.strerror or error}. {advice}")


def lock_for(path: Path, timeout: float = -1) -> "BaseFileLock":
    """A lock between processes, beside the file. The system drops it when its holder dies."""
    from filelock import FileLock

    private_folder(path.parent)
    return FileLock(path.with_name(f"{path.name}.ligui-lock"), timeout, mode=0o600, thread_local=False)
