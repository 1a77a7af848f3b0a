"""Fetching a window's accessible objects, in a few rounds of many calls each."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi import sheets
from ligui.tools.desktop.x11.atspi.bus import Bus, attribute, exists, method
from ligui.tools.desktop.x11.atspi.vocabulary import (
    CHECK_BOX,
    COMBO_BOX,
    LABELLED_BY,
    PASSWORD_TEXT,
    RANGE_ROLES,
    ROLES,
    TEXT_ROLES,
    State,
)
from ligui.tools.desktop.x11.atspi.wire import Address, Call

MOST_NODES = 20_000
_MOST_ROWS = 500
_ALL, _IN_ORDER, _ON_SCREEN, _IN_WINDOW, _LINE = 1, 1, 0, 1, 3
_LABELLED_ROLES = TEXT_ROLES | RANGE_ROLES | {"combobox", "listbox", "switch"}
_SLICE = 400
_LONGEST_TEXT = 10_000_000
_NOWHERE = -(2**30)
_CLASS_NAME = re.compile("(Gtk|Adw)[A-Z][a-zA-Z]+")


@dataclass(slots=True)
class Node:
    address: Address
    parent: Address
    number: int
    name: str
    bits: int
    box: Box | None
    value: str | None = None
    hint: str = ""
    """What to call it if neither it nor a label gives a name."""
    own_name: str = ""
    """What it called itself before a label named it."""

    @property
    def role(self) -> str:
        return ROLES.get(self.number, "group")

    @property
    def takes_text(self) -> bool:
        return self.has(State.EDITABLE) and self.has(State.FOCUSABLE)

    @property
    def is_in_sheet(self) -> bool:
        return self.role == "cell" and self.has(State.MULTILINE) and bool(sheets.CELL_NAME.fullmatch(self.name))

    @property
    def key(self) -> str:
        """A sheet makes a new object each time that a cell is asked for."""
        return f"{self.name} of {self.parent.key}" if self.is_in_sheet else self.address.key

    def has(self, state: State) -> bool:
        return bool(self.bits >> state & 1)


async def below(bus: Bus, top: Address, *states: State) -> list[Address]:
    """The descendants that have all these states, parents before their children."""
    wanted = sum(1 << state for state in states)
    if await sheets.may_hold_one(bus, top):
        return await _walk(bus, top, wanted)
    rule = [[wanted, 0], _ALL, {}, _ALL, [0, 0, 0, 0], _ALL, [], _ALL, False]
    found = await bus.one(
        method(top, "Collection.GetMatches", "(aiia{ss}iaiiasib)uib", rule, _IN_ORDER, MOST_NODES, True)
    )
    return await _walk(bus, top, wanted) if found is None else [Address(*each) for each in found]


async def _walk(bus: Bus, top: Address, wanted: int) -> list[Address]:
    """For toolkits that cannot search their own tree, such as Qt: one level at a time."""
    children: dict[Address, list[Address]] = {}
    bits: dict[Address, int] = {}
    level = [top]
    while level and len(bits) < MOST_NODES:
        for parent, found in zip(level, await _children(bus, level, bits), strict=True):
            children[parent] = [child for child in found if child not in bits and child != top]
        level = list(dict.fromkeys(child for parent in level for child in children[parent]))
        states = await bus.many(method(child, "Accessible.GetState") for child in level)
        bits.update(zip(level, map(_bits, level, states), strict=True))
        if wanted:
            level = [child for child in level if bits[child] >> State.SHOWING & 1]
    ordered, waiting = [], children[top][::-1]
    while waiting:
        ordered.append(address := waiting.pop())
        waiting += children.pop(address, [])[::-1]
    return [address for address in ordered if bits[address] & wanted == wanted]


async def _children(bus: Bus, parents: Sequence[Address], bits: dict[Address, int]) -> list[list[Address]]:
    """One that makes its children on demand gives only those in and around the view, and a sheet gives none."""
    lazy = [parent for parent in parents if bits.get(parent, 0) >> State.MANAGES_DESCENDANTS & 1]
    plain = [parent for parent in parents if parent not in lazy]
    found = dict(zip(plain, await bus.many(method(each, "Accessible.GetChildren") for each in plain), strict=True))
    for parent in lazy:
        count = await bus.one(attribute(parent, "Accessible.ChildCount")) or 0
        if not sheets.is_sheet(count):
            some = range(count) if count <= _MOST_ROWS else await sheets.around_view(bus, parent, count, _MOST_ROWS)
            found[parent] = await bus.many(method(parent, "Accessible.GetChildAtIndex", "i", n) for n in some)
    return [[Address(*child) for child in found.get(parent) or [] if exists(child)] for parent in parents]


async def placed(bus: Bus, addresses: list[Address]) -> list[Address]:
    """GTK says that every row of a long list is showing, and puts those that are scrolled away nowhere."""
    if len(addresses) <= _MOST_ROWS:
        return addresses
    boxes = await bus.many(map(_extents, addresses))
    return [address for address, box in zip(addresses, boxes, strict=True) if not box or box[0] > _NOWHERE]


async def outlines(bus: Bus, addresses: Sequence[Address]) -> list[Node]:
    """Without values and labels. Objects that have gone meanwhile are left out."""
    nodes = []
    # In slices, so that the loop stays free for a stop.
    for start in range(0, len(addresses), _SLICE):
        some = addresses[start : start + _SLICE]
        answers = iter(await bus.many(call for address in some for call in _basics(address)))
        for address, role, name, parent, states, box in zip(some, *[answers] * 5, strict=True):
            if role is not None and parent:
                box = Box.of_size(*box) if box and box[2] > 0 and box[3] > 0 and box[0] > _NOWHERE else None
                name = "" if not name or (is_gtk4(address) and _CLASS_NAME.fullmatch(name)) else name
                nodes.append(Node(address, Address(*parent), role, name, _bits(address, states), box))
    return nodes


async def described(bus: Bus, addresses: Sequence[Address]) -> list[Node]:
    nodes = await outlines(bus, addresses)
    for add in (_add_texts, _add_cells, _add_numbers, _add_labels, _add_hints, _add_choices):
        await add(bus, nodes)
    return nodes


async def _ask(bus: Bus, nodes: Iterable[Node], question: Callable[[Address], Call]) -> list[tuple[Node, Any]]:
    """The nodes that gave an answer, each with it."""
    nodes = list(nodes)
    answers = await bus.many(question(node.address) for node in nodes)
    return [(node, answer) for node, answer in zip(nodes, answers, strict=True) if answer is not None]


async def _add_texts(bus: Bus, nodes: Sequence[Node]) -> None:
    fields = (node for node in nodes if node.number != PASSWORD_TEXT and (node.role in TEXT_ROLES or node.takes_text))
    # GTK 4 does not take -1 for the end.
    counted = await _ask(bus, fields, lambda to: attribute(to, "Text.CharacterCount"))
    lengths = {node.address: min(length, _LONGEST_TEXT) for node, length in counted}
    for node, text in await _ask(
        bus, (n for n, _ in counted), lambda to: method(to, "Text.GetText", "ii", 0, lengths[to])
    ):
        node.value = text
    await _hide_passwords(bus, [node for node, _ in counted if node.value and is_gtk4(node.address)])


async def _add_cells(bus: Bus, nodes: Sequence[Node]) -> None:
    """A sheet's cell is named for its place, and what it shows is its text. GTK's tick is a blank cell."""
    cells = (node for node in nodes if node.is_in_sheet)
    for node, text in await _ask(bus, cells, lambda to: method(to, "Text.GetText", "ii", 0, -1)):
        node.value = text
    blank = (node for node in nodes if node.role == "cell" and not node.name and node.box)
    for node, action in await _ask(bus, blank, lambda to: method(to, "Action.GetName", "i", 0)):
        node.number = CHECK_BOX if action == "toggle" else node.number


async def _hide_passwords(bus: Bus, nodes: Sequence[Node]) -> None:
    """GTK 4 gives away the text of an entry that shows dots. Only its first line as drawn tells that it does."""
    for node, drawn in await _ask(bus, nodes, lambda to: method(to, "Text.GetStringAtOffset", "iu", 0, _LINE)):
        if not node.has(State.MULTILINE) and not (node.value or "").startswith(drawn):
            node.number, node.value = PASSWORD_TEXT, None


async def _add_numbers(bus: Bus, nodes: Sequence[Node]) -> None:
    ranges = (node for node in nodes if node.role in RANGE_ROLES)
    for node, number in await _ask(bus, ranges, lambda to: attribute(to, "Value.CurrentValue")):
        node.value = f"{number:.10g}"


async def _add_labels(bus: Bus, nodes: Sequence[Node]) -> None:
    # GTK and Qt name a combo box after its chosen option.
    fields = (node for node in nodes if node.role in _LABELLED_ROLES and (not node.name or node.number == COMBO_BOX))
    related = await _ask(bus, fields, lambda to: method(to, "Accessible.GetRelationSet"))
    labels = {node.address: to[0] for node, found in related for kind, to in found if kind == LABELLED_BY and to}
    labelled = (node for node, _ in related if node.address in labels)
    for node, name in await _ask(bus, labelled, lambda to: attribute(Address(*labels[to]), "Accessible.Name")):
        node.own_name, node.name = node.name, name or node.name


async def _add_hints(bus: Bus, nodes: Sequence[Node]) -> None:
    nameless = [node for node in nodes if not node.name and (node.role in _LABELLED_ROLES or node.role == "button")]
    for node, description in await _ask(bus, nameless, lambda to: attribute(to, "Accessible.Description")):
        node.hint = description
    fields = (node for node in nameless if node.role == "textbox")
    for node, attributes in await _ask(bus, fields, lambda to: method(to, "Accessible.GetAttributes")):
        node.hint = attributes.get("placeholder-text") or node.hint


async def _add_choices(bus: Bus, nodes: Sequence[Node]) -> None:
    """A closed list does not show, so its chosen option is asked for: from the box, or from the list inside it."""
    boxes = [node for node in nodes if node.number == COMBO_BOX and node.value is None]
    lists = await bus.many(method(box.address, "Accessible.GetChildAtIndex", "i", 0) for box in boxes)
    holders = [(box, box.address) for box in boxes]
    holders += [(box, Address(*inner)) for box, inner in zip(boxes, lists, strict=True) if exists(inner)]
    options = await bus.many(method(holder, "Selection.GetSelectedChild", "i", 0) for _, holder in holders)
    chosen = [(box, Address(*option)) for (box, _), option in zip(holders, options, strict=True) if exists(option)]
    names = await bus.many(attribute(option, "Accessible.Name") for _, option in chosen)
    for (box, _), name in zip(chosen, names, strict=True):
        box.value = box.value or name


def _basics(address: Address) -> tuple[Call, ...]:
    return (
        method(address, "Accessible.GetRole"),
        attribute(address, "Accessible.Name"),
        attribute(address, "Accessible.Parent"),
        method(address, "Accessible.GetState"),
        _extents(address),
    )


def _extents(address: Address) -> Call:
    """Asked for a place on the screen, later GTK 4 puts everything in the corner."""
    return method(address, "Component.GetExtents", "u", _IN_WINDOW if is_gtk4(address) else _ON_SCREEN)


def _bits(address: Address, states: Sequence[int] | None) -> int:
    bits = states[0] | states[1] << 32 if states else 0
    # Early GTK 4 says only that a widget is visible, never that it is showing.
    return bits | (bits >> State.VISIBLE & 1) << State.SHOWING if is_gtk4(address) else bits


def is_gtk4(address: Address) -> bool:
    return not address.path.startswith("/org/a11y/")
