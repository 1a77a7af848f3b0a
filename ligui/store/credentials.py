"""`.credentials.yaml`, which DeepSeek Harness reads and writes too."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ligui.core.errors import SetupError, UsageError
from ligui.store.files import lock_for
from ligui.store.home import home
from ligui.store.versions import check_version
from ligui.store.yaml_files import line_of, read_yaml, write_yaml

VERSION = 1
LOCK_SECONDS = 10.0


def credentials_path() -> Path:
    return home() / ".credentials.yaml"


def saved_keys() -> dict[str, str]:
    """Each saved key by the name of its environment variable."""
    return {str(variable): str(key) for variable, key in (_read().get("refs") or {}).items() if key}


def save_key(variable: str, key: str | None) -> None:
    """Save a key, or with None remove it. All else in the file stays as it is."""
    path = credentials_path()
    with lock_for(path), _dsh_lock(path):
        document = _read()
        document.setdefault("version", VERSION)
        refs = document["refs"] = document.get("refs") or {}
        if key is None:
            refs.pop(variable, None)
        else:
            refs[variable] = key
        if path.exists():
            path.chmod(0o600)
        write_yaml(path, document)


def others_can_read() -> bool:
    """dsh refuses to load such a file."""
    path = credentials_path()
    return os.name == "posix" and path.exists() and bool(path.stat().st_mode & 0o077)


def _read() -> dict[str, Any]:
    path = credentials_path()
    document = (read_yaml(path) if path.exists() else None) or {}
    if not isinstance(document, dict) or not isinstance(document.get("refs") or {}, dict):
        raise UsageError(f"{path} must hold `refs:` with one `VARIABLE: key` on each line below it.")
    check_version(document.get("version"), VERSION, path)
    for variable, key in (document.get("refs") or {}).items():
        if not isinstance(key, str | None):
            line = line_of(document, ["refs", variable])
            raise UsageError(f"{path}, line {line}: the value of {variable} is not text. Put it in quotes.")
    return document


@contextmanager
def _dsh_lock(path: Path) -> Iterator[None]:
    """dsh's writers take turns by creating this file."""
    lock = path.with_name(f"{path.name}.lock")
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise SetupError(f"Another program holds {lock}. If dsh is not running, delete that file.") from None
            time.sleep(0.05)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(b"%d\n" % os.getpid())
        yield
    finally:
        lock.unlink(missing_ok=True)
