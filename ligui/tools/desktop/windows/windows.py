"""Top-level windows and monitors. Nothing here waits for the app that owns a window."""

import asyncio
import time
from collections.abc import Callable, Iterator
from typing import Any

from ligui.core.elements import Place, quote
from ligui.core.errors import Delivery, StaleTarget, ToolError
from ligui.core.geometry import Box, Point
from ligui.tools.desktop.backend import Monitor, Window, WindowChange
from ligui.tools.desktop.windows.native import box_of, check, ffi, handle, helper, number_of, text_of, user32

STYLE = -16
_EXTENDED_STYLE, _TRANSPARENT = -20, 0x20
_POPUP, _CAPTION = 0x8000_0000, 0x00C0_0000
_ROOT, _NEXT = 2, 2
_SYSTEM_COMMAND, _CLOSE = 0x112, 0xF060
_MAXIMIZE, _SHOW_UNFOCUSED, _MINIMIZE, _RESTORE = 3, 4, 6, 9
_MOVE_ONLY = 0x4 | 0x10 | 0x4000  # Same order, same focus, no wait.
_MOST_WINDOWS, _MOST_MONITORS, _MOST_SIBLINGS = 256, 32, 10_000
_STANDARD_DPI = 96
_PATIENCE, _POLL = 3.0, 0.01
_CONSOLES = {"ConsoleWindowClass", "CASCADIA_HOSTING_WINDOW_CLASS"}
"""A console takes the name of whatever program runs in it."""


def bounds() -> Box:
    return box_of(helper().ligui_bounds())


def monitors() -> list[Monitor]:
    found = ffi.new("ligui_monitor[]", _MOST_MONITORS)
    return [
        Monitor(text_of(monitor.name), box_of(monitor.box), bool(monitor.primary), monitor.dpi / _STANDARD_DPI)
        for monitor in found[0 : helper().ligui_monitors(found, _MOST_MONITORS)]
    ]


def cursor() -> Point:
    point = ffi.new("POINT *")
    if not user32().GetCursorPos(point):
        check(helper().ligui_obstacle(ffi.NULL), "The pointer cannot be found")
    return Point(point.x, point.y)


def listed() -> list[Window]:
    found = ffi.new("ligui_window[]", _MOST_WINDOWS)
    return [_window(described) for described in found[0 : helper().ligui_windows(found, _MOST_WINDOWS)]]


def find(hwnd: Any) -> Window | None:
    described = ffi.new("ligui_window *")
    return _window(described) if helper().ligui_describe(hwnd, described) else None


def present(known: Window | Place) -> Window:
    if window := find(handle(known.id)):
        return window
    raise StaleTarget(f"The window {quote(known.title)} has closed.")


def front() -> Window | None:
    return find(user32().GetForegroundWindow())


def at(point: Point) -> Window | None:
    """A menu or a drop-down list counts as the window that opened it."""
    root, active = user32().GetAncestor(user32().WindowFromPoint(point), _ROOT), user32().GetForegroundWindow()
    return find(active if _is_popup_of(root, active) else root)


def place_of(window: Window | None) -> Place:
    if window is None:
        return Place()
    return Place(str(window.id), window.title, window.app, terminal=class_of(handle(window.id)) in _CONSOLES)


def popups(window: Window) -> list[Any]:
    owner = handle(window.id)
    return [hwnd for hwnd in _above(owner) if _is_popup_of(hwnd, owner)] if window.active else []


def is_covered(window: Window) -> bool:
    hwnd = handle(window.id)
    solid = (other for other in _above(hwnd) if not user32().GetWindowLongW(other, _EXTENDED_STYLE) & _TRANSPARENT)
    covers = (find(other) for other in solid if not _is_popup_of(other, hwnd))
    return any(cover and not cover.minimized and cover.box.overlap(window.box) for cover in covers)


def children(parent: Any) -> Iterator[Any]:
    """Front to back; for NULL, the top-level windows."""
    hwnd = user32().GetTopWindow(parent)
    for _ in range(_MOST_SIBLINGS):  # The order can change under us, and so lead in a circle.
        if not hwnd:
            return
        yield hwnd
        hwnd = user32().GetWindow(hwnd, _NEXT)


def class_of(hwnd: Any) -> str:
    name = ffi.new("wchar_t[256]")
    user32().GetClassNameW(hwnd, name, len(name))
    return text_of(name)


def rectangle_of(hwnd: Any) -> Box:
    """With the invisible border that `Window.box` leaves out."""
    rect = ffi.new("ligui_box *")
    user32().GetWindowRect(hwnd, rect)
    return box_of(rect)


async def move(window: Window, box: Box) -> None:
    hwnd = _reachable(window)
    if user32().IsIconic(hwnd) or user32().IsZoomed(hwnd):
        user32().ShowWindowAsync(hwnd, _SHOW_UNFOCUSED)
        await _comes_true(lambda: not (user32().IsIconic(hwnd) or user32().IsZoomed(hwnd)))
    before = present(window).box
    outer = Box(*(edge + rim - seen for edge, rim, seen in zip(box, rectangle_of(hwnd), before, strict=True)))
    user32().SetWindowPos(hwnd, ffi.NULL, outer.left, outer.top, outer.width, outer.height, _MOVE_ONLY)
    # An app may hold its window to a least size, so any change will do.
    await _comes_true(lambda: box == before or present(window).box != before)


async def change(window: Window, wanted: WindowChange) -> None:
    hwnd, api = _reachable(window), user32()
    if wanted == "close":
        api.PostMessageW(hwnd, _SYSTEM_COMMAND, _CLOSE, 0)
        return
    was_minimized = api.IsIconic(hwnd)
    command, is_done = {
        "minimize": (_MINIMIZE, lambda: api.IsIconic(hwnd)),
        "maximize": (_MAXIMIZE, lambda: api.IsZoomed(hwnd)),
        "restore": (_RESTORE, lambda: not api.IsIconic(hwnd) and (was_minimized or not api.IsZoomed(hwnd))),
    }[wanted]
    api.ShowWindowAsync(hwnd, command)
    if not await _comes_true(is_done):
        raise ToolError(f"{quote(window.title)} did not {wanted} within {_PATIENCE:g} s.", delivery=Delivery.SENT)


def _reachable(window: Window) -> Any:
    hwnd = handle(present(window).id)
    check(helper().ligui_obstacle(hwnd))
    return hwnd


async def _comes_true(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(_POLL)
    return True


def _above(hwnd: Any) -> Iterator[Any]:
    for other in children(ffi.NULL):
        if other == hwnd:
            return
        if user32().IsWindowVisible(other):
            yield other


def _is_popup_of(hwnd: Any, owner: Any) -> bool:
    style, thread_of = user32().GetWindowLongW(hwnd, STYLE), user32().GetWindowThreadProcessId
    is_bare = (style & _POPUP and style & _CAPTION != _CAPTION) or class_of(hwnd) == "ComboLBox"
    return bool(is_bare) and hwnd != owner and thread_of(hwnd, ffi.NULL) == thread_of(owner, ffi.NULL)


def _window(described: Any) -> Window:
    title, app, box = text_of(described.title), text_of(described.app), box_of(described.box)
    active, minimized = bool(described.active), bool(described.minimized)
    return Window(number_of(described.handle), title, app, box, described.pid, active and not minimized, minimized)
