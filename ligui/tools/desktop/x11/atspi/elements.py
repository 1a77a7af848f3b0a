"""From accessible objects to the elements that a reader needs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ligui.core.elements import FIELD_ROLES, Element
from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.rows import with_rows
from ligui.tools.desktop.x11.atspi.vocabulary import COMBO_BOX, MENU, PASSWORD_TEXT, SHOWN_STATES, State
from ligui.tools.desktop.x11.atspi.wire import Address

_NEED_A_NAME = frozenset({"group", "text", "img", "status"})
_EMBEDDED_OBJECT = "\ufffc"
_CONTAINERS = frozenset({"group", "toolbar", "dialog", "form"})
_WRAPPED = frozenset({"button", "textbox", "combobox"})
_ROW_OVERLAP = 3
_LABEL_REACH = 200


@dataclass(frozen=True)
class Projection:
    """From a toolkit's coordinates to the screen's. GTK counts in scaled pixels, and GTK 4 from its own corner."""

    screen: Box
    scale: float = 1
    dx: int = 0
    dy: int = 0

    def __call__(self, box: Box | None) -> Box | None:
        if box is None or (self.scale, self.dx, self.dy) == (1, 0, 0):
            return box
        return Box(*(round(edge * self.scale) + by for edge, by in zip(box, (self.dx, self.dy) * 2, strict=True)))


def elements_of(nodes: Sequence[Node], project: Projection) -> list[Element]:
    elements: list[Element] = []
    kept_above: dict[Address, Element | None] = {}
    chosen = {node.key: node.own_name or node.name for node in nodes if node.number == COMBO_BOX}
    for node in _in_reading_order(nodes):
        parent = kept_above.get(node.parent)
        element = element_of(node, project, parent)
        if parent and parent.role == "combobox" and element.role in ("option", "textbox"):
            _take_value(parent, element, chosen.get(parent.key))
        if parent:
            _share_name(parent, element)
        worth_it = _tells_something(element) and not _repeats(element, parent)
        kept_above[node.address] = element if worth_it else parent
        if worth_it:
            elements.append(element)
    _name_by_neighbours(elements)
    return with_rows(elements)


def element_of(node: Node, project: Projection, parent: Element | None = None) -> Element:
    box, role = project(node.box), _role(node, parent)
    # Text with objects inside cannot be read whole, and a part must not pass for all of it.
    value = None if node.value and _EMBEDDED_OBJECT in node.value else node.value
    value = None if role == "cell" and value == node.name and not node.is_in_sheet else value
    return Element(
        role,
        (node.name or node.hint).replace(_EMBEDDED_OBJECT, "").strip(),
        value.rstrip() if value and role == "terminal" else value,
        box,
        _states(node, role),
        depth=parent.depth + 1 if parent else 0,
        visible=node.has(State.SHOWING) and bool(box and box.overlap(project.screen)),
        key=node.key,
    )


def _in_reading_order(nodes: Sequence[Node]) -> Iterator[Node]:
    """A toolkit lists widgets as they were added. A document's own order is kept, as its author chose it."""
    known = {node.address for node in nodes}
    children: dict[Address | None, list[Node]] = defaultdict(list)
    for node in nodes:
        children[node.parent if node.parent in known else None].append(node)
    waiting = [(node, False) for node in reversed(children[None])]
    while waiting:
        node, in_document = waiting.pop()
        yield node
        below, in_document = children.pop(node.address, []), in_document or node.role == "document"
        if len(below) > 1 and not in_document and node.role in _CONTAINERS:
            below = _by_rows(below)
        waiting += [(child, in_document) for child in reversed(below)]


def _by_rows(siblings: Sequence[Node]) -> list[Node]:
    placed = [(node.box, node) for node in siblings if node.box]
    keyed, row, row_bottom = [], 0, -math.inf
    for box, node in sorted(placed, key=lambda pair: pair[0].top):
        if box.top + _ROW_OVERLAP >= row_bottom:
            row, row_bottom = row + 1, math.inf
        row_bottom = min(row_bottom, box.bottom)
        keyed.append(((row, box.left), node))
    return [node for _, node in sorted(keyed, key=lambda pair: pair[0])] + [node for node in siblings if not node.box]


