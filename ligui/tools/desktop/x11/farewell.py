"""Letting a virtual desktop's apps quit. One that is killed leaves lock files, and later asks to recover."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress

import psutil

from ligui.core.elements import Element
from ligui.core.errors import ToolError
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.x11.atspi.actions import Actions
from ligui.tools.desktop.x11.windows import Windows

_PATIENCE = 4.0
_IDLE = 0.25
_POLL = 0.01
_LEAVES_UNSAVED = re.compile("(?i)(don.t|do not) save|discard( changes| all)?|(close|quit|exit) without saving")

Reader = Callable[[Window], Awaitable[Sequence[Element]]]


class Farewell:
    """A dialog that is open is cancelled. One that the closing raises is answered only to leave a document unsaved."""

    def __init__(self, windows: Windows, read: Reader, actions: Actions) -> None:
        self._windows, self._read, self._actions = windows, read, actions
        self._dealt_with: set[int] = set()
        self._closing: set[int | None] = set()

    async def let_apps_quit(self) -> None:
        """An app that neither quits nor works is not waited for."""
        pids = {window.pid for window in self._windows.all() if window.pid}
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await self._close_what_is_new()
                before, worked_at = None, time.monotonic()
                while (work := _work_done(pids)) and time.monotonic() < worked_at + _IDLE:
                    await self._close_what_is_new()
                    if work != before:
                        before, worked_at = work, time.monotonic()
                    await asyncio.sleep(_POLL)

    async def _close_what_is_new(self) -> None:
        windows = self._windows.all()
        asking = {window.pid for window in windows if window.dialog}
        for window in windows:
            if window.id in self._dealt_with or (window.pid in asking and not window.dialog):
                continue
            if not (window.dialog and window.pid in self._closing):
                self._windows.ask_to_close(window)
            elif not await self._leave_unsaved(window):
                continue
            self._dealt_with.add(window.id)
            self._closing |= set() if window.dialog else {window.pid}

    async def _leave_unsaved(self, dialog: Window) -> bool:
        """False while it has no buttons to read."""
        with suppress(ToolError):
            buttons = [element for element in await self._read(dialog) if element.role == "button"]
            if answer := next((button for button in buttons if _LEAVES_UNSAVED.fullmatch(button.name)), None):
                await self._actions.invoke(answer, None)
            return bool(buttons)
        return True


def _work_done(pids: Collection[int]) -> list[float]:
    """The processor time of each that still runs."""
    seconds = []
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                seconds.append(sum(process.cpu_times()[:2]))
    return seconds
