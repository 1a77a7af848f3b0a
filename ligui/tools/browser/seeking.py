"""Looking for a row that is not in the page yet: a long list draws only those in view, and a feed loads more."""

import time
from contextlib import suppress

from playwright.async_api import Error

from ligui.core.elements import Element, Locator
from ligui.core.errors import ToolError
from ligui.surface import matching
from ligui.surface.layout import ROWS, Layout
from ligui.surface.protocol import Snapshot
from ligui.tools.browser.surface import BrowserSurface

_FEWEST_PEERS = 5
_LONGEST = 20.0
_DOWN, _UP = 1, -1
_PATIENCE = {_DOWN: 1.0, _UP: 0.1}


class Seeker:
    """Goes down the list for as long as that brings new rows, then up. If all is in vain, it scrolls back."""

    def __init__(self, surface: BrowserSurface, aim: Locator) -> None:
        self._surface, self._aim = surface, aim
        self._ways = [_DOWN, _UP] if (aim.near or aim.name) and not aim.nth else []
        self._edge: tuple[str, ...] | None = None
        self._began = self._moved = time.time()

    async def __call__(self, snapshot: Snapshot) -> bool:
        """After a look that did not find it. Says whether the search goes on."""
        layout = Layout(snapshot.elements)
        peers = self._peers(layout) if self._ways and matching.is_at(self._aim, snapshot.place) else []
        if len(peers) < (1 if self._edge else _FEWEST_PEERS):
            # A list may be blank for a moment while it fetches its rows.
            return bool(self._edge and self._ways) and self._is_patient()
        way = self._ways[0]
        index = max(peers, key=lambda index: way * _top(layout.elements[index]))
        element = layout.elements[index]
        edge = (str(way), element.name, *layout.beside(index))
        in_time = time.time() < self._began + _LONGEST
        if edge != self._edge and in_time:
            self._edge, self._moved = edge, time.time()
            await self._ask(snapshot, element, "travel", way, self._began)
        elif not (in_time and self._is_patient()):
            self._ways = self._ways[1:] if in_time else []
            await self._ask(snapshot, element, "comeBack")
        return bool(self._ways)

    def _is_patient(self) -> bool:
        loading = self._surface.tabs.activity.awaited(self._moved, painted=False)
        return bool(loading) or time.time() < self._moved + _PATIENCE[self._ways[0]]

    def _peers(self, layout: Layout) -> list[int]:
        """The like of it in other rows."""
        aim, elements = self._aim, layout.elements
        if aim.near:
            twins = {element.key for element in matching.matches(Locator(aim.role, aim.name), elements)}
            return [index for index, element in enumerate(elements) if element.key in twins]
        return [
            index
            for index, element in enumerate(elements)
            if element.role == aim.role and (aim.role in {*ROWS, "option"} or layout.enclosing(index, ROWS) is not None)
        ]

    async def _ask(self, snapshot: Snapshot, element: Element, question: str, *details: object) -> None:
        with suppress(Error, ToolError):  # The row has just been drawn anew, and the next look will tell.
            await (await self._surface.tabs.at(snapshot.place)).ask_about(element.key, question, *details)


def _top(element: Element) -> int:
    return element.box.top if element.box else 0
