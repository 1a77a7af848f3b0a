"""A run's folder: one JSON line for each event, appended as it happens, and its pictures beside it."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ligui.core import events
from ligui.core.errors import SetupError
from ligui.core.events import Event, RunFinished
from ligui.core.screenshot import Screenshot
from ligui.store.files import append, cannot_write, open_to_append
from ligui.store.home import home
from ligui.store.versions import check_version

VERSION = 1
JOURNAL = "journal.jsonl"

_KINDS = {kind.__name__: kind for kind in Event.__subclasses__()}
_FLEETING = (events.ModelAsked, events.ModelStreamed)
_NO_RECORD = "No step is sent without a record. Make room, as with `ligui runs prune`, or set DSH_HOME to another disk."


def runs_folder() -> Path:
    return home() / "ligui-runs"


def conversations_folder() -> Path:
    return home() / "ligui-conversations"


def new_run_id() -> str:
    """Sorts by time."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"


class Journal:
    """A listener. Each line reaches the system before the run goes on, so a killed process loses none.

    Where a line cannot be written it calls `stop`, so that nothing is sent that is not on record.
    """

    def __init__(self, run_id: str, stop: Callable[[str], None]) -> None:
        self.folder = runs_folder() / run_id
        self.fault: SetupError | None = None
        self._stop = stop
        self._file: BinaryIO | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, _FLEETING):
            return
        try:
            if self._file is None:
                self._file = open_to_append(self.folder / JOURNAL)
                append(self._file, _line({"version": VERSION, "pid": os.getpid(), "opened": time.time()}), sync=False)
            line = _line({"event": type(event).__name__, **self._plain(event)})
            append(self._file, line, sync=isinstance(event, RunFinished))
        except OSError as error:
            self.fault = cannot_write(self.folder / JOURNAL, error, _NO_RECORD)
            self._stop(str(self.fault))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _plain(self, value: Any) -> Any:
        if isinstance(value, Screenshot):
            return replace(value, source=Path(self._keep(value)))
        if is_dataclass(value):
            present = ((field.name, getattr(value, field.name)) for field in fields(value))
            return {name: self._plain(item) for name, item in present}
        return value

    def _keep(self, shot: Screenshot) -> str:
        """Named by content, so that an unchanged screen is stored once."""
        name = f"{hashlib.sha1(shot.data).hexdigest()[:16]}.{shot.media_type.rpartition('/')[2]}"
        with open_to_append(self.folder / name) as file:
            if not file.tell():
                append(file, shot.data, sync=False)
        return name


def _line(fields: dict[str, Any]) -> bytes:
    return to_json(fields, fallback=str) + b"\n"


def is_being_written(folder: Path) -> bool:
    """Whether the run has not finished and the process that began it still lives."""
    import psutil

    lines = (folder / JOURNAL).read_bytes().splitlines()
    try:
        header = json.loads(lines[0])
        writer = psutil.Process(header["pid"])
        # A process that started after the run did has only inherited the number.
        alive = writer.status() != psutil.STATUS_ZOMBIE and writer.create_time() <= header["opened"] + 2
    except (psutil.Error, ValueError, LookupError, TypeError):
        return False
    return bool(alive) and not lines[-1].startswith(b'{"event":"RunFinished"')


def read_events(folder: Path) -> Iterator[Event]:
    """A line that a crash cut short is passed over. Pictures stay on disk until they are used."""

    def with_pictures(node: dict[str, Any]) -> dict[str, Any]:
        if node.keys() == _SCREENSHOT_FIELDS:
            node["source"] = folder / Path(node["source"]).name
        return node

    with (folder / JOURNAL).open("rb") as file:
        for text in file:
            try:
                line = json.loads(text, object_hook=with_pictures)
            except ValueError:
                continue
            if not isinstance(line, dict):
                continue
            if "event" not in line:
                check_version(line.get("version"), VERSION, folder / JOURNAL)
            elif (kind := str(line.pop("event"))) in _KINDS:
                try:
                    yield _adapter(kind).validate_python(line)
                except ValidationError:
                    continue


_SCREENSHOT_FIELDS = {field.name for field in fields(Screenshot)}


@cache
def _adapter(kind: str) -> TypeAdapter[Event]:
    return TypeAdapter(_KINDS[kind])
