"""The browser as a `Surface`. Its screen is the viewport of the tab in front, in CSS pixels."""

import asyncio
import base64
import io
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from PIL import Image
from playwright.async_api import Error, Frame

from ligui.core.elements import Element, Place, quote
from ligui.core.errors import Delivery, StaleTarget, ToolError
from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot
from ligui.surface import imaging
from ligui.surface.protocol import Snapshot
from ligui.surface.space import fit
from ligui.tools.browser.chromium import Chromium
from ligui.tools.browser.guard import Guard
from ligui.tools.browser.reading import Reading
from ligui.tools.browser.tab import LOAD_TIME, REQUEST_TIME, START_TIME, DialogOpen, Tab
from ligui.tools.browser.tabs import Tabs

_Method = TypeVar("_Method", bound=Callable[..., Awaitable[Any]])

_JPEG = {"format": "jpeg", "quality": 80}
_CALM_MILLISECONDS = 1000
_READ_ATTEMPTS = 5


@dataclass
class Checkpoint:
    time: float
    tab: Tab
    url: str
    frame: Frame | None = None
    """The one that took the input."""
    pixels: bytes | None = None
    """The picture before, where the effect may be on a canvas, which no document change betrays."""


def _explaining(method: _Method) -> _Method:
    """For what is also called from outside any tool."""

    @wraps(method)
    async def call(self: "BrowserSurface", *arguments: Any, **options: Any) -> Any:
        async with self.explained():
            return await method(self, *arguments, **options)

    return cast(_Method, call)


