"""A GTK 3 list, checked against its picture.

GTK keeps a cell's text until the app says that its row has changed, and cannot be made to read it again. An app that
sorts without saying so leaves every name in its old place. So each cell's picture is kept from when it was first seen.
Once the pictures move under the names, a cell is named by its picture, or not at all.
"""

from collections.abc import Mapping, Sequence

from ligui.tools.desktop.x11.atspi.ink import Ink
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.wire import Address

_MOST_KEPT = 5000


class WatchedList:
    def __init__(self) -> None:
        self.suspects: set[Address] = set()
        """The cells that it had when it was found to be wrong. It is wrong for as long as any of them lives."""
        self._witnesses: dict[Address, str] = {}
        self._names: dict[Address, str] = {}
        self._first: dict[Address, Ink] = {}
        self._drawn_as: dict[str, Ink] = {}

    def check(self, cells: Sequence[Node], inks: Mapping[Address, Ink]) -> None:
        """`inks` has those of the cells that can be seen."""
        if len(self._names) + len(self._drawn_as) > _MOST_KEPT + 2 * len(cells) and not self.suspects:
            self._names, self._first, self._drawn_as = {}, {}, {}
        renewed = {cell.address for cell in cells if self._names.get(cell.address, cell.name) != cell.name}
        for address in renewed:
            self._first.pop(address, None)
        self._names.update((cell.address, cell.name) for cell in cells)
        known = [c for c in cells if c.address in inks and c.address in self._first]
        compared = [c for c in known if inks[c.address].can_be_compared(self._first[c.address])]
        changed = [c for c in compared if not inks[c.address].is_like(self._first[c.address])]
        settled = {cell.address for cell in compared}
        new = [cell for cell in cells if cell.address in inks and cell.address not in settled]
        if not self.suspects and self._has_moved(changed, compared, new, inks):
            self.suspects = {cell.address for cell in cells}
            self._witnesses = {cell.address: cell.name for cell in changed}
        elif (
            self._witnesses
            and not changed
            and self._witnesses.items() <= {cell.address: cell.name for cell in compared}.items()
        ):
            self.suspects = set()  # It is back in its old order.
        for cell in new:
            if cell.address in renewed or not self.suspects:
                self._first[cell.address] = self._drawn_as[cell.name] = inks[cell.address]

    def name_of(self, ink: Ink | None, *, all_read: bool) -> str:
        """Empty unless it is certain. A text that is cut short may be the start of one that was never in view."""
        if ink is None or (ink.may_be_cut and not (all_read and set(self._names.values()) <= self._drawn_as.keys())):
            return ""
        names = self._drawn_like(ink)
        return names[0] if len(names) == 1 else ""

    def _has_moved(
        self, changed: Sequence[Node], compared: Sequence[Node], new: Sequence[Node], inks: Mapping[Address, Ink]
    ) -> bool:
        """A sort may also scroll, after the selected row. One cell that merely looks different may be being edited."""
        for cell in (*changed, *(cell for cell in new if not inks[cell.address].may_be_cut)):
            names = [name.strip() for name in self._drawn_like(inks[cell.address])]
            if names and cell.name.strip() not in names:
                return True
        return _rows(changed) > max(1, _rows(compared) // 2)

    def _drawn_like(self, ink: Ink) -> list[str]:
        return [name for name, drawn in self._drawn_as.items() if ink.is_like(drawn)]


def _rows(cells: Sequence[Node]) -> int:
    return len({cell.box.top for cell in cells if cell.box})
