"""From an element to a `Locator`, and back. Anything but exactly one match is an error."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from ligui.core.elements import Element, Locator, Place, quote
from ligui.core.errors import AmbiguousTarget, TargetNotFound
from ligui.core.geometry import Point
from ligui.surface.outline import ancestors, index_of, subtree
from ligui.surface.protocol import Snapshot

_ROWS = {"row", "listitem", "treeitem", "article"}
_GROUPS = {"group", "form", "dialog", "region", "tabpanel", "navigation", "toolbar", "menu"}
_CONTAINERS = _GROUPS | {"window", "document", "main", "application", "generic", "table", "list", "iframe"}
_DECORATION = re.compile(r"(\.\.\.|[…:：*\s])+$")
_LISTED = 8


def find(locator: Locator, snapshot: Snapshot) -> Element:
    if not is_at(locator, snapshot.place):
        expected = locator.site or locator.app or locator.window
        raise TargetNotFound(f"{locator} belongs to {expected}, but {snapshot.place} is in front.")
    found = matches(locator, snapshot.elements)
    if locator.nth and found:
        if len(found) != locator.nth[1]:
            raise AmbiguousTarget(f"Expected {locator.nth[1]} of {locator}, but there are {len(found)}.")
        return found[locator.nth[0] - 1]
    if not found:
        raise TargetNotFound(f"No {locator} in {snapshot.place}.{_alternatives(locator, snapshot.elements)}")
    if len(found) > 1:
        listed = "; ".join(f"ref={e.ref} is {describe(e, snapshot)}" for e in found[:_LISTED])
        raise AmbiguousTarget(f"{len(found)} elements match {locator}: {listed}. Give a ref or `near`.")
    return found[0]


def matches(locator: Locator, elements: Sequence[Element]) -> list[Element]:
    found = [element for element in elements if locator.role in (None, element.role)]
    for wanted, reads_value in ((locator.name, False), (locator.text, True)):
        if wanted is not None:
            shown = [(e, e.name, e.value if reads_value else None) for e in found]
            found = [e for e, *texts in shown if wanted in texts] or [
                e for e, *texts in shown if any(t is not None and _plain(t) == _plain(wanted) for t in texts)
            ]
    if locator.near:
        positions = {id(element): index for index, element in enumerate(elements)}
        near = _plain(locator.near)
        found = [e for e in found if near in map(_plain, _neighbours(elements, positions[id(e)]))]
    if locator.role is None and locator.text is None:
        # A field takes its label's name, and the field is what people mean.
        found = [element for element in found if element.role != "text"] or found
    return found


def is_at(locator: Locator, place: Place) -> bool:
    if locator.site:
        return place.on_site(locator.site)
    if locator.app:
        return place.in_app(locator.app)
    return not locator.window or locator.window.casefold() in place.title.casefold()


def placed(locator: Locator, place: Place) -> Locator:
    if place.site:
        return replace(locator, site=place.site)
    return replace(locator, app=place.app or None, window=place.title or None)


def describe(element: Element, snapshot: Snapshot) -> Locator:
    """The plainest locator that finds this element and no other."""
    elements = snapshot.elements
    index = index_of(elements, element)
    locator = placed(Locator(element.role, element.name), snapshot.place)
    twins = matches(locator, elements)
    in_row = any(elements[above].role in _ROWS for above in ancestors(elements, index))
    # A row's only Delete button is that row's: tomorrow the table may hold another row.
    if len(twins) == 1 and element.name and not (in_row and element.role == "button"):
        return locator
    for text in _neighbours(elements, index):
        if len(matches(replace(locator, near=text), elements)) == 1:
            return replace(locator, near=text)
    return locator if len(twins) == 1 else replace(locator, nth=(index_of(twins, element) + 1, len(twins)))


def element_at(point: Point, elements: Sequence[Element]) -> Element | None:
    """The smallest thing under a point, not counting what only contains others."""
    under = [
        (element.box.width * element.box.height, element.role == "text", index)
        for index, element in enumerate(elements)
        if element.box and element.visible and element.role not in _CONTAINERS and element.box.holds(point)
    ]
    return elements[min(under)[2]] if under else None


def _neighbours(elements: Sequence[Element], index: int) -> list[str]:
    """Texts that tell the element from its twins, the most telling first."""
    element = elements[index]
    above = list(ancestors(elements, index))
    if (row := next((i for i in above if elements[i].role in _ROWS), None)) is not None:
        around = [other for other in subtree(elements, row) if other is not element]
    else:
        around = [
            *_label_before(elements, index),
            *(elements[i] for i in above if elements[i].role in _GROUPS),
        ]
        around += [other for other in elements[:index] if other.role == "heading"][-1:]
    return [other.name for other in around if other.name and other.name != element.name]


def _label_before(elements: Sequence[Element], index: int) -> list[Element]:
    for other in reversed(elements[:index]):
        if other.role == elements[index].role and other.role != "text":
            break
        if other.role == "text":
            return [other]
    return []


def _alternatives(locator: Locator, elements: Sequence[Element]) -> str:
    by_name = {element.name: element for element in elements if element.name}
    close = get_close_matches(locator.name or locator.text or "", by_name, n=3, cutoff=0.5)
    if close:
        return f" Nearest: {', '.join(str(by_name[name]) for name in close)}."
    of_role = [quote(element.name) for element in elements if element.role == locator.role]
    return f" Of that role there are: {', '.join(of_role[:_LISTED])}." if of_role else ""


def _plain(text: str) -> str:
    return " ".join((_DECORATION.sub("", text) or text).split()).casefold()
