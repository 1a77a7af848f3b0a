"""What X11, Windows and the browser each implement. All else is written once, above this."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ligui.core.elements import Element, Place
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot


@dataclass
class Snapshot:
    """The elements of one window or page at one moment."""

    place: Place
    elements: list[Element]
    notes: Sequence[str] = ()
    """What could not be read and why, such as an app that does not answer."""

    def __str__(self) -> str:
        from ligui.surface.text import render

        return render(self)


def in_one_document(one: Element, other: Element) -> bool:
    """Of two elements of the browser, whose keys begin with their document's."""
    return one.key.partition(".")[0] == other.key.partition(".")[0]


class Display(Protocol):
    """Something that shows elements and takes input."""

    async def bounds(self) -> Box:
        """All that can be captured and clicked."""

    async def place(self, at: Point | None = None) -> Place:
        """What would receive a key now, or a click at a point."""

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        """The region, scaled to `size`."""

    def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        """The present picture, then one each time it has changed and the reader is ready. Idle when still."""

    async def read(self, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        """The front window or page, or `within`. It may leave out what is not showing unless `everything`."""

    async def refocus(self, place: Place) -> None:
        """Make `place` the one that receives keys again, or raise `StaleTarget`."""

    async def checkpoint(self) -> Any:
        """A mark in time, taken just before an input."""

    async def settle(self, since: Any, *, painted: bool) -> bool:
        """Wait until the input was taken and, if `painted`, its effect is drawn. Says if anything changed."""


class Surface(Display, Protocol):
    """A display that knows which parts of it no agent may see."""

    async def forbidden(self) -> Sequence[Box]:
        """The visible parts of windows that hold an approval."""
