"""Letting a virtual desktop's apps quit. One that is killed leaves lock files, and later asks to recover."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

from ligui.tools.desktop.x11.windows import Windows

_PATIENCE = 4.0
_IDLE = 0.25
_POLL = 0.005


async def let_apps_quit(windows: Windows) -> None:
    """Nothing is answered for an app: one with a dialog open is left alone, and one that asks is not waited for."""
    open_ones = windows.all()
    asking = {window.pid for window in open_ones if window.dialog}
    closing = [window for window in open_ones if window.pid not in asking]
    for window in closing:
        windows.ask_to_close(window)
    pids = {window.pid for window in closing if window.pid}
    started = worked_at = time.monotonic()
    before = None
    while (work := _work_done(pids)) and time.monotonic() < min(started + _PATIENCE, worked_at + _IDLE):
        if work != before:
            before, worked_at = work, time.monotonic()
        await asyncio.sleep(_POLL)


def _work_done(pids: Collection[int]) -> list[float]:
    """The processor time of each that still runs."""
    seconds = []
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                seconds.append(sum(process.cpu_times()[:2]))
    return seconds
