"""The person at this screen: hearing their input, and the strip that tells them what waits."""

import asyncio
import threading
from collections.abc import Callable
from typing import Any

from PIL.Image import Image

from ligui.core.errors import ToolError
from ligui.core.geometry import Box
from ligui.tools.desktop.backend import PersonSignal
from ligui.tools.desktop.windows.native import ffi, helper, user32
from ligui.tools.desktop.windows.windows import rectangle_of

_SIGNALS: tuple[PersonSignal, ...] = ("stop", "approve", "reject", "typed", "moved")


class Person:
    def __init__(self) -> None:
        self._hear: Callable[[PersonSignal], None] | None = None
        self._watch: Any = None
        self._strip: Any = None

    def watch(self, hear: Callable[[PersonSignal], None] | None) -> None:
        self._hear = hear
        if self._watch and not hear:
            helper().ligui_unwatch(self._watch)
            self._watch = None
        elif hear and not self._watch:
            self._watch = helper().ligui_watch_person()
            if not self._watch:
                raise ToolError("Windows refused ligui's input hooks, so the stop hotkey would not work.")
            arguments = (self._watch, asyncio.get_running_loop())
            threading.Thread(target=self._relay, args=arguments, name="ligui-person", daemon=True).start()

    def tell(self, signal: PersonSignal) -> None:
        if self._hear:
            self._hear(signal)

    def show_strip(self, image: Image | None) -> None:
        if image:
            self._strip = self._strip or helper().ligui_strip_open()
            helper().ligui_strip_show(self._strip, image.convert("RGB").tobytes("raw", "BGRX"), *image.size)
        elif self._strip:
            helper().ligui_strip_show(self._strip, ffi.NULL, 0, 0)

    def strip_boxes(self) -> list[Box]:
        return [rectangle_of(self._strip)] if self._strip and user32().IsWindowVisible(self._strip) else []

    def close(self) -> None:
        self.watch(None)
        if self._strip:
            helper().ligui_strip_close(self._strip)
            self._strip = None

    def _relay(self, watch: Any, loop: asyncio.AbstractEventLoop) -> None:
        names = {getattr(helper(), f"LIGUI_{name.upper()}"): name for name in _SIGNALS}
        while signal := helper().ligui_next_signal(watch):
            loop.call_soon_threadsafe(self.tell, names[signal])
