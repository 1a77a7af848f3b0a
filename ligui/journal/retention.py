"""How long runs and conversations are kept."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat

from ligui.journal.log import JOURNAL, conversations_folder, is_being_written, runs_folder
from ligui.journal.record import run_folders
from ligui.store.files import write_atomically
from ligui.store.settings import read_setting

_DAY = 86_400
_CHECK_EVERY = 3600


class Retention(BaseModel):
    model_config = ConfigDict(extra="forbid")

    keep_days: PositiveFloat = 90
    keep_megabytes: PositiveFloat = 2000


def prune(keep_days: float | None = None, keep_megabytes: float | None = None) -> tuple[int, int]:
    """Remove the oldest runs that lie outside the limits. Returns how many, and their bytes."""
    saved = read_setting("runs", Retention())
    oldest = time.time() - (saved.keep_days if keep_days is None else keep_days) * _DAY
    room = (saved.keep_megabytes if keep_megabytes is None else keep_megabytes) * 1e6
    removed = freed = 0
    for folder in reversed(run_folders()):
        try:
            size = sum(file.stat().st_size for file in folder.iterdir())
            room -= size
            if (room < 0 or _written(folder / JOURNAL) < oldest) and not is_being_written(folder):
                shutil.rmtree(folder)
                removed, freed = removed + 1, freed + size
        except FileNotFoundError:  # Another process is pruning too.
            continue
    for file in conversations_folder().glob("*.json"):
        if _written(file) < oldest:
            file.unlink(missing_ok=True)
    return removed, freed


def is_due() -> bool:
    """True about once an hour, since sizing every run is too slow for each row of a batch."""
    stamp = runs_folder() / ".pruned"
    if stamp.exists() and _written(stamp) > time.time() - _CHECK_EVERY:
        return False
    with suppress(OSError):  # A full disk is one more reason to prune.
        write_atomically(stamp, b"")
    return True


def _written(file: Path) -> float:
    return file.stat().st_mtime
