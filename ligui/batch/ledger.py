"""What became of every row that a batch has begun. Never pruned, since it is what keeps a row from going twice."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import Timeout
from pydantic import BaseModel, ValidationError

from ligui.core.errors import UsageError
from ligui.store.files import append, cannot_write, lock_for, open_to_append
from ligui.store.home import home
from ligui.store.versions import check_version

VERSION = 1

UNKNOWN, NOT_RUN = "unknown", "not_run"
CUT_OFF = "It was cut off after it began, so it may have been submitted. Check, then run it with --retry (retry=True)."


class RowResult(BaseModel):
    """As it stands, that of a row that has begun and has not been heard of since."""

    status: str = UNKNOWN
    acted: bool = True
    """False when surely nothing was entered."""
    error: str = CUT_OFF
    outputs: dict[str, Any] = {}
    run_id: str = ""
    private: bool = True
    """Its error may quote the user's own screen or logged-in browser."""

    @classmethod
    def after(cls, error: Exception, *, acted: bool) -> "RowResult":
        reason = str(error).partition("\n")[0] or type(error).__name__
        return cls(error=f"{CUT_OFF} {reason}") if acted else cls(status="failed", acted=False, error=reason)

    @property
    def finished(self) -> bool:
        return self.status in ("done", "unverified")


class Entry(RowResult):
    version: int = VERSION
    id: str
    values: dict[str, str]
    source: str = ""
    """The file that the row came from."""
    steps: str = ""
    """A digest of what was done with it."""
    owed: bool = False
    """It was to run once more, and that call has not reached it."""


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


class Ledger:
    """One JSON line for each change. The last line with an id counts."""

    def __init__(self, name: str, constants: Mapping[str, Any]) -> None:
        readable = re.sub(r"\W+", "-", name)[:40].strip("-")
        self.path: Path = home() / "ligui-batches" / f"{readable}-{digest([name, constants])}.jsonl"
        self._name = name
        self._file: BinaryIO | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        lock = lock_for(self.path, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise UsageError(f'A batch of "{self._name}" is running elsewhere. Wait for it, or stop it.') from None
        try:
            with open_to_append(self.path) as self._file:
                self._file.truncate(len(self._whole_lines()))
                yield
        finally:
            lock.release()

    def entries(self) -> list[Entry]:
        entries: dict[str, Entry] = {}
        for number, line in enumerate(self._whole_lines().splitlines(), 1):
            if entry := self._parses(line):
                check_version(entry.version, VERSION, self.path)
                entries[entry.id] = entry
            elif line.strip():
                raise UsageError(f"{self.path}, line {number} is damaged, so a row could go twice. Mend or remove it.")
        return [entry for entry in entries.values() if entry.acted or entry.finished]

    def write(self, *entries: Entry) -> None:
        assert self._file, "The ledger must be held."
        try:
            append(self._file, "".join(f"\n{entry.model_dump_json()}" for entry in entries).encode())
        except OSError as error:
            raise cannot_write(self.path, error, "Make room, and run the batch again: no row goes twice.") from error

    def _whole_lines(self) -> bytes:
        """A last line that a crash cut short was never acted on."""
        data = self.path.read_bytes() if self.path.exists() else b""
        before, _, last = data.rpartition(b"\n")
        return data if self._parses(last) else before

    @staticmethod
    def _parses(line: bytes) -> Entry | None:
        try:
            return Entry.model_validate_json(line)
        except ValidationError:
            return None
