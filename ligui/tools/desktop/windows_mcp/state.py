"""Windows-MCP's answer to Snapshot and Screenshot, which is text meant for a model, as typed values."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from PIL import Image

from ligui.core.elements import Element
from ligui.core.errors import ToolError
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.mcp_client.connection import Reply
from ligui.tools.desktop.windows_mcp.tree import parse_tree

_BOX = r"\((-?\d+),(-?\d+),(-?\d+),(-?\d+)\)"
_WINDOW_ROW = re.compile(r"^\s*(.*?) {2,}\d+ {2,}([A-Z][a-z]+) {2,}(-?\d+) {2,}(-?\d+) {2,}(\d+) *$", re.MULTILINE)
_TREE = re.compile(r"^ *UI Tree:\n", re.MULTILINE)
_TRUNCATED = re.compile(r"\n\n\.\.\. \[truncated: [^\n]*\]\Z")


@dataclass(frozen=True)
class ListedWindow:
    """Windows-MCP gives no position."""

    id: int
    title: str
    status: str
    size: tuple[int, int]
    active: bool


@dataclass(frozen=True)
class DesktopState:
    cursor: Point
    windows: list[ListedWindow]
    elements: list[Element]
    """Each window, followed by what it holds. A box is the one pixel at the element's centre, in screen pixels."""
    truncated: bool
    picture: Screenshot | None
    text: str = field(repr=False)
    """As it came. Screen text in it is not escaped."""


def parse_state(reply: Reply, screen_texts: Sequence[str] = ()) -> DesktopState:
    text = _text_of(reply)
    head, tree, *_ = [*_TREE.split(text, maxsplit=1), ""]
    header, _, tables = head.partition("Active Desktop:")
    if not (cursor := re.search(r"Cursor Position: \((-?\d+), (-?\d+)\)", header)):
        raise ToolError(f"Windows-MCP gave no snapshot: {text.strip()[:300]}")
    focused, _, others = tables.partition("Focused Window:")[2].partition("Opened Windows:")
    whole_tree = _TRUNCATED.sub("", tree)
    return DesktopState(
        Point(int(cursor[1]), int(cursor[2])),
        [*_windows(focused, active=True), *_windows(others, active=False)],
        parse_tree(whole_tree, screen_texts),
        whole_tree != tree,
        _picture(reply.images[0], header) if reply.images else None,
        text,
    )


def _text_of(reply: Reply) -> str:
    """With no picture, the text comes wrapped in a JSON list."""
    with suppress(ValueError, TypeError):
        if reply.text.startswith('["'):
            return "\n".join(json.loads(reply.text))
    return reply.text


def _windows(table: str, *, active: bool) -> list[ListedWindow]:
    return [
        ListedWindow(int(handle), title, status.lower(), (int(width), int(height)), active)
        for title, status, width, height, handle in _WINDOW_ROW.findall(table)
    ]


def _picture(data: bytes, header: str) -> Screenshot:
    """Its own hint for mapping pixels leaves out where the picture starts, which is wrong left of the main monitor."""
    size = Image.open(io.BytesIO(data)).size
    scale = re.search(r"Coordinate Scale: ([\d.]+)", header)
    corner = _corner(header)
    return Screenshot(data, size, float(scale[1]) if scale else 1.0, corner, "image/png", private=True)


def _corner(header: str) -> Point:
    if region := re.search(f"Screenshot Region: {_BOX}", header):
        return Point(int(region[1]), int(region[2]))
    chosen = re.search(r"Selected Displays: ([\d,]+)", header)
    boxes = [
        Box(*map(int, edges))
        for index, *edges in re.findall(rf"(\d+):\S+ {_BOX}", header)
        if not chosen or index in chosen[1].split(",")
    ]
    return Point(min((box.left for box in boxes), default=0), min((box.top for box in boxes), default=0))
