"""`Desktop(observer="windows-mcp")`: one window's elements as Windows-MCP sees them."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ligui.core.elements import Element
from ligui.core.errors import ToolError
from ligui.mcp_client.connection import Connection
from ligui.surface.outline import subtree
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.windows_mcp.server import LOOKING_TOOLS, PATIENCE, look, settings_for
from ligui.tools.desktop.windows_mcp.state import parse_state

_DEADLINE = PATIENCE + 15.0
_TRUNCATED = "Windows-MCP stopped at its limit of elements. WINDOWS_MCP_MAX_TREE_ELEMENTS raises it."
_UNSEEN = "Windows-MCP did not list this window, so ligui read it itself."


class Observer:
    def __init__(self, command: Sequence[str] | None = None) -> None:
        self._connection = Connection("windows-mcp", settings_for(LOOKING_TOOLS, command))

    async def read(self, window: Window, own: Snapshot) -> Snapshot:
        """`own` is ligui's reading. Its texts expose forged lines, and its elements lend boxes and identities."""
        await self._connection.list_tools()  # Starts it, which the deadline does not cover.
        try:
            async with asyncio.timeout(_DEADLINE):
                reply = await look(self._connection, "Snapshot", {"use_annotation": False})
        except TimeoutError:
            await self._connection.close()  # It takes one call at a time, so the stalled one would block all others.
            raise ToolError(f"Windows-MCP gave no snapshot within {_DEADLINE:g} s.") from None
        state = parse_state(reply, [text for e in own.elements for text in (e.name, e.value or "")])
        roots = [i for i, element in enumerate(state.elements) if (element.depth, element.name) == (0, window.title)]
        if len(roots) != 1:
            return replace(own, notes=[*own.notes, _UNSEEN])
        root, *inside = subtree(state.elements, roots[0])
        seen: Counter[str] = Counter()
        elements = [_identified(element, own.elements, seen) for element in inside]
        root = replace(root, box=window.box, key=own.elements[0].key)
        return Snapshot(own.place, [root, *elements], [_TRUNCATED] * state.truncated)

    async def close(self) -> None:
        await self._connection.close()


def _identified(element: Element, own: Sequence[Element], seen: Counter[str]) -> Element:
    centre = element.box and element.box.center
    twins = [
        other for other in own[1:] if other.name == element.name and centre and other.box and other.box.holds(centre)
    ]
    if len(twins) == 1 and not seen[twins[0].key]:
        seen[twins[0].key] += 1
        return replace(twins[0], depth=element.depth)
    key = f"{element}@{centre}"
    seen[key] += 1
    return replace(element, key=f"{key}#{seen[key]}")
