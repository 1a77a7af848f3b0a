"""Windows as the window manager lists them, and which of them an input would reach."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import xcffib
from xcffib import res, xproto

from ligui.core.elements import quote
from ligui.core.errors import Delivery, StaleTarget, ToolError
from ligui.core.geometry import Box, Point
from ligui.tools.desktop.backend import Window, WindowChange
from ligui.tools.desktop.x11.server import Server
from ligui.tools.desktop.x11.waiting import until

_FROM_PAGER = 2  # Window managers obey a pager where they would ignore a program.
_ICONIC = 3
_NORTH_WEST_WITH_ALL_FOUR = xproto.Gravity.NorthWest | 0xF00 | _FROM_PAGER << 12
_PROPERTIES = (
    *("_NET_CLIENT_LIST_STACKING", "_NET_SUPPORTING_WM_CHECK", "_NET_CURRENT_DESKTOP"),
    *("_NET_WM_STATE", "_NET_WM_DESKTOP", "_GTK_FRAME_EXTENTS", "_NET_WM_NAME", "WM_NAME", "WM_CLASS"),
    "_NET_WM_WINDOW_TYPE",
)
_EVERY_WORKSPACE = 0xFFFFFFFF
_FOCUS_TIMEOUT = 5.0
_CHANGE_TIMEOUT = 1.0


class Windows:
    """A window's id is its program's own window. Its box is that of the frame around it.

    Every call asks about windows, so the answers are remembered until an event says that one has changed.
    """

    def __init__(self, server: Server) -> None:
        self._server = server
        self._knows_pids = server.has("X-Resource")
        self.overlays: set[int] = set()
        """Our own windows, which take no input."""
        self.made = 0
        """How many windows that could take the focus have been created."""
        server.listen(xproto.CreateNotifyEvent, self._count)
        self._listed: list[int] | None = None
        self._found: dict[int, Window] = {}
        self._owners: dict[int, int | None] = {}
        self._watched = {None, *map(server.atom, _PROPERTIES)}
        for change in ("Property", "Configure", "Reparent", "Map", "Unmap", "Destroy"):
            server.listen(getattr(xproto, f"{change}NotifyEvent"), self._forget)

    def manager_is_ready(self) -> bool:
        """It lists its windows, if only none, once it has taken charge."""
        return bool(self._server.property(self._server.root, "_NET_CLIENT_LIST")[0])

    def ids(self) -> list[int]:
        """Front to back."""
        self._catch_up()
        return self._ids()

    def all(self) -> list[Window]:
        focused = self.focused()
        return [found for window in self._ids() if (found := self._find(window, focused))]

    def find(self, window: int | None) -> Window | None:
        return self._find(window, self.focused()) if window else None

    def present(self, window: Window) -> Window:
        if not (found := self.find(window.id)):
            raise _closed(window)
        return found

    def focused(self) -> int | None:
        focus = self._catch_up()
        if focus == xproto.InputFocus.PointerRoot:
            focus = self._server.core.QueryPointer(self._server.root).reply().child
        return self._owner(focus) if focus else None

    def at(self, point: Point) -> int | None:
        root = self._server.root
        top = self._server.core.TranslateCoordinates(root, root, *point).reply().child
        self._server.pump()
        return self._owner(top) if top else None

    def pid(self, window: int) -> int | None:
        if self._knows_pids:
            asked = res.ClientIdSpec.synthetic(window, res.ClientIdMask.LocalClientPID)  # type: ignore[no-untyped-call]
            for answer in self._server.res.QueryClientIds(1, [asked]).reply().ids:
                return int(answer.value[0])
        return next(iter(self._server.numbers(window, "_NET_WM_PID")), None)

    def frame(self, window: int) -> int:
        return self._lineage(window)[-1]

    def inner_box(self, window: int) -> Box:
        size = self._server.core.GetGeometry(window).reply()
        corner = self._server.core.TranslateCoordinates(window, self._server.root, 0, 0).reply()
        return Box.of_size(corner.dst_x, corner.dst_y, size.width, size.height)

    def popups(self, window: Window) -> list[Box]:
        """The open menus and lists of the window's program."""
        shown = [popup for popup, is_popup in self._on_screen() if is_popup and self.pid(popup) == window.pid]
        return [box for box in map(self._box_if_open, shown) if box]

    def is_uncovered(self, window: Window, part: Box | None = None) -> bool:
        frame = self.frame(window.id)
        for other, _ in self._on_screen():
            if other == frame:
                return True
            if (box := self._box_if_open(other)) and box.overlap(part or window.box):
                break
        return False

    async def activate(self, window: Window) -> None:
        server = self._server
        if self.present(window).active and self.ids()[:1] == [window.id]:
            return
        if server.numbers(server.root, "_NET_SUPPORTING_WM_CHECK"):
            if (workspace := self._other_workspace(window.id)) is not None:
                server.tell(server.root, "_NET_CURRENT_DESKTOP", workspace)
            server.tell(window.id, "_NET_ACTIVE_WINDOW", _FROM_PAGER)
        else:
            server.core.ConfigureWindow(window.id, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
            server.core.SetInputFocus(xproto.InputFocus.PointerRoot, window.id, xproto.Time.CurrentTime)
        if not await until(lambda: self.focused() == window.id, _FOCUS_TIMEOUT):
            holder = self.find(self.focused())
            reason = f"{quote(holder.title)} keeps it" if holder else "the window manager refused"
            raise ToolError(f"{quote(window.title)} did not get the focus: {reason}.", delivery=Delivery.SENT)
        await until(lambda: self.ids()[:1] == [window.id], 0.1)

    async def move(self, window: Window, box: Box) -> None:
        if self.present(window).minimized or self._is(window.id, "MAXIMIZED_VERT"):
            await self.change(window, "restore")
        with still_open(window):
            before, inner = self.present(window).box, self.inner_box(window.id)
            frame = self._server.box(self.frame(window.id))
        corner = box.left - before.left + frame.left, box.top - before.top + frame.top
        size = max(1, box.width - before.width + inner.width), max(1, box.height - before.height + inner.height)
        self._server.tell(window.id, "_NET_MOVERESIZE_WINDOW", _NORTH_WEST_WITH_ALL_FOUR, *corner, *size)
        await until(lambda: box == before or self._has_moved(window, before, inner), _CHANGE_TIMEOUT)

    async def change(self, window: Window, change: WindowChange) -> None:
        server, minimized = self._server, self.present(window).minimized
        if change == "close":
            self.ask_to_close(window)
            await until(lambda: self.focused() != window.id and window.id not in self.ids(), _CHANGE_TIMEOUT)
        elif change == "minimize":
            server.tell(window.id, "WM_CHANGE_STATE", _ICONIC)
            await until(lambda: self._is(window.id, "HIDDEN") and self.focused() != window.id, _CHANGE_TIMEOUT)
        else:
            if minimized:
                await self.activate(window)
            wanted = change == "maximize"
            both_ways = (server.atom(f"_NET_WM_STATE_MAXIMIZED_{way}") for way in ("VERT", "HORZ"))
            with still_open(window):
                before, inner = self.present(window).box, self.inner_box(window.id)
            was = self._is(window.id, "MAXIMIZED_VERT")
            server.tell(window.id, "_NET_WM_STATE", wanted, *both_ways, _FROM_PAGER)
            await until(lambda: was == wanted or self._has_moved(window, before, inner), _CHANGE_TIMEOUT)

    def ask_to_close(self, window: Window) -> None:
        self._server.tell(window.id, "_NET_CLOSE_WINDOW", xproto.Time.CurrentTime, _FROM_PAGER)
        self._server.flush()

    def _has_moved(self, window: Window, before: Box, inner: Box) -> bool:
        """The frame and the window in it are resized one after the other. Between the two, their margin is wrong."""
        with still_open(window):
            now, inner_now = self.present(window).box, self.inner_box(window.id)
        return now != before and _same_size(now, before) == _same_size(inner_now, inner)

    def _catch_up(self) -> int:
        """One round trip, after which all that is remembered is true. Returns the window with the focus."""
        focus: int = self._server.core.GetInputFocus().reply().focus
        self._server.pump()
        return focus

    def _forget(self, event: Any) -> None:
        if getattr(event, "atom", None) in self._watched:
            self._listed = None
            self._found.clear()
            self._owners.clear()

    def _ids(self) -> list[int]:
        server = self._server
        if self._listed is None:
            if server.numbers(server.root, "_NET_SUPPORTING_WM_CHECK"):
                self._listed = server.numbers(server.root, "_NET_CLIENT_LIST_STACKING")[::-1]
            else:
                self._listed = [window for window, is_popup in self._on_screen() if not is_popup]
        return self._listed

    def _find(self, window: int, focused: int | None) -> Window | None:
        if window not in self._found:
            try:
                self._server.core.ChangeWindowAttributes(window, xproto.CW.EventMask, [xproto.EventMask.PropertyChange])
                box = self._without_shadow(window, self._server.box(self.frame(window)))
            except xcffib.Error:
                return None
            app = self._server.text(window, "WM_CLASS").rstrip("\0").rpartition("\0")[2].lower()
            pid, hidden = self.pid(window), self._is(window, "HIDDEN") or self._other_workspace(window) is not None
            kinds = self._server.numbers(window, "_NET_WM_WINDOW_TYPE")
            splash, dialog = (self._server.atom(f"_NET_WM_WINDOW_TYPE_{k}") in kinds for k in ("SPLASH", "DIALOG"))
            title, app = self._title(window), app or _program(pid)
            self._found[window] = Window(window, title, app, box, pid, minimized=hidden, splash=splash, dialog=dialog)
        return replace(self._found[window], active=window == focused)

    def _other_workspace(self, window: int) -> int | None:
        here = [*self._server.numbers(self._server.root, "_NET_CURRENT_DESKTOP"), _EVERY_WORKSPACE]
        return next((number for number in self._server.numbers(window, "_NET_WM_DESKTOP") if number not in here), None)

    def _without_shadow(self, window: int, box: Box) -> Box:
        left, right, top, bottom = (*self._server.numbers(window, "_GTK_FRAME_EXTENTS"), 0, 0, 0, 0)[:4]
        return Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)

    def _count(self, created: xproto.CreateNotifyEvent) -> None:
        self.made += not created.override_redirect

    def _title(self, window: int) -> str:
        return self._server.text(window, "_NET_WM_NAME") or self._server.text(window, "WM_NAME")

    def _is(self, window: int, state: str) -> bool:
        return self._server.atom(f"_NET_WM_STATE_{state}") in self._server.numbers(window, "_NET_WM_STATE")

    def _box_if_open(self, window: int) -> Box | None:
        try:
            return self._server.box(window)
        except xcffib.Error:
            return None

    def _lineage(self, window: int) -> list[int]:
        """The window and its ancestors below the root."""
        lineage = [window]
        while (parent := self._server.core.QueryTree(lineage[-1]).reply().parent) not in (0, self._server.root):
            lineage.append(parent)
        return lineage

    def _owner(self, window: int) -> int | None:
        """The listed window that this one is, lies in, frames, or is a menu of."""
        if window not in self._owners:
            self._owners[window] = self._find_owner(window)
        return self._owners[window]

    def _find_owner(self, window: int) -> int | None:
        listed = self._ids()
        if window in listed:
            return window
        try:
            lineage = self._lineage(window)
            for ancestor in lineage:
                if ancestor in listed:
                    return ancestor
        except xcffib.Error:
            return None
        for candidate in listed:
            with suppress(xcffib.Error):
                if self.frame(candidate) == lineage[-1]:
                    return candidate
        parents = [parent for parent in self._server.numbers(lineage[-1], "WM_TRANSIENT_FOR") if parent in listed]
        pid = self.pid(window)
        return next(iter(parents or [other for other in listed if pid and self.pid(other) == pid]), None)

    def _on_screen(self) -> Iterator[tuple[int, bool]]:
        """The root's visible children from front to back, each with whether it is a popup."""
        core = self._server.core
        children = [child for child in core.QueryTree(self._server.root).reply().children if child not in self.overlays]
        for child, request in [(child, core.GetWindowAttributes(child)) for child in reversed(children)]:
            with suppress(xcffib.Error):
                found = request.reply()
                if found.map_state == xproto.MapState.Viewable and found._class == xproto.WindowClass.InputOutput:
                    yield child, bool(found.override_redirect)


@contextmanager
def still_open(window: Window) -> Iterator[None]:
    try:
        yield
    except xcffib.Error:
        raise _closed(window) from None


def _same_size(one: Box, other: Box) -> bool:
    return (one.width, one.height) == (other.width, other.height)


def _closed(window: Window) -> StaleTarget:
    return StaleTarget(f"The window {quote(window.title)} has closed.")


def _program(pid: int | None) -> str:
    with suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text("utf-8", "replace").strip().lower()
    return ""
