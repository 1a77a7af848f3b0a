"""The elements of a tab: each frame is read once, and its rows are set into its parent's."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error, Frame

from ligui.core.elements import Element, Place
from ligui.core.geometry import Box
from ligui.tools.browser.tab import Tab

_FRAME_TIME = 3.0


@dataclass
class Reading:
    tab: Tab
    refuses: Callable[[str], bool]
    notes: list[str] = field(default_factory=list)

    async def elements(self) -> list[Element]:
        return await self._of(self.tab.page.main_frame)

    async def _of(self, frame: Frame) -> list[Element]:
        if self.refuses(frame.url):
            self.notes.append(f"The policy does not allow {Place(url=frame.url)}, so it was not read.")
            return []
        report = await self.tab.ask(frame, "read")
        self.tab.documents[report["document"]] = frame
        if frame.parent_frame is None:
            self.tab.title = report["title"]
        elements = [_element(*row) for row in report["rows"]]
        hosts = {element.key: element for element in elements if element.role == "iframe"}
        if not hosts:
            return elements
        inner = dict(await asyncio.gather(*(self._inside(child, hosts) for child in frame.child_frames)))
        return [part for element in elements for part in (element, *inner.get(element.key, ()))]

    async def _inside(self, frame: Frame, hosts: dict[str, Element]) -> tuple[str, list[Element]]:
        try:
            async with asyncio.timeout(_FRAME_TIME):
                key = await self.tab.host_key(frame)
                # A lazy frame has no address, and no document that could answer, until it is scrolled to.
                if key in hosts and frame.url:
                    return key, [_set_into(hosts[key], element) for element in await self._of(frame)]
        except TimeoutError:
            self.notes.append(f"A frame from {Place(url=frame.url)} did not answer and is left out.")
        except Error:
            pass  # It is loading another document, or has been removed.
        return "", []


def _element(key: str, depth: int, role: str, name: str, value: Any, states: Any, seen: bool, *box: int) -> Element:
    # A page chooses its roles, and they are printed unquoted.
    role = role if role.isascii() and role.isalpha() else "generic"
    return Element(role, name, value, Box(*box), tuple(states), depth, seen, key=key)


def _set_into(host: Element, element: Element) -> Element:
    element.depth += host.depth + 1
    if host.box and element.box:
        box = element.box
        element.box = Box.of_size(box.left + host.box.left, box.top + host.box.top, box.width, box.height)
    element.visible = element.visible and host.visible
    return element
