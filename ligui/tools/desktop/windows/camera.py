"""Pictures of the screen, and waiting for it to come to rest. Windows reports no damage, so frames are compared."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

import mss
from PIL import Image, ImageChops

from ligui.core.elements import quote
from ligui.core.errors import ToolError
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.surface.imaging import encode_bgrx
from ligui.surface.space import fit
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.windows import windows
from ligui.tools.desktop.windows.native import check, ffi, handle, helper
from ligui.tools.desktop.windows.worker import Worker, within

_FIRST_CHANGE, _QUIET, _RESTLESS = 0.3, 0.06, 1.0
"""How long to wait for any change, how long the screen must then hold still, and when to stop waiting for that."""
_BUSY_POLL, _IDLE_POLL = 0.02, 0.25
_CARET_WIDTH = 3
_PRINT_DEADLINE = 5.0

Frame = tuple[Box, bytearray]


class Camera:
    def __init__(self) -> None:
        self._worker = Worker("camera")
        self._screen: Any = None
        self._is_read = True

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        return await self._worker.run(lambda: _encoded(self._grab(region), size))

    async def capture_window(self, window: Window, size: tuple[int, int]) -> Screenshot:
        window = windows.present(window)
        if window.minimized:
            raise ToolError(f"{quote(window.title)} is minimized. Focus it, then take the picture.")
        if window.box.overlap(windows.bounds()) == window.box and not windows.is_covered(window):
            return await self.capture(window.box, size)
        try:
            return await within(_PRINT_DEADLINE, _printed, window, size)
        except TimeoutError:
            raise ToolError(f"{quote(window.title)} is covered, and does not answer a request to draw.") from None

    async def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        shown, pause = None, _BUSY_POLL
        while True:
            locked = helper().ligui_obstacle(ffi.NULL)
            if not locked and (frame := await self._frame()) != shown:
                shown, pause = frame, _BUSY_POLL
                yield await self._worker.run(_encoded, frame, fit(frame[0], edge))
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _IDLE_POLL)

    async def checkpoint(self) -> Frame | None:
        """A frame costs more than a click, so callers who did not look after their last input get none."""
        is_read, self._is_read = self._is_read, False
        return await self._frame() if is_read and not helper().ligui_obstacle(ffi.NULL) else None

    async def settle(self, since: Frame | None, disregarded: Sequence[Box]) -> bool:
        self._is_read = True
        last = await self._frame()
        started = still_since = time.monotonic()
        changed = since is None or await self._worker.run(_differ, since, last, disregarded)
        while (now := time.monotonic()) - started < _RESTLESS:
            await asyncio.sleep(_BUSY_POLL)
            frame = await self._frame()
            if await self._worker.run(_differ, last, frame, disregarded):
                changed, last, still_since = True, frame, time.monotonic()
            elif now - still_since >= (_QUIET if changed else _FIRST_CHANGE):
                break
        return changed

    async def close(self) -> None:
        if self._screen:
            await self._worker.run(self._screen.close)
        self._worker.close()

    async def _frame(self) -> Frame:
        return await self._worker.run(self._grab, windows.bounds())

    def _grab(self, region: Box) -> Frame:
        check(helper().ligui_obstacle(ffi.NULL), "No picture")
        try:
            self._screen = self._screen or mss.MSS()
            return region, self._screen.grab(tuple(region)).raw
        except mss.ScreenShotError as error:
            raise ToolError(f"No picture: {error}. A minimized remote session has no screen.") from error


def _encoded(frame: Frame, size: tuple[int, int]) -> Screenshot:
    return encode_bgrx(memoryview(frame[1]), frame[0], size)


def _image(frame: Frame) -> Image.Image:
    return Image.frombuffer("RGBX", (frame[0].width, frame[0].height), frame[1], "raw", "RGBX", 0, 1)


def _differ(before: Frame, after: Frame, disregarded: Sequence[Box]) -> bool:
    """A blinking caret is no change."""
    if before == after or before[0] != after[0]:
        return before != after
    difference, screen = ImageChops.difference(_image(before), _image(after)), after[0]
    for box in disregarded:
        difference.paste(0, Box.of_size(box.left - screen.left, box.top - screen.top, box.width, box.height))
    changed = difference.getbbox()
    return changed is not None and Box(*changed).width > _CARET_WIDTH


def _printed(window: Window, size: tuple[int, int]) -> Screenshot:
    hwnd = handle(window.id)
    outer = windows.rectangle_of(hwnd)
    pixels = bytearray(outer.width * outer.height * 4)
    printed = helper().ligui_print_window(hwnd, outer.width, outer.height, ffi.from_buffer(pixels))
    left, top = window.box.left - outer.left, window.box.top - outer.top
    image = _image((outer, pixels)).crop(Box.of_size(left, top, window.box.width, window.box.height))
    # Some apps report success and draw nothing.
    if not printed or image.convert("RGB").getbbox() is None:
        raise ToolError(f"{quote(window.title)} is covered, and draws nothing there. Focus it, then take the picture.")
    return encode_bgrx(image.tobytes(), window.box, size)
