"""The browser's tools, and the life of the browser behind them."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ligui.core import runtime
from ligui.core.caller import Caller
from ligui.core.errors import ToolError
from ligui.core.geometry import Point
from ligui.core.tool import Action, Call, Tool
from ligui.surface.refs import Refs
from ligui.surface.scene import Scene
from ligui.surface.toolset import Gesture, SurfaceToolset
from ligui.tools.browser.catalog import CATALOG, Entry
from ligui.tools.browser.chromium import Chromium, Logins
from ligui.tools.browser.guard import Guard
from ligui.tools.browser.profile import Profile
from ligui.tools.browser.settings import BrowserSettings
from ligui.tools.browser.stage import Stage
from ligui.tools.browser.surface import BrowserSurface

_PIXELS_PER_NOTCH = 100
_profile_holders: dict[Path, "BrowserToolset"] = {}


class BrowserToolset(SurfaceToolset):
    """With no profile it is a throwaway browser, which starts from `logins` and keeps nothing."""

    name = "browser"

    def __init__(
        self,
        settings: BrowserSettings,
        profile: str | None = None,
        logins: Logins | None = None,
        workspace: Path | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.profile = None if profile is None else Profile(profile)
        self.workspace = workspace or Path.cwd()
        self.tools = [
            Tool(f"browser_{entry.name}", entry.description, entry.arguments, partial(self._prepare, entry))
            for entry in CATALOG
        ]
        self.downloads: list[Path] = []
        """Every file that it has downloaded, each added once it is complete."""
        self.shares_profile = True
        """Between runs, it closes when another browser of this process wants its profile."""
        self._logins = logins
        self._guard = Guard()
        self._refs = Refs()  # They outlive a restart, so that an old ref never names a new element.
        self._surface: BrowserSurface | None = None

    async def surface(self) -> BrowserSurface:
        await self.open()
        assert self._surface
        return self._surface

    async def begin(self, caller: Caller) -> None:
        self._guard.running.append(caller)

    async def end(self, caller: Caller) -> None:
        if caller in self._guard.running:
            self._guard.running.remove(caller)

    async def reset(self) -> None:
        """One blank tab. A throwaway browser also forgets all but the logins that it started from."""
        if self._surface and self.scene:
            with suppress(ToolError):
                async with self._surface.explained():
                    return await self._surface.reset()
        return await self.close()

    async def logins(self) -> Logins:
        """Cookies and sites' storage. They let anyone in, so keep them out of files and logs."""
        surface = await self.surface()
        async with surface.explained():
            logins = await surface.chromium.logins()
        surface.tabs.take_news()  # Of the tab that reading them may have needed.
        return logins

    def throwaway(self, logins: Logins | None = None) -> "BrowserToolset":
        """Another browser with the same settings, which shares nothing with this one."""
        return BrowserToolset(self.settings, None, logins or {}, self.workspace)

    async def close(self) -> None:
        async with self._opening:
            self.scene = None
            await self._end_browser()

    def call_for(self, gesture: Gesture) -> Call:
        x, y = gesture.point or Point(0, 0)
        end = gesture.end or Point(x, y)
        calls: dict[str, tuple[str, dict[str, Any]]] = {
            "click": ("mouse_click_xy", {"x": x, "y": y, "button": gesture.button, "clickCount": gesture.count}),
            "drag": ("mouse_drag_xy", {"startX": x, "startY": y, "endX": end.x, "endY": end.y}),
            "scroll": ("scroll", {"x": x, "y": y, "deltaY": -gesture.notches * _PIXELS_PER_NOTCH}),
            "type": ("type", {"text": gesture.text}),
            "key": ("press_key", {"key": gesture.text}),
        }
        name, arguments = calls[gesture.kind]
        return Call(f"browser_{name}", arguments)

    async def _start(self) -> Scene:
        await self._end_browser()
        holder = self.profile and holder_of(self.profile)
        if holder and holder.shares_profile and not holder._guard.running:
            await holder.close()
        chromium = Chromium(self.settings, self.profile, self._logins)
        await chromium.start()
        if self.profile:
            _profile_holders[self.profile.folder] = self
        self._surface = surface = BrowserSurface(chromium, self._guard, self.downloads)
        runtime.close_at_exit(self.close)
        async with surface.explained():
            await self._guard.stand(chromium.session, lambda url, reason: surface.tabs.blocked(url, reason))
        scene = Scene(surface, private=surface.private)
        scene.refs = self._refs
        return scene

    async def _end_browser(self) -> None:
        surface, self._surface = self._surface, None
        runtime.closed(self.close)
        if surface:
            await surface.chromium.close()
            surface.tabs.switched.set()
            if self.profile and holder_of(self.profile) is self:
                del _profile_holders[self.profile.folder]

    def _lost(self, scene: Scene) -> None:
        if self.scene is scene:
            self.scene = None

    async def _prepare(self, entry: Entry, arguments: Any, caller: Caller) -> Action:
        self._guard.latest = caller
        scene, surface = await self.open(), await self.surface()
        stage = Stage(surface, scene, caller, self.workspace, partial(self._lost, scene))
        async with stage.explained():
            return await entry.prepare(stage, arguments)


def holder_of(profile: Profile) -> BrowserToolset | None:
    """The browser of this process that has the profile open."""
    return _profile_holders.get(profile.folder)