def _role(node: Node, parent: Element | None) -> str:
    within = parent.role if parent else ""
    if node.number == MENU and node.name and within in ("menubar", "menu", "menuitem"):
        return "menuitem"  # GTK has one object for a submenu and the item that opens it.
    if node.role in ("menuitem", "listitem") and within in ("combobox", "listbox"):
        return "option"
    if node.role in ("menu", "list") and within == "combobox":
        return ""
    if node.role == "textbox" and within == "table" and not node.has(State.EDITABLE):
        return "cell"
    if node.role == "group" and node.takes_text:
        return "textbox"
    return node.role


def _states(node: Node, role: str) -> tuple[str, ...]:
    states = [name for state, name in SHOWN_STATES.items() if node.bits >> state & 1]
    if not node.has(State.ENABLED) and not node.has(State.SENSITIVE):
        states.append("disabled")
    if role == "textbox":
        states += ["password"] if node.number == PASSWORD_TEXT else []
        states += ["multiline"] if node.has(State.MULTILINE) else []
        states += ["readonly"] if node.has(State.READ_ONLY) or not node.has(State.EDITABLE) else []
    return tuple(states)


def _take_value(combobox: Element, part: Element, own_name: str | None) -> None:
    if part.role == "textbox":
        combobox.value = part.value
    elif combobox.value is None and ("selected" in part.states or part.name == own_name):
        combobox.value = part.name


def _share_name(parent: Element, child: Element) -> None:
    """A nameless control goes by the text in it, or by the named wrapper that it nearly fills."""
    if not parent.name and parent.role in ("option", "button") and child.role == "text":
        parent.name = child.name
    elif not child.name and parent.role in ("group", "toolbar") and child.role in _WRAPPED and child.box and parent.box:
        is_most = 2 * child.box.width > parent.box.width and 2 * child.box.height > parent.box.height
        child.name = parent.name if is_most and "multiline" not in child.states else ""


def _tells_something(element: Element) -> bool:
    hidden_tab = element.role == "tab" and not element.box
    return bool(element.role) and bool(element.name or not (element.role in _NEED_A_NAME or hidden_tab))


def _repeats(element: Element, parent: Element | None) -> bool:
    """Text that its parent has said already. Inside a field it is the value, and may be a password's."""
    if not parent or element.role not in _NEED_A_NAME:
        return False
    if parent.role in ("textbox", "spinbutton") and (parent.value is not None or "password" in parent.states):
        return True
    return element.name == parent.name and parent.role != "document"


def _name_by_neighbours(elements: Sequence[Element]) -> None:
    """Many apps do not tie a field to its label. A person reads the text to its left, or else just above it."""
    nameless = [e for e in elements if not e.name and e.role in FIELD_ROLES and "multiline" not in e.states]
    _name_by(nameless, elements)
    # A list may be drawn as a button. One beside a field is not what the field's label means.
    if buttons := [e for e in elements if not e.name and e.role == "button"]:
        taken = {e.name for e in elements if e.role != "text"}
        _name_by(buttons, [e for e in elements if e.name.endswith((":", "：")) and e.name not in taken])


def _name_by(nameless: Sequence[Element], others: Sequence[Element]) -> None:
    labels = [(e.box, e.name) for e in others if e.role == "text" and e.visible and e.box] if nameless else []
    for field in nameless:
        if field.box and field.visible:
            near = [(gap, name) for box, name in labels if (gap := _gap(box, field.box)) is not None]
            field.name = min(near)[1] if near else ""


def _gap(label: Box, field: Box) -> int | None:
    if field.top <= label.center.y < field.bottom and -2 <= field.left - label.right <= _LABEL_REACH:
        return field.left - label.right
    if abs(label.left - field.left) <= field.height and -2 <= field.top - label.bottom <= field.height // 2:
        return _LABEL_REACH + field.top - label.bottom
    return None
