"""`ligui.Browser`: the browser's tools as methods."""

import asyncio
import weakref
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from ligui.api.discretion import discreet
from ligui.core.caller import TARGET_WAIT, Caller
from ligui.core.closing import Closing
from ligui.core.elements import Element, Locator
from ligui.core.runtime import block, soon
from ligui.core.screenshot import Screenshot
from ligui.core.secrets import Secrets, SecretSource
from ligui.dispatch.dispatcher import Dispatcher
from ligui.surface.protocol import Snapshot
from ligui.tools.browser.blocking import Blocking
from ligui.tools.browser.chromium import Logins
from ligui.tools.browser.profile import DEFAULT
from ligui.tools.browser.settings import BrowserSettings
from ligui.tools.browser.toolset import BrowserToolset

if TYPE_CHECKING:
    from playwright.sync_api import Page

Target = str | Locator | Element | None
"""A ref, a selector, a lasting target, or an element of a snapshot."""
File = str | PathLike[str]


def browser_toolset(
    profile: str | None = DEFAULT,
    *,
    headless: bool | None = None,
    path: File | None = None,
    downloads: File | None = None,
    workspace: File | None = None,
    logins: Logins | None = None,
) -> BrowserToolset:
    """Options that are left out come from `ligui.yml`. With `logins`, it is a throwaway browser."""
    given = {"headless": headless, "path": path and Path(path), "downloads": downloads and Path(downloads)}
    settings = BrowserSettings.saved().model_copy(update={k: v for k, v in given.items() if v is not None})
    folder = Path(workspace).expanduser().absolute() if workspace else None
    return BrowserToolset(settings, profile if logins is None else None, logins, folder)


