"""A look at a part of a window once it is at rest, to check its tree against."""

import asyncio
import time

from PIL.Image import Image

from ligui.core.geometry import Box
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.x11.camera import Camera
from ligui.tools.desktop.x11.damage import QUIET, Damage
from ligui.tools.desktop.x11.waiting import Pings
from ligui.tools.desktop.x11.windows import Windows

_PATIENCE = 0.3


class Eye:
    def __init__(self, camera: Camera, damage: Damage, windows: Windows, pings: Pings) -> None:
        self._camera, self._damage, self._windows, self._pings = camera, damage, windows, pings
        self._input_taken = 0.0

    def expect_drawing(self) -> None:
        """An app has taken an input, and nobody has waited for its effect."""
        self._input_taken = time.monotonic()

    async def see(self, window: Window, box: Box) -> Image | None:
        """In shades of grey. None if some of it is hidden, or if it keeps changing."""
        if box.overlap(self._camera.bounds()) != box or not self._windows.is_uncovered(window, box):
            return None
        deadline = time.monotonic() + _PATIENCE
        await self._pings.rested(window.id)
        while (wait := max(self._input_taken, self.last_drawn(box)) + QUIET - time.monotonic()) > 0:
            if time.monotonic() > deadline:
                return None
            await asyncio.sleep(wait)
            await self._pings.rested(window.id)
        return await self._camera.greys(box)

    def last_drawn(self, box: Box) -> float:
        return self._damage.last_drawn(box)
