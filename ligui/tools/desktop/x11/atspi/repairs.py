"""What toolkits get wrong about their own trees, put right before anything is read from them."""

from collections.abc import Sequence
from itertools import pairwise

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.vocabulary import COMBO_BOX, ROOT_PANE, State
from ligui.tools.desktop.x11.atspi.wire import Address

_LISTS = {"list", "table", "tree", "treegrid"}


def repaired(nodes: Sequence[Node], top: Node) -> list[Node]:
    """Parents come before their children, in `nodes` and in the result."""
    _align_root_pane(nodes)
    _adopt_embedded(nodes, top)
    _unplace_closed_lists(nodes)
    _select_current_tabs(nodes)
    _clip_items(nodes)
    has_a_bar = any(node.role == "menubar" and node.box for node in nodes)
    # LibreOffice has a second menu bar, which it never draws.
    unseen = {node.address for node in nodes if has_a_bar and node.role == "menubar" and not node.box}
    unseen |= {node.address for node in nodes if _is_parked(node, top)}
    unseen = with_descendants(unseen, nodes)
    return [node for node in nodes if node.address not in unseen]


def misplacement(nodes: Sequence[Node]) -> tuple[set[Address], int, int]:
    """Which are out of place, and the way back.

    Until the pointer has been over it, LibreOffice places all as if its menu bar took no room.
    """
    at = next((index for index, node in enumerate(nodes) if node.number == ROOT_PANE), 0)
    if not (at and (pane := nodes[at].box)):
        return set(), 0, 0
    holders = (box for node in nodes[:at] if (box := node.box) and (box.width, box.height) == (pane.width, pane.height))
    holder = next(holders, pane)
    return with_descendants({nodes[at].address}, nodes), holder.left - pane.left, holder.top - pane.top


def _align_root_pane(nodes: Sequence[Node]) -> None:
    inside, dx, dy = misplacement(nodes)
    for node in nodes:
        if node.address in inside and (box := node.box):
            node.box = Box.of_size(box.left + dx, box.top + dy, box.width, box.height)


def _adopt_embedded(nodes: Sequence[Node], top: Node) -> None:
    """One toolkit's widget inside another's names a parent that is not in the tree. It fills the node before it."""
    known = {top.address, *(node.address for node in nodes)}
    for before, node in pairwise(nodes):
        if node.parent not in known and node.box and node.box == before.box:
            node.parent = before.address


def _unplace_closed_lists(nodes: Sequence[Node]) -> None:
    """Qt says that a closed list's options are showing, in the corner of the screen, and one has the focus."""
    boxes = {node.address for node in nodes if node.number == COMBO_BOX}
    closed = {node.address for node in nodes if node.parent in boxes and node.role == "list" and not node.box}
    for node in nodes:
        if node.parent in closed:
            node.box, node.bits = None, node.bits & ~(1 << State.FOCUSED | 1 << State.SELECTED)


def _select_current_tabs(nodes: Sequence[Node]) -> None:
    """Qt calls the current tab of each bar focused, and none selected."""
    tabs = [node for node in nodes if node.role == "tab"]
    if not any(tab.has(State.SELECTED) for tab in tabs):
        for tab in tabs:
            tab.bits ^= (1 << State.FOCUSED | 1 << State.SELECTED) * tab.has(State.FOCUSED)


def _clip_items(nodes: Sequence[Node]) -> None:
    """The middle of an item that is wider than its list may lie on something else."""
    frames = {node.address: node.box for node in nodes if node.role in _LISTS and node.box}
    for node in nodes:
        if node.box and (frame := frames.get(node.parent)):
            node.box = node.box.overlap(frame) or node.box


def _is_parked(node: Node, top: Node) -> bool:
    """Qt hides a docked panel behind its tab by moving it far out of the window."""
    if node.parent != top.address or node.role != "group" or not (node.box and top.box):
        return False
    return node.box.right <= top.box.left and node.box.bottom <= top.box.top


def with_descendants(addresses: set[Address], nodes: Sequence[Node]) -> set[Address]:
    found = set(addresses)
    for node in nodes if found else ():
        if node.parent in found:
            found.add(node.address)
    return found