class Browser(Closing):
    """A browser that starts at the first call.

    A method that aims takes a target, or `role=`, `name=` and `near=`, and waits `wait` seconds for it to appear.
    A method that acts returns the files that it downloaded. Other options are the tool's, in either spelling:
    `doubleClick` or `double_click`.
    """

    def __init__(
        self,
        profile: str | None = DEFAULT,
        *,
        wait: float = TARGET_WAIT,
        secrets: Mapping[str, SecretSource] | None = None,
        **options: Any,
    ) -> None:
        self.toolset = browser_toolset(profile, **options)
        self.toolset.shares_profile = False
        # A cell that is run again drops its browser, and the new one needs the profile.
        weakref.finalize(self, setattr, self.toolset, "shares_profile", True)
        self._dispatcher = Dispatcher([self.toolset], Caller(wait=wait, secrets=Secrets(secrets)))

    def __repr__(self) -> str:
        return f"Browser(profile={self.toolset.profile and self.toolset.profile.name!r})"

    def __enter__(self) -> Self:
        block(self.toolset.open())
        return self

    def close(self) -> None:
        block(self.toolset.close())

    @property
    def page(self) -> "Page":
        """Playwright's page for the tab in front, with the methods of its sync API."""

        async def front() -> Any:
            return (await (await self.toolset.surface()).tabs.front()).page

        return cast("Page", Blocking(block(front())))

    @property
    def aio(self) -> Any:
        """The same methods, to be awaited: `await browser.aio.navigate(url)`."""
        return _Awaitable(self, self._dispatcher.caller)

    def navigate(self, url: str) -> list[Path]:
        return self._act("navigate", url=url)

    def navigate_back(self) -> list[Path]:
        return self._act("navigate_back")

    def snapshot(self, target: Target = None, **options: Any) -> Snapshot:
        return cast(Snapshot, self._call("snapshot", target=target, **options))

    def find(self, text: str | None = None, **options: Any) -> list[Element]:
        return list(self._call("find", text=text, **options))

    def read(self, target: Target = None, **options: Any) -> Any:
        """All the text of the page or a target. For a table, its rows as lists of strings."""
        return self._call("read", target=target, **options)

    def click(self, target: Target = None, **options: Any) -> list[Path]:
        return self._act("click", target=target, **options)

    def type(self, text: str, target: Target = None, **options: Any) -> list[Path]:
        return self._act("type", text=text, target=target, **options)

    def fill_form(self, fields: Mapping[Any, Any] | Sequence[Mapping[str, Any]]) -> list[Path]:
        """Takes the tool's list of fields, or values by the fields' names: `{"Customer": "Ada", "Gift": True}`."""
        if isinstance(fields, Mapping):
            fields = [{"name" if isinstance(k, str) else "target": k, "value": v} for k, v in fields.items()]
        return self._act("fill_form", fields=[{key: _plain(value) for key, value in f.items()} for f in fields])

    def select_option(self, values: str | Sequence[str], target: Target = None, **options: Any) -> list[Path]:
        values = [values] if isinstance(values, str) else values
        return self._act("select_option", values=values, target=target, **options)

    def press_key(self, key: str) -> list[Path]:
        return self._act("press_key", key=key)

    def hover(self, target: Target = None, **options: Any) -> list[Path]:
        return self._act("hover", target=target, **options)

    def drag(self, start_target: Target = None, end_target: Target = None, **options: Any) -> list[Path]:
        return self._act("drag", start_target=start_target, end_target=end_target, **options)

    def scroll(self, target: Target = None, **options: Any) -> list[Path]:
        return self._act("scroll", target=target, **options)

    def mouse_click_xy(self, x: float, y: float, **options: Any) -> list[Path]:
        return self._act("mouse_click_xy", x=x, y=y, **options)

    def mouse_drag_xy(self, *points: float, **options: Any) -> list[Path]:
        """From the first x and y to the second."""
        return self._act(
            "mouse_drag_xy", **dict(zip(("startX", "startY", "endX", "endY"), points, strict=False)), **options
        )

    def tabs(self, action: Literal["list", "new", "close", "select"] = "list", **options: Any) -> Any:
        """For "list", a `Place` for each tab."""
        return self._call("tabs", action=action, **options)

    def wait_for(self, text: str | None = None, **options: Any) -> list[Path]:
        return self._act("wait_for", text=text, **options)

    def take_screenshot(self, target: Target = None, **options: Any) -> Screenshot:
        return cast(Screenshot, self._call("take_screenshot", target=target, **options))

    screenshot = take_screenshot

    def handle_dialog(self, accept: bool = True, **options: Any) -> list[Path]:
        return self._act("handle_dialog", accept=accept, **options)

    def file_upload(self, paths: File | Sequence[File] = (), target: Target = None, **options: Any) -> list[Path]:
        paths = [paths] if isinstance(paths, str | PathLike) else paths
        return self._act("file_upload", paths=[fspath(path) for path in paths], target=target, **options)

    def console_messages(self, **options: Any) -> list[tuple[str, str]]:
        """Each one's level and text."""
        return list(self._call("console_messages", **options))

    def network_requests(self, **options: Any) -> list[Any]:
        """Each has `method`, `url`, `kind` and `outcome`."""
        return list(self._call("network_requests", **options))

    def evaluate(self, function: str, target: Target = None, **options: Any) -> Any:
        return self._call("evaluate", function=function, target=target, **options)

    def _act(self, tool: str, /, **arguments: Any) -> list[Path]:
        return list(self._call(tool, **arguments))

    def _call(self, tool: str, /, **arguments: Any) -> Any:
        given = {_camel(key): _plain(value) for key, value in arguments.items() if value is not None}
        with discreet(self.toolset, tool):
            return block(self._dispatcher.call(f"browser_{tool}", given)).value


class _Awaitable:
    def __init__(self, browser: Browser, caller: Caller) -> None:
        self._browser, self._caller = browser, caller

    def __getattr__(self, name: str) -> Any:
        return partial(self._await, getattr(self._browser, name))

    async def _await(self, method: Any, /, *arguments: Any, **options: Any) -> Any:
        try:
            return await asyncio.to_thread(method, *arguments, **options)
        except asyncio.CancelledError:  # The thread would go on.
            soon(self._caller.control.stop)
            soon(self._caller.start_run)
            raise


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _plain(value: object) -> object:
    if isinstance(value, Element):
        return value.ref
    return fspath(value) if isinstance(value, PathLike) else value
