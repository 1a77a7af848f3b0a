"""Pictures of the screen and of single windows."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import xcffib
from PIL import Image
from xcffib import composite

from ligui.core.errors import BadArguments, ToolError
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.surface import imaging
from ligui.surface.space import fit
from ligui.tools.desktop.backend import Monitor
from ligui.tools.desktop.x11.damage import QUIET, Damage
from ligui.tools.desktop.x11.pixels import Pixels
from ligui.tools.desktop.x11.server import Server

_KEPT = 4
_LOOK_AGAIN = 1.0
_REPAINT_TRIES = 10


class Camera:
    def __init__(self, server: Server, damage: Damage) -> None:
        self._server = server
        self._damage = damage
        self._pixels = Pixels(server)
        self._turn = asyncio.Lock()
        self._kept: dict[tuple[Box, tuple[int, int]], tuple[int, Screenshot]] = {}

    @property
    def method(self) -> str:
        return "shared memory" if self._pixels.shared else "the X connection"

    def bounds(self) -> Box:
        return self._server.box(self._server.root)

    def monitors(self) -> list[Monitor]:
        server = self._server
        found = list(server.randr.GetMonitors(server.root, True).reply().monitors)
        primary = max(found, key=lambda each: each.primary, default=None)
        return [
            Monitor(
                server.core.GetAtomName(each.name).reply().name.to_string(),
                Box.of_size(each.x, each.y, each.width, each.height),
                each is primary,
            )
            for each in found
        ] or [Monitor("screen", self.bounds(), primary=True)]

    async def capture(self, region: Box, size: tuple[int, int]) -> Screenshot:
        async with self._turn:
            version = self._damage.collect()
            kept_version, shot = self._kept.pop((region, size), (None, None))
            if shot is None or kept_version != version or self._is_composited():
                if region.overlap(bounds := self.bounds()) != region:
                    raise BadArguments(f"The region {list(region)} is not within the screen, {list(bounds)}.")
                pixels = self._pixels.grab(self._server.root, region)
                shot = await asyncio.to_thread(imaging.encode_bgrx, pixels, region, size)
            self._kept[region, size] = version, shot
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
            return shot

    async def greys(self, region: Box) -> Image.Image:
        async with self._turn:
            pixels = self._pixels.grab(self._server.root, region)
            return Image.frombytes("RGB", (region.width, region.height), pixels, "raw", "BGRX").convert("L")

    async def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        shown = None
        while True:
            self._damage.collect()
            drawn, bounds = self._damage.next_drawing(), self.bounds()
            if (shot := await self.capture(bounds, fit(bounds, edge))) != shown:
                yield (shown := shot)
            while not drawn.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(drawn.wait(), _LOOK_AGAIN)
                self._server.invalid()

    async def capture_covered(
        self, frame: int, box: Box, size: tuple[int, int], caught_up: Callable[[], Awaitable[object]]
    ) -> Screenshot:
        """The server draws the window off the screen for a moment, and its program fills in what was hidden."""
        server, pixmap = self._server, self._server.generate_id()
        if not server.has("Composite"):
            raise ToolError("This X server cannot show a covered window. Focus the window first.")
        server.composite.QueryVersion(0, 4).reply()
        server.composite.RedirectWindow(frame, composite.Redirect.Automatic)
        try:
            left, top, *_ = server.box(frame)
            server.composite.NameWindowPixmapChecked(frame, pixmap).check()
            await caught_up()
            async with self._turn:
                pixels = await self._once_still(
                    pixmap, Box.of_size(box.left - left, box.top - top, box.width, box.height)
                )
                return await asyncio.to_thread(imaging.encode_bgrx, pixels, box, size)
        except xcffib.Error:
            raise ToolError("The window is not on the screen, so it has no picture. Focus it first.") from None
        finally:
            server.core.FreePixmap(pixmap)
            server.composite.UnredirectWindow(frame, composite.Redirect.Automatic)

    def close(self) -> None:
        self._pixels.close()

    async def _once_still(self, pixmap: int, box: Box) -> memoryview:
        before = None
        for _ in range(_REPAINT_TRIES):
            await asyncio.sleep(QUIET)
            pixels = self._pixels.grab(pixmap, box)
            if before == (before := zlib.crc32(pixels)):
                break
        return pixels

    def _is_composited(self) -> bool:
        """A compositor may put frames on the screen by ways that report no damage."""
        manager = self._server.atom(f"_NET_WM_CM_S{self._server.pref_screen}")
        return bool(self._server.core.GetSelectionOwner(manager).reply().owner)
