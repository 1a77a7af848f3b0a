"""What a person reads as belonging to an element: its label, its row, its section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from ligui.core.elements import FIELD_ROLES, Element
from ligui.core.geometry import Box
from ligui.surface.outline import parents, subtree

ROWS = frozenset({"row", "listitem", "treeitem", "article"})
LAYERS = frozenset({"dialog", "alertdialog", "menu"})
GROUPS = LAYERS | {"group", "radiogroup", "form", "region", "tabpanel", "navigation", "toolbar", "table", "grid"}
CELLS = frozenset({"cell", "gridcell", "rowheader", "columnheader"})
TICKS = frozenset({"checkbox", "radio", "switch"})

_WORDING = CELLS | {"text", "heading", "link", "paragraph"}
_DECORATION = re.compile(r"(\.\.\.|[…:：*\s])+$")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_BAND = 32
_LABEL_GAP = 32
_OVERHANG = 4
_LONGEST_LABEL = 60


@lru_cache(maxsize=50_000)
def plain(text: str) -> str:
    """Without case, spacing, curls on quotes, and the colon, star or dots that end a label."""
    return " ".join((_DECORATION.sub("", text) or text).translate(_STRAIGHT).split()).casefold()


def _is_label(element: Element) -> bool:
    """A whole sentence is a notice or a hint."""
    return element.role in _WORDING and len(element.name) <= _LONGEST_LABEL


class Layout:
    """Works by index. Toolkits list a grid's children in any order, so boxes decide wherever there are boxes."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self._beside: dict[int, list[str]] = {}

    def above(self, index: int) -> Iterator[int]:
        """Its ancestors, nearest first."""
        parent = self._parents[index]
        while parent is not None:
            yield parent
            parent = self._parents[parent]

    def enclosing(self, index: int, roles: frozenset[str]) -> int | None:
        return next((i for i in self.above(index) if self.elements[i].role in roles), None)

    def label(self, index: int) -> str | None:
        """The text that is written at it: to its left or over it, or to the right of a tick box."""
        element = self.elements[index]
        if element.box is None:
            return self._label_in_order(index)
        sides = [self._on_line(index, right=True)] if element.role in TICKS else []
        for side in (*sides, self._on_line(index), self._over(index, element.box)):
            if side and _is_label(side[0]):
                return side[0].name
        return None

    def beside(self, index: int) -> list[str]:
        """The texts of its row, or else its label or line. The one most likely to identify it comes first."""
        if index not in self._beside:
            own = plain(self.elements[index].name)
            texts = [text for text in dict.fromkeys(self._texts_beside(index)) if text and plain(text) != own]
            # A row's number is its place today, not what it is.
            self._beside[index] = sorted(texts, key=lambda text: len(text) < 3 and text.isdecimal())
        return self._beside[index]

    def section(self, index: int) -> list[str]:
        """The names of the groups around it, and the heading before it. None for a row that speaks for itself."""
        if self.enclosing(index, ROWS) is not None and self.beside(index):
            return []
        groups = [self.elements[i].name for i in self.above(index) if self.elements[i].role in GROUPS]
        return [text for text in (*groups, self._headings[index]) if text]

    def following(self, index: int) -> Element | None:
        """What a label introduces: the next thing on its line, or else in reading order."""
        if self.elements[index].box and (line := self._on_line(index, right=True)):
            return line[0]
        after = index + len(subtree(self.elements, index))
        return next((other for other in self.elements[after : after + 2] if other.name or other.value), None)

    def rows(self, table: int) -> list[list[int]]:
        """A table's cells, row by row. Some toolkits list them with no rows around them."""
        rows: dict[tuple[int | None, int], list[int]] = defaultdict(list)
        for index, cell in enumerate(subtree(self.elements, table), table):
            if cell.role in CELLS and self.enclosing(index, CELLS | {self.elements[table].role}) == table:
                row = self.enclosing(index, ROWS)
                is_loose = row is None or row < table
                rows[(None, cell.box.top if cell.box else index) if is_loose else (row, 0)].append(index)
        return list(rows.values())

    def _texts_beside(self, index: int) -> Iterable[str]:
        element = self.elements[index]
        if (row := self.enclosing(index, ROWS)) is not None:
            head, *inside = subtree(self.elements, row)
            return [other.name for other in inside if other.role in _WORDING] or [head.name]
        if element.role in FIELD_ROLES or element.box is None:
            return [self.label(index) or ""]
        line = []
        for other in self._on_line(index):
            if (other.role, other.name) == (element.role, element.name):
                break
            line += [other.name] if other.role in _WORDING else []
        return line[::-1] or [self.label(index) or ""]

    def _label_in_order(self, index: int) -> str | None:
        element = self.elements[index]
        neighbour = index + 1 if element.role in TICKS else index - 1
        if 0 <= neighbour < len(self.elements) and _is_label(self.elements[neighbour]):
            return self.elements[neighbour].name
        return None

    def _on_line(self, index: int, *, right: bool = False) -> list[Element]:
        """What is to one side of it, nearest first."""
        box = self.elements[index].box
        assert box
        # A tall field's label stands at its top or its middle.
        found = [
            (other.left - box.right if right else box.left - other.right, i)
            for i, other in self._crossing(index, box.top, box.bottom)
            if box.top <= other.center.y < box.bottom or other.top <= box.center.y < other.bottom
        ]
        return [self.elements[i] for gap, i in sorted(found) if gap >= -_OVERHANG]

    def _over(self, index: int, box: Box) -> list[Element]:
        found = [
            (box.top - other.bottom, other.left, i)
            for i, other in self._crossing(index, box.top - _LABEL_GAP, box.top)
            if other.left < box.right and other.right > box.left
        ]
        return [self.elements[i] for gap, _, i in sorted(found) if -_OVERHANG <= gap <= _LABEL_GAP]

    def _crossing(self, index: int, top: int, bottom: int) -> Iterator[tuple[int, Box]]:
        """What lies between two heights, in the same panel as the element and not behind or beside that."""
        panel = self.enclosing(index, GROUPS)
        for other in {i for band in range(top // _BAND, bottom // _BAND + 1) for i in self._bands.get(band, ())}:
            box = self.elements[other].box
            if box and other != index and self.enclosing(other, GROUPS) == panel:
                yield other, box

    @cached_property
    def _parents(self) -> list[int | None]:
        return parents(self.elements)

    @cached_property
    def _bands(self) -> dict[int, list[int]]:
        bands = defaultdict(list)
        for index, element in enumerate(self.elements):
            # A lone star or colon marks a label, and is none.
            worded = element.role in _WORDING and any(map(str.isalnum, element.name))
            if element.box and (worded or element.role in FIELD_ROLES or element.role == "button"):
                parent = self._parents[index]
                if parent is None or self.elements[parent].role not in ("button", *FIELD_ROLES):
                    for band in range(element.box.top // _BAND, element.box.bottom // _BAND + 1):
                        bands[band].append(index)
        return bands

    @cached_property
    def _headings(self) -> list[str]:
        headings, last = [], ""
        for element in self.elements:
            headings.append(last)
            last = element.name if element.role == "heading" else last
        return headings
