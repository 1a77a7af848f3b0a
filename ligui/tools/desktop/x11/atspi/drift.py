"""From 4.10, GTK adds up a widget's place without its ancestors' padding, so it lies further on than it says."""

from collections import defaultdict
from collections.abc import Sequence

from ligui.core.geometry import Box
from ligui.tools.desktop.x11.atspi.bus import ROOT, Bus, attribute
from ligui.tools.desktop.x11.atspi.nodes import Node, is_gtk4
from ligui.tools.desktop.x11.atspi.wire import Address

_FIRST_VERSION = [4, 10]
_SMALLEST = 4


async def sure_boxes(bus: Bus, nodes: Sequence[Node], top: Node) -> dict[str, Box | None]:
    """By key, the part of each box that is the widget's whatever the padding is. Empty for other toolkits."""
    if not is_gtk4(top.address):
        return {}
    version = str(await bus.one(attribute(top.address._replace(path=ROOT), "Application.Version")))
    if [int(part) for part in version.split(".") if part.isdigit()] < _FIRST_VERSION:
        return {}
    children: dict[Address, list[Box]] = defaultdict(list)
    for node in nodes:
        children[node.parent] += [node.box] if node.box else []
    doubts, sure = {top.parent: (0, 0)}, {}
    for node in (top, *nodes):
        across, down = doubts.get(node.parent, (0, 0))
        if box := node.box:
            part = box._replace(left=box.left + across, top=box.top + down)
            sure[node.key] = part if min(part.width, part.height) >= _SMALLEST else None
            # Its padding is at most the room that its children seem to leave.
            across += max(0, min((box.right - child.right for child in children[node.address]), default=0))
            down += max(0, min((box.bottom - child.bottom for child in children[node.address]), default=0))
        doubts[node.address] = across, down
    return sure
