"""Fetching a window's accessible objects, in a few rounds of many calls each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.bus import Bus, attribute, method
from ligui.tools.desktop.x11.atspi.vocabulary import (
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
_ALL, _IN_ORDER, _ON_SCREEN = 1, 1, 0
_LABELLED_ROLES = TEXT_ROLES | RANGE_ROLES | {"combobox", "listbox", "switch"}
_SLICE = 400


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

    @property
    def role(self) -> str:
        return ROLES.get(self.number, "group")

    def has(self, state: State) -> bool:
        return bool(self.bits >> state & 1)


async def below(bus: Bus, top: Address, *states: State) -> list[Address]:
    """The descendants that have all these states, parents before their children."""
    wanted = sum(1 << state for state in states)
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
        bits.update(zip(level, map(_bits, states), strict=True))
        if wanted:
            level = [child for child in level if bits[child] >> State.SHOWING & 1]
    ordered, waiting = [], children[top][::-1]
    while waiting:
        ordered.append(address := waiting.pop())
        waiting += children.pop(address, [])[::-1]
    return [address for address in ordered if bits[address] & wanted == wanted]


async def _children(bus: Bus, parents: Sequence[Address], bits: dict[Address, int]) -> list[list[Address]]:
    """A spreadsheet has millions, so one that makes its children on demand gives only its first ones."""
    lazy = [parent for parent in parents if bits.get(parent, 0) >> State.MANAGES_DESCENDANTS & 1]
    plain = [parent for parent in parents if parent not in lazy]
    found = dict(zip(plain, await bus.many(method(each, "Accessible.GetChildren") for each in plain), strict=True))
    for parent in lazy:
        count = min(_MOST_ROWS, await bus.one(attribute(parent, "Accessible.ChildCount")) or 0)
        found[parent] = await bus.many(method(parent, "Accessible.GetChildAtIndex", "i", n) for n in range(count))
    return [[Address(*child) for child in found[parent] or [] if _exists(child)] for parent in parents]


async def outlines(bus: Bus, addresses: Sequence[Address]) -> list[Node]:
    """Without values and labels. Objects that have gone meanwhile are left out."""
    nodes = []
    # In slices, so that the loop stays free for a stop.
    for start in range(0, len(addresses), _SLICE):
        some = addresses[start : start + _SLICE]
        answers = iter(await bus.many(call for address in some for call in _basics(address)))
        for address, role, name, parent, states, box in zip(some, *[answers] * 5, strict=True):
            if role is not None and parent:
                box = Box.of_size(*box) if box and box[2] > 0 and box[3] > 0 and box[0] > -(2**30) else None
                nodes.append(Node(address, Address(*parent), role, name or "", _bits(states), box))
    return nodes


async def described(bus: Bus, addresses: Sequence[Address]) -> list[Node]:
    nodes = await outlines(bus, addresses)
    wanted = [(node, *detail) for node in nodes for detail in _details(node)]
    labels: list[tuple[Node, Address]] = []
    for (node, _, field), answer in zip(wanted, await bus.many(call for _, call, _ in wanted), strict=True):
        if field == "relations":
            labels += [(node, Address(*to[0])) for kind, to in answer or [] if kind == LABELLED_BY and to]
        elif answer is not None:
            _SETTERS[field](node, answer)
    names = await bus.many(attribute(label, "Accessible.Name") for _, label in labels)
    for (node, _), name in zip(labels, names, strict=True):
        node.name = name or node.name
    await _add_choices(bus, [node for node in nodes if node.number == COMBO_BOX and node.value is None])
    return nodes


async def _add_choices(bus: Bus, boxes: Sequence[Node]) -> None:
    """A closed list does not show, so its chosen option is asked for: from the box, or from the list inside it."""
    lists = await bus.many(method(box.address, "Accessible.GetChildAtIndex", "i", 0) for box in boxes)
    holders = [(box, box.address) for box in boxes]
    holders += [(box, Address(*inner)) for box, inner in zip(boxes, lists, strict=True) if _exists(inner)]
    options = await bus.many(method(holder, "Selection.GetSelectedChild", "i", 0) for _, holder in holders)
    chosen = [(box, Address(*option)) for (box, _), option in zip(holders, options, strict=True) if _exists(option)]
    names = await bus.many(attribute(option, "Accessible.Name") for _, option in chosen)
    for (box, _), name in zip(chosen, names, strict=True):
        box.value = box.value or name


def _exists(reference: Sequence[str] | None) -> bool:
    return bool(reference and reference[0] and not reference[1].endswith("/null"))


def _basics(address: Address) -> tuple[Call, ...]:
    return (
        method(address, "Accessible.GetRole"),
        attribute(address, "Accessible.Name"),
        attribute(address, "Accessible.Parent"),
        method(address, "Accessible.GetState"),
        method(address, "Component.GetExtents", "u", _ON_SCREEN),
    )


def _details(node: Node) -> list[tuple[Call, str]]:
    address, role, details = node.address, node.role, []
    editable = node.has(State.EDITABLE) and node.has(State.FOCUSABLE)
    if (role in TEXT_ROLES or editable) and node.number != PASSWORD_TEXT:
        details.append((method(address, "Text.GetText", "ii", 0, -1), "text"))
    if role in RANGE_ROLES:
        details.append((attribute(address, "Value.CurrentValue"), "number"))
    if role in _LABELLED_ROLES and (not node.name or node.number == COMBO_BOX):
        details.append((method(address, "Accessible.GetRelationSet"), "relations"))
    if not node.name and (role in _LABELLED_ROLES or role == "button"):
        details.append((attribute(address, "Accessible.Description"), "description"))
    if not node.name and role == "textbox":
        details.append((method(address, "Accessible.GetAttributes"), "attributes"))
    return details


_SETTERS: dict[str, Callable[[Node, Any], None]] = {
    "text": lambda node, text: setattr(node, "value", text),
    "number": lambda node, number: setattr(node, "value", f"{number:.10g}"),
    "description": lambda node, text: setattr(node, "hint", text),
    "attributes": lambda node, found: setattr(node, "hint", found.get("placeholder-text") or node.hint),
}


def _bits(states: Sequence[int] | None) -> int:
    return states[0] | states[1] << 32 if states else 0