class BrowserSurface:
    def __init__(self, chromium: Chromium, guard: Guard, downloads: list[Path]) -> None:
        self.chromium = chromium
        self.guard = guard
        self.private = chromium.keeps_logins
        self._downloads = downloads
        self.tabs = Tabs(chromium.context, chromium.settings.download_folder, downloads)
        self.latest: Checkpoint | None = None

    @property
    def alive(self) -> bool:
        return self.chromium.browser.is_connected()

    @asynccontextmanager
    async def explained(self, delivery: Delivery = Delivery.NOT_SENT) -> AsyncIterator[None]:
        """Playwright's errors, as ours."""
        try:
            async with self.chromium.alive(delivery):
                yield
        except Error as error:
            reason = re.sub(r"^\w+\.\w+: ", "", error.message.partition("\n")[0])
            news, _ = self.tabs.take_news()
            raise ToolError(" ".join([f"{reason.rstrip('.')}.", *news]), delivery=delivery) from error

    async def reset(self) -> None:
        old = self.tabs
        if self.chromium.profile:
            stale = list(old.all)
            await old.open()  # With no tab left, a browser in a window would quit.
            await asyncio.gather(*(tab.page.close() for tab in stale))
            old.take_news()
        else:
            await self.chromium.renew()
            self.tabs = Tabs(self.chromium.context, self.chromium.settings.download_folder, self._downloads)
            old.switched.set()

    @_explaining
    async def bounds(self) -> Box:
        size = (await self.tabs.front()).page.viewport_size
        return Box(0, 0, size["width"], size["height"]) if size else Box(0, 0, *self.chromium.settings.viewport)

    @_explaining
    async def place(self, at: Point | None = None) -> Place:
        tab = await self.tabs.front()
        return tab.place((await self.receiver(tab, at))[0], private=self.private)

    async def receiver(self, tab: Tab, at: Point | None = None) -> tuple[Frame, str | None]:
        """The frame, and the key of the element in it, that would take a key or a click at a point."""
        frame, point = tab.page.main_frame, at
        with suppress(DialogOpen):
            while True:
                found = await tab.ask(frame, "receiver", point)
                if frame.parent_frame is None:
                    tab.title = found["title"]
                inner = [child for child in frame.child_frames if await tab.host_key(child) == found.get("frame")]
                if not inner:
                    return frame, found.get("key")
                frame, point = inner[0], found["point"]
        return frame, None

    @_explaining
    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        whole = await self._viewport_picture(await self.tabs.front())
        if whole.size == size and region == Box(0, 0, *size):
            return whole
        return imaging.encode(imaging.decode(whole).resize(size, Image.Resampling.LANCZOS, region), region)

    async def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        while self.alive:
            with suppress(Error, ToolError):  # The tab closed; another is in front now.
                async for frame in self._screencast(await self.tabs.front(), edge):
                    yield frame
                continue
            await asyncio.sleep(0.1)

    @_explaining
    async def read(self, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        attempts = _READ_ATTEMPTS
        while True:
            tab = await self.tabs.at(within)
            reading = Reading(tab, self.guard.refuses)
            try:
                elements = await reading.elements()
            except DialogOpen:
                elements = [Element("alertdialog", tab.dialog.message, key="dialog")] if tab.dialog else []
                reading.notes.append(tab.dialog_notice)
            except Error:  # The document was replaced under the question.
                if (attempts := attempts - 1) and self.alive:
                    await asyncio.sleep(0.02)
                    continue
                raise
            if tab.chooser:
                reading.notes.append("A file chooser is open. Answer it with browser_file_upload.")
            return Snapshot(tab.place(private=self.private), elements, reading.notes)

    async def forbidden(self) -> Sequence[Box]:
        return ()  # The guard keeps it off the pages that hold approvals.

    async def refocus(self, place: Place) -> None:
        tab = await self.tabs.at(place)
        if place.site not in {tab.place(frame, private=self.private).site for frame in tab.page.frames}:
            raise StaleTarget(f"Not sent: since it was proposed, the tab has left {place}. Look again.")
        await self.tabs.select(tab)

    async def checkpoint(self) -> Checkpoint:
        tab = await self.tabs.front()
        self.tabs.activity.new_action()
        self.latest = Checkpoint(time.time(), tab, tab.page.url)
        return self.latest

    async def expect_drawing(self) -> None:
        if self.latest:
            self.latest.pixels = (await self._viewport_picture(self.latest.tab)).data

    @_explaining
    async def settle(self, since: Checkpoint, *, painted: bool) -> bool:
        changed = False
        while True:
            tab = await self.tabs.front()
            drew, intact = await self._effects(tab, since, painted=painted)
            changed |= drew
            waited = await self._wait_for_work(since, painted=painted)
            # Replies set off more work, but a page that never rests must not hold the action for ever.
            if tab.dialog or (intact and not waited) or time.time() > since.time + REQUEST_TIME or not self.alive:
                break
        for label in self.tabs.activity.give_up(since.time):
            self.tabs.tell(f"Still waiting for {quote(label)}.")
        tab = await self.tabs.front()
        changed |= tab is not since.tab or tab.page.url != since.url or bool(tab.dialog or tab.chooser)
        changed |= self.tabs.activity.has_arrived("download")
        return changed or bool(painted and since.pixels and since.pixels != (await self._viewport_picture(tab)).data)

    async def _effects(self, tab: Tab, since: Checkpoint, *, painted: bool) -> tuple[bool, bool]:
        """Whether the page changed, and whether its document lasted. Events of the input arrive before the answer."""
        frames = {tab.page.main_frame, since.frame if since.frame in tab.page.frames else tab.page.main_frame}
        question = ("effects", int(since.time * 1000), _CALM_MILLISECONDS if painted else 0)
        try:
            reports = await asyncio.gather(*(tab.ask(frame, *question) for frame in frames if frame))
        except (Error, DialogOpen):
            return True, False
        if any(report["download"] for report in reports):
            self.tabs.activity.expect("download", REQUEST_TIME)
        return any(report["changed"] for report in reports), True

    async def _wait_for_work(self, since: Checkpoint, *, painted: bool) -> bool:
        activity, waited = self.tabs.activity, False
        while self.alive and not any(tab.dialog for tab in self.tabs.all):
            remaining = activity.awaited(since.time, painted=painted)
            downloading = self.tabs.activity.has_arrived("download")
            if not remaining or (time.time() > since.time + LOAD_TIME and not downloading):
                break
            await activity.next_event(min(remaining, START_TIME))
            waited = True
        return waited

    async def _viewport_picture(self, tab: Tab) -> Screenshot:
        for last in (False, False, True):
            try:
                reply = await tab.attend(tab.session.send("Page.captureScreenshot", _JPEG | {"optimizeForSpeed": True}))
            except DialogOpen:  # A halted page draws nothing new.
                break
            except Error:  # Between two documents there is nothing to capture.
                if last or not self.alive:
                    raise
                await asyncio.sleep(0.05)
            else:
                tab.last_picture = _picture(reply["data"], await self.bounds())
                break
        bounds = await self.bounds()
        return tab.last_picture or imaging.encode(Image.new("RGB", (bounds.width, bounds.height), "white"), bounds)

    async def _screencast(self, tab: Tab, edge: int) -> AsyncIterator[Screenshot]:
        """Until another tab is in front. Chromium sends more only as frames are acknowledged."""
        switched = asyncio.ensure_future(self.tabs.switched.wait())
        arrived: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        bounds = await self.bounds()
        width, height = fit(bounds, edge)
        session = await tab.page.context.new_cdp_session(tab.page)
        session.on("Page.screencastFrame", lambda frame: arrived.put_nowait(frame))
        coming = asyncio.ensure_future(arrived.get())
        try:
            yield await self.capture(bounds, (width, height))
            await session.send("Page.startScreencast", _JPEG | {"maxWidth": width, "maxHeight": height})
            while switched not in (await asyncio.wait([switched, coming], return_when=asyncio.FIRST_COMPLETED))[0]:
                waiting = [coming.result(), *(arrived.get_nowait() for _ in range(arrived.qsize()))]
                for frame in waiting:
                    await session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
                coming = asyncio.ensure_future(arrived.get())
                yield _picture(waiting[-1]["data"], bounds)
        finally:
            switched.cancel()
            coming.cancel()
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(session.detach(), START_TIME)


def _picture(encoded: str, bounds: Box) -> Screenshot:
    data = base64.b64decode(encoded)
    size = Image.open(io.BytesIO(data)).size
    return Screenshot(data, size, bounds.width / size[0])
