"""A folder in which the browser keeps logins. One browser uses it at a time."""

import json
import os
import re
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from ligui.core.errors import SetupError, UsageError
from ligui.store.files import lock_for, write_atomically
from ligui.store.home import home, private_folder
from ligui.store.versions import check_version

DEFAULT = "default"
_VERSION = 1
_SITES_KEPT = 100
_ORPHAN_PATIENCE = 5.0


class Profile:
    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]{0,63}", name):
            raise UsageError(f"A profile cannot be named {name!r}. Use letters, digits, _ and -, or None for none.")
        self.name = name
        self.folder = home() / ("ligui-browser" if name == DEFAULT else f"ligui-browser-{name}")
        self._holder = self.folder / "ligui-holder.txt"
        self._session = self.folder / "ligui-session.json"

    def claim(self) -> None:
        self._lock = lock_for(private_folder(self.folder) / "profile", timeout=0)
        try:
            self._lock.acquire()
        except TimeoutError:
            raise SetupError(
                f'The browser profile "{self.name}" is in use by {self._who()}. Close that browser, or use '
                'another profile: ligui.Browser(profile="other"), or profile=None for a throwaway one.'
            ) from None
        if self._holder.exists():
            self._clear_up_after_a_kill()
        holder = f"process {os.getpid()} ({Path(sys.argv[0]).name or 'python'}) since {datetime.now():%Y-%m-%d %H:%M}"
        write_atomically(self._holder, holder.encode())

    def release(self) -> None:
        self._holder.unlink(missing_ok=True)
        self._lock.release()

    def take_session(self) -> tuple[list[Any], list[str]]:
        """The cookies that Chromium drops when it closes, which many logins are, and the sites last visited."""
        try:
            saved = json.loads(self._session.read_bytes())
        except (FileNotFoundError, ValueError):
            return [], []
        check_version(saved.get("version"), _VERSION, self._session)
        sites = saved.get("sites", [])
        self.keep_session([], sites)  # After a crash, old cookies must not come back over newer ones.
        return saved.get("cookies", []), sites

    def keep_session(self, cookies: list[Any], sites: list[str]) -> None:
        passing = [cookie for cookie in cookies if cookie["expires"] < 0]
        session = {"version": _VERSION, "cookies": passing, "sites": sites[-_SITES_KEPT:]}
        write_atomically(self._session, json.dumps(session).encode())

    def _who(self) -> str:
        try:
            return self._holder.read_text(encoding="utf-8")
        except FileNotFoundError:
            return "another run"

    def _clear_up_after_a_kill(self) -> None:
        """The last holder's browser may still be closing, and Chromium's own lock may name it."""
        import psutil

        marks = {f"--user-data-dir={self.folder}", "--remote-debugging-pipe"}
        orphans = [found for found in psutil.process_iter(["cmdline"]) if marks <= set(found.info["cmdline"] or ())]
        for orphan in orphans:
            with suppress(psutil.Error):
                orphan.terminate()
        for stubborn in psutil.wait_procs(orphans, _ORPHAN_PATIENCE)[1]:
            with suppress(psutil.Error):
                stubborn.kill()
        for lock in self.folder.glob("Singleton*"):
            lock.unlink()
