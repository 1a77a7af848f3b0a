"""Finding an X window among the accessible applications, and reading it by a deadline."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ligui.core.elements import Element, quote
from ligui.core.geometry import Box
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.x11.atspi import drift, nodes, sheets
from ligui.tools.desktop.x11.atspi.bus import ROOT, Bus, attribute, method
from ligui.tools.desktop.x11.atspi.elements import Projection, element_of, elements_of
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.proofing import Proofing, Redrawn, Sight
from ligui.tools.desktop.x11.atspi.repairs import misplacement, repaired
from ligui.tools.desktop.x11.atspi.vocabulary import DOCUMENT_WEB, State
from ligui.tools.desktop.x11.atspi.wire import DAEMON, Address, Call, Wire
from ligui.tools.desktop.x11.server import Server

_REGISTRY = Address("org.a11y.atspi.Registry", ROOT)
_LAUNCHER = Address("org.a11y.Bus", "/org/a11y/bus")
_ANSWER_TIMEOUT = 2.0
_READ_TIMEOUT = 15.0
_WAKE_TIMEOUT = 3.0
_COMPARISONS = 2
_CHROMIUM = "Chromium"


class Frame(NamedTuple):
    """A window as X knows it."""

    window: Window
    inner: Box
    popups: list[Box]
    screen: Box
    sight: Sight


class _View(NamedTuple):
    """The same window as its toolkit knows it."""

    top: Node
    popups: list[Node]
    project: Projection


class Accessibility:
    def __init__(self, environment: Mapping[str, str], server: Server) -> None:
        self._environment = environment
        self._server = server
        self._bus: Bus | None = None
        self._opening = asyncio.Lock()
        self._pids: dict[str, int | None] = {}
        self._woken: set[Address] = set()
        self._proofing = Proofing()
        self.wanted = ""
        """The name of a sheet's cell that is listed even if it is empty. It lasts, for the check after an approval."""

    async def bus(self) -> Bus | None:
        async with self._opening:
            if not (self._bus and self._bus.connected):
                self._bus, self._pids = None, {}
                with suppress(OSError):
                    async with asyncio.timeout(_READ_TIMEOUT):
                        if address := await self._address():
                            self._bus = Bus(await Wire.open(address))
            return self._bus

    async def status(self) -> str:
        return "AT-SPI" if await self.bus() else "none, as this session has no accessibility bus (at-spi2-core)"

    async def read(self, frame: Frame, everything: bool) -> tuple[list[Element], list[str]]:
        """The elements, and notes on what could not be read."""
        if not (bus := await self.bus()):
            return [], ["No elements can be read: this session has no accessibility bus. Install at-spi2-core."]
        app = quote(frame.window.app or frame.window.title)
        try:
            async with asyncio.timeout(_READ_TIMEOUT):
                if not (view := await self._view(bus, frame)):
                    return [], [f"{app} offers no elements for this window. Use a screenshot."]
                found, notes = await self._proofed(bus, view, frame.sight, everything)
                sure = await drift.sure_boxes(bus, found, view.top)
        except TimeoutError:
            return [], [f"{app} does not answer, so its elements could not be read. It may be busy or hung."]
        elements = elements_of(found, view.project)
        for element in elements if sure else ():
            element.box = view.project(sure.get(element.key))
        return elements, notes

    async def focused(self, frame: Frame) -> Element | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_READ_TIMEOUT):
                if (bus := await self.bus()) and (view := await self._view(bus, frame)):
                    holders = await nodes.below(bus, view.top.address, State.FOCUSED)
                    if found := await nodes.described(bus, holders):
                        # Qt says so of every current tab and cell too.
                        node = max(reversed(found), key=lambda node: (node.takes_text, node.role != "tab"))
                        return element_of(node, view.project)
        return None

    def close(self) -> None:
        if self._bus:
            self._bus.close()

    async def _address(self) -> str | None:
        """In the order in which toolkits look for it."""
        if address := self._environment.get("AT_SPI_BUS_ADDRESS") or self._server.text(self._server.root, "AT_SPI_BUS"):
            return address
        if not (session_address := self._environment.get("DBUS_SESSION_BUS_ADDRESS")):
            return None
        session = await Wire.open(session_address)
        try:
            return str(await session.one(Call(_LAUNCHER, _LAUNCHER.owner, "GetAddress")) or "")
        finally:
            session.close()

    async def _apps(self, bus: Bus, window: Window) -> list[Address]:
        """By process id, which the bus itself knows, so that no other app is ever waited for."""
        apps = [Address(*app) for app in await bus.one(method(_REGISTRY, "Accessible.GetChildren")) or []]
        new = [app.owner for app in apps if app.owner not in self._pids]
        pids = await bus.many(Call(DAEMON, DAEMON.owner, "GetConnectionUnixProcessID", "s", [name]) for name in new)
        self._pids.update(zip(new, pids, strict=True))
        return [app for app in apps if self._pids[app.owner] == window.pid]

    async def _view(self, bus: Bus, frame: Frame) -> _View | None:
        apps = await self._apps(bus, frame.window)
        async with asyncio.timeout(_ANSWER_TIMEOUT):
            for app in apps:
                await bus.go_direct(app)
            lists = await bus.many(method(app, "Accessible.GetChildren") for app in apps)
        tops = await nodes.outlines(bus, [Address(*top) for found in lists for top in found or []])
        if not tops:
            return None
        top = max(tops, key=lambda top: _likeness(top, frame))
        if not any(_likeness(top, frame)[:2]) and len(tops) > 1:
            return None
        await self._wake(bus, apps, top.address)
        project = _projection(top, frame)
        others = [other for other in tops if other is not top and other.has(State.SHOWING)]
        popups = [other for other in others if any(_same_place(project(other.box), box) for box in frame.popups)]
        return _View(top, popups, project)

    async def _proofed(
        self, bus: Bus, view: _View, sight: Sight, everything: bool, tries: int = _COMPARISONS
    ) -> tuple[list[Node], list[str]]:
        read_at = time.monotonic() if tries else None
        found = await self._nodes(bus, view, everything)
        found += await _sheet_cells(bus, found, view.project, sight, self.wanted, empty_too=everything)
        cut = [f"Only the first {nodes.MOST_NODES} elements were read."] if len(found) >= nodes.MOST_NODES else []
        try:
            found, notes = await self._proofing.proofed(bus, repaired(found, view.top), view.project, sight, read_at)
        except Redrawn:
            return await self._proofed(bus, view, sight, everything, tries - 1)
        return found, cut + notes

    async def _nodes(self, bus: Bus, view: _View, everything: bool) -> list[Node]:
        addresses = await nodes.below(bus, view.top.address, *([] if everything else [State.SHOWING]))
        for popup in view.popups:
            addresses += await nodes.below(bus, popup.address, State.SHOWING)
        addresses = addresses if everything else await nodes.placed(bus, addresses)
        return await nodes.described(bus, list(dict.fromkeys(addresses)))

    async def _wake(self, bus: Bus, apps: list[Address], top: Address) -> None:
        """Chromium builds its tree only once something asks what a screen reader would."""
        if top in self._woken:
            return
        questions = ("Accessible.GetAttributes", "Accessible.GetRelationSet")
        await bus.many(method(each, question) for each in (*apps, top) for question in questions)
        if await bus.toolkit(top) == _CHROMIUM:
            deadline = time.monotonic() + _WAKE_TIMEOUT
            while time.monotonic() < deadline and not await _has_page(bus, top):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        self._woken.add(top)


