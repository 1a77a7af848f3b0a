"""Long text into a web page's field in one go, by way of the clipboard."""

import asyncio
import time

from ligui.core.elements import Element
from ligui.core.errors import Delivery, ToolError
from ligui.tools.desktop.x11.atspi.actions import Actions
from ligui.tools.desktop.x11.clipboard import Clipboard
from ligui.tools.desktop.x11.keyboard import Keyboard

_PATIENCE = 10.0
_POLL = 0.02


class Paster:
    def __init__(self, clipboard: Clipboard, keyboard: Keyboard, actions: Actions) -> None:
        self._clipboard = clipboard
        self._keyboard = keyboard
        self._actions = actions

    async def paste(self, field: Element, text: str) -> bool:
        """False, with nothing sent, where the clipboard cannot be saved or the paste could not be seen to arrive."""
        if not await self._actions.takes_a_paste(field) or (before := await self._actions.text(field)) is None:
            return False
        if text in before or (saved := await self._clipboard.saved()) is None:
            return False
        with self._clipboard.lent(text, saved):
            await self._press("ctrl", "v")
            # Put back any sooner, the user's own clipboard is what the page would get.
            deadline = time.monotonic() + _PATIENCE
            while await self._actions.text(field) == before:
                if time.monotonic() > deadline:
                    raise ToolError(f'{field} did not take a paste. Try mode="keys".', delivery=Delivery.UNKNOWN)
                await asyncio.sleep(_POLL)
        return True

    async def _press(self, *keys: str) -> None:
        try:
            for key in keys:
                await self._keyboard.press(key)
        finally:
            for key in reversed(keys):
                await self._keyboard.release(key)
