"""One controller for a screen at a time, across processes."""

import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from ligui.core.errors import SetupError, ToolError
from ligui.store.files import lock_for
from ligui.store.home import private_folder


def this_screen() -> str:
    """`:0.0` and `:0` are one screen."""
    return "windows" if sys.platform == "win32" else re.sub(r"\.\d+$", "", os.environ.get("DISPLAY", ""))


class Lease:
    def __init__(self, screen: str) -> None:
        self._note = _folder() / re.sub(r"\W", "_", screen)
        self._lock = lock_for(self._note, timeout=0)

    def take(self, holder: str) -> None:
        if self._lock.is_locked:
            return
        try:
            self._lock.acquire()
        except Timeout:
            other = "another ligui"
            with suppress(OSError):
                other = self._note.read_text("utf-8") or other
            raise ToolError(
                f"Not sent: this screen is controlled by {other}. Wait for it, stop it, or use a virtual desktop."
            ) from None
        self._note.write_text(f"{holder} in process {os.getpid()} ({Path(sys.argv[0]).name})", "utf-8")

    def give_up(self) -> None:
        self._lock.release(force=True)


def _folder() -> Path:
    """Not in ligui's home, since two homes may share a screen."""
    if sys.platform == "win32":
        return Path(tempfile.gettempdir(), "ligui-screens")
    folder = private_folder(Path(tempfile.gettempdir(), f"ligui-screens-{os.getuid()}"))
    if folder.lstat().st_uid != os.getuid():
        raise SetupError(f"{folder} belongs to another user. Have it removed, or set TMPDIR to a folder of your own.")
    return folder