async def _sheet_cells(
    bus: Bus, found: list[Node], project: Projection, sight: Sight, wanted: str, *, empty_too: bool
) -> list[Node]:
    cells = []
    for sheet in (node for node in found if node.has(State.MANAGES_DESCENDANTS)):
        count = await bus.one(attribute(sheet.address, "Accessible.ChildCount"))
        if (part := sheet.box) and sheets.is_sheet(count or 0):
            _, dx, dy = misplacement(found)
            shown = project(Box.of_size(part.left + dx, part.top + dy, part.width, part.height))
            if shown and not empty_too and (picture := await sight.see(shown)):
                part = sheets.used_part(part, picture)
            cells += await sheets.cells(bus, sheet.address, part, wanted, empty_too=empty_too)
    return await nodes.described(bus, cells)


async def _has_page(bus: Bus, top: Address) -> bool:
    shown = await nodes.below(bus, top, State.SHOWING)
    roles = await bus.many(method(address, "Accessible.GetRole") for address in shown)
    return DOCUMENT_WEB in roles[:-1]


def _likeness(top: Node, frame: Frame) -> tuple[bool, bool, bool]:
    window = frame.window
    titled = bool(top.name and window.title) and (top.name.startswith(window.title) or top.name in window.title)
    placed = _same_place(_projection(top, frame)(top.box), window.box) or _same_place(top.box, frame.inner)
    return placed and titled, placed or titled, top.has(State.ACTIVE) == window.active


def _projection(top: Node, frame: Frame) -> Projection:
    if not top.box:
        return Projection(frame.screen)
    ratio = frame.inner.width / top.box.width
    same_both_ways = abs(frame.inner.height / top.box.height - ratio) < 0.15 * ratio
    scale = round(ratio * 4) / 4 if ratio > 1.2 and same_both_ways else 1
    from_own_corner = top.box[:2] == (0, 0) and top.box.height * scale <= frame.inner.height + scale
    if not (from_own_corner or nodes.is_gtk4(top.address)):
        return Projection(frame.screen, scale)
    # Whatever is left over is the shadow that the window draws around itself.
    margin = max(0, round(frame.inner.width - top.box.width * scale) // 2)
    left, above = (round(edge * scale) for edge in top.box[:2])
    return Projection(frame.screen, scale, frame.inner.left + margin - left, frame.inner.top + margin - above)


def _same_place(one: Box | None, other: Box) -> bool:
    shared = one and one.overlap(other)
    if not one or not shared:
        return False
    return shared.width * shared.height > 0.8 * max(one.width * one.height, other.width * other.height)
