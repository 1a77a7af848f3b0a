"""A worker's own desktop and browser, reset for each row."""

import asyncio
import hashlib
import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from typing import Any

from ligui.api.browser import Browser, browser_toolset
from ligui.api.desktop import Desktop, desktop_toolset
from ligui.core import runtime
from ligui.core.errors import UsageError
from ligui.surface.toolset import SurfaceToolset
from ligui.tools.browser.toolset import BrowserToolset


@dataclass(frozen=True)
class Equipment:
    """What each worker needs. It holds nothing live, unless the user lent a desktop."""

    desktop: str | SurfaceToolset | None = None
    browser: dict[str, Any] | None = None
    """Options of `browser_toolset`."""

    @classmethod
    def chosen(cls, surfaces: set[str], desktop: Any, browser: Browser | None, *, several: bool) -> "Equipment":
        if "desktop" not in surfaces:
            desktop = None
        elif several and desktop not in ("auto", "virtual"):
            raise UsageError('On one screen, rows go one at a time. Use one worker, or desktop="virtual".')
        elif several:
            desktop = "virtual"
        elif isinstance(desktop, Desktop):
            desktop = desktop.toolset
        if "browser" not in surfaces:
            return cls(desktop)
        settings = (browser.toolset if browser else browser_toolset()).settings
        return cls(desktop, {name: getattr(settings, name) for name in ("headless", "path", "downloads")})

    def with_logins(self, browser: Browser | None) -> "Equipment":
        """Each row's browser starts from the logins that the profile has now."""
        if self.browser is None:
            return self
        source = browser.toolset if browser else browser_toolset(headless=True)
        if browser is None and not (source.profile and source.profile.folder.exists()):
            return replace(self, browser=self.browser | {"logins": {}})
        try:
            return replace(self, browser=self.browser | {"logins": runtime.block(source.logins())})
        finally:
            if browser is None:
                runtime.block(source.close())

    @property
    def has_logins(self) -> bool:
        return any((self.browser or {}).get("logins", {}).values())


class Station:
    def __init__(self, equipment: Equipment) -> None:
        self._equipment = equipment
        desktop = equipment.desktop
        self._desktop = desktop_toolset(desktop) if isinstance(desktop, str) else desktop
        self._browser: BrowserToolset | None = None
        self._profile: str | None = None

    @property
    def toolsets(self) -> list[SurfaceToolset]:
        return [toolset for toolset in (self._desktop, self._browser) if toolset]

    async def reset(self, profile: str | None) -> None:
        await asyncio.gather(self._close_desktop(), self._reset_browser(profile))

    async def close(self) -> None:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._close_desktop)
            if self._browser:
                stack.push_async_callback(self._browser.close)

    async def _close_desktop(self) -> None:
        """A virtual desktop ends with its apps, and starts anew at the next call. A lent one is left alone."""
        if self._desktop and isinstance(self._equipment.desktop, str):
            await self._desktop.close()

    async def _reset_browser(self, profile: str | None) -> None:
        if self._equipment.browser is None:
            return
        if self._browser and profile == self._profile:
            await self._browser.reset()
            return
        if self._browser:
            await self._browser.close()
        self._browser = browser_toolset(profile and profile_name(profile), **self._equipment.browser)
        self._profile = profile


def profile_name(cell: str) -> str:
    """An address such as `ada@example.test` cannot name a folder everywhere, so it gets a name that can."""
    safe = re.sub(r"[^\w-]", "_", cell)[:48].lstrip("-")
    return cell if safe == cell else f"{safe or '_'}-{hashlib.sha256(cell.encode()).hexdigest()[:8]}"
