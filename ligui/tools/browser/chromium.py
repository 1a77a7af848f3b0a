"""Starting and ending the browser's processes."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from ligui.core.elements import origin_of
from ligui.core.errors import Delivery, SetupError, ToolError
from ligui.core.secrets import child_environment
from ligui.tools.browser.finder import find_browser
from ligui.tools.browser.glue import script
from ligui.tools.browser.profile import Profile
from ligui.tools.browser.settings import BrowserSettings

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, BrowserType, CDPSession, Request

Logins = dict[str, Any]
"""Cookies and sites' storage, as Playwright's storage state."""

_FEATURES_OFF = (
    # Each window, even an unseen one, would load pages for its address bar. That costs more than all else in it.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    # This switch replaces Playwright's own, so these repeat what it turns off.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "LensOverlay"),
    *("HttpsFirstBalancedModeAutoEnable", "MediaRouter", "PaintHolding", "SuppressFullscreenFromUnfocusedView"),
    *("ThirdPartyStoragePartitioning", "AvoidCorsURLLoaderRestartOnRedirect", "TcpPortRandomizationWin"),
    *("OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch", "msForceBrowserSignIn"),
    *("msEdgeUpdateLaunchServicesPreferredVersion", "Translate", "AutofillServerCommunication"),
)
_SWITCHES = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-domain-reliability", "--no-pings", "--disable-smooth-scrolling", "--hide-crash-restore-bubble"),
)
_NO_SANDBOX = (
    " Its sandbox cannot start here. Install your system's own Chrome or Chromium, or allow user namespaces;"
    " in a container that is itself the sandbox, put `browser: {args: [--no-sandbox]}` in ligui.yml."
)
_GONE = "The browser was closed or has crashed. The next call starts a new one, with no page open."
_ANSWER_TIME = 2.0
_CLOSING_TIME = 8.0
_BLANK_PAGE = '<link rel="icon" href="data:,">'


class BrowserGone(ToolError):
    pass


class Chromium:
    browser: "Browser"
    context: "BrowserContext"
    session: "CDPSession"

    def __init__(self, settings: BrowserSettings, profile: Profile | None, logins: Logins | None) -> None:
        self.settings = settings
        self.profile = profile
        self.keeps_logins = profile is not None or any((logins or {}).values())
        self._logins = logins
        self._viewport: Any = dict(zip(("width", "height"), settings.viewport, strict=True))
        self._earlier_sites: list[str] = []
        self._sites: dict[str, None] = {}
        self._waiting: set[asyncio.Timeout] = set()
        self._started = AsyncExitStack()

    async def start(self) -> None:
        from playwright.async_api import Error, async_playwright

        program = find_browser(self.settings, lean=self._logins is not None and not self.settings.shows_window)
        async with AsyncExitStack() as started:
            if self.profile:
                await asyncio.to_thread(self.profile.claim)
                started.callback(self.profile.release)
            playwright = await started.enter_async_context(async_playwright())
            try:
                await self._launch(playwright.chromium, launch_options(self.settings) | {"executable_path": program})
            except Error as error:
                hint = _NO_SANDBOX if "sandboxing failed" in error.message.lower() else ""
                complaints = [line.partition("[err]")[2] for line in error.message.splitlines() if "[err]" in line]
                reason = (complaints or error.message.splitlines())[0].strip()
                raise SetupError(f"The browser {program} did not start: {reason}{hint}") from error
            started.push_async_callback(self._quit)
            self._started = started.pop_all()

    async def renew(self) -> None:
        """Without a profile, forget all that was stored since the start."""
        if not self.profile:
            await self.context.close()
            await self._new_context()

    @asynccontextmanager
    async def alive(self, delivery: Delivery = Delivery.NOT_SENT) -> AsyncIterator[None]:
        """Raises `BrowserGone` if it dies meanwhile. Some of Playwright's calls would then never return."""
        if not self.browser.is_connected():
            raise BrowserGone(_GONE)
        try:
            async with asyncio.timeout(None) as limit:
                self._waiting.add(limit)
                try:
                    yield
                finally:
                    self._waiting.discard(limit)
        except Exception as error:
            if not isinstance(error, BrowserGone) and await self._responds():
                raise
            raise BrowserGone(_GONE, delivery=delivery) from error

    async def _responds(self) -> bool:
        """Word of a crash may come late, and none comes when Playwright's driver dies."""
        if not self.browser.is_connected():
            return False
        try:
            return bool(await asyncio.wait_for(self.session.send("Browser.getVersion"), _ANSWER_TIME))
        except TimeoutError:
            return self.browser.is_connected()
        except Exception:
            return False

    def _disconnected(self, _: "Browser") -> None:
        for limit in self._waiting:
            if not limit.expired():
                limit.reschedule(0)

    async def logins(self) -> Logins:
        if unvisited := [site for site in self._earlier_sites if site not in self._sites]:
            await self._call_in_at(unvisited)
        return dict(await self.context.storage_state(indexed_db=True))

    async def close(self) -> None:
        await self._started.aclose()

    async def _launch(self, chromium: "BrowserType", options: dict[str, Any]) -> None:
        if self.profile:
            folder = self.profile.folder
            self.context = await chromium.launch_persistent_context(folder, viewport=self._viewport, **options)
            self.browser = cast("Browser", self.context.browser)
        else:
            self.browser = await chromium.launch(**options)
        self.browser.on("disconnected", self._disconnected)
        async with self.alive():
            self.session = await self.browser.new_browser_cdp_session()
            await (self._resume(self.profile) if self.profile else self._new_context())

    async def _resume(self, profile: Profile) -> None:
        cookies, self._earlier_sites = profile.take_session()
        await self.context.add_cookies(cookies)
        await self.context.add_init_script(script())
        self.context.on("request", self._note_site)

    def _note_site(self, request: "Request") -> None:
        if request.resource_type == "document" and request.url.startswith("http"):
            self._sites[origin_of(request.url)] = None

    async def _call_in_at(self, sites: list[str]) -> None:
        """Playwright reads the storage only of sites seen since the start. These visits never leave the browser."""
        page = await self.context.new_page()
        try:
            session = await self.context.new_cdp_session(page)
            await session.send("Network.enable")
            await session.send("Network.setBypassServiceWorker", {"bypass": True})
            await page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=_BLANK_PAGE))
            for site in sites:
                await page.goto(site)
        finally:
            await page.close()

    async def _new_context(self) -> None:
        self.context = await self.browser.new_context(
            viewport=self._viewport, storage_state=cast(Any, self._logins or None)
        )
        await self.context.add_init_script(script())

    async def _quit(self) -> None:
        with suppress(Exception):  # It may have crashed. Ending the driver ends whatever is left.
            async with asyncio.timeout(_CLOSING_TIME):
                async with self.alive():
                    if self.profile:
                        sites = [*(site for site in self._earlier_sites if site not in self._sites), *self._sites]
                        self.profile.keep_session(await self.context.cookies(), sites)
                # Outside `alive`: it disconnects before it has written its profile and removed its temporary files.
                await (self.context if self.profile else self.browser).close()


def launch_options(settings: BrowserSettings) -> dict[str, Any]:
    return {
        "headless": not settings.shows_window,
        "args": [*_SWITCHES, *settings.args],
        "env": child_environment(),
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),  # As root it cannot start with one.
        "handle_sigint": False,  # A kernel's Interrupt goes to the whole process group.
    }
