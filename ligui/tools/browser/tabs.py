"""The tabs of a running browser, which of them is in front, and what they did unasked."""

import asyncio
import itertools
import re
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Dialog, Download, Error, Page

from ligui.core.elements import Place, quote
from ligui.core.errors import StaleTarget
from ligui.store.home import private_folder
from ligui.tools.browser.activity import Activity
from ligui.tools.browser.tab import LOAD_TIME, REQUEST_TIME, START_TIME, Tab

_DOWNLOAD_TIME = 120.0


class Tabs:
    def __init__(self, context: BrowserContext, download_folder: Path, downloads: list[Path]) -> None:
        self.activity = Activity()
        self.all: list[Tab] = []
        self.switched = asyncio.Event()
        """Set, and replaced, when another tab comes to the front."""
        self._by_recency: list[Tab] = []
        self._attaching: dict[Tab, asyncio.Task[None]] = {}
        self._context = context
        self._download_folder = download_folder
        self._news: list[str] = []
        self._downloads = downloads
        self._downloads_told = len(downloads)
        self._opening = asyncio.Lock()
        context.on("page", self._adopt)
        context.on("dialog", self._dialog_opened)
        for page in context.pages:
            self._adopt(page)

    async def front(self) -> Tab:
        async with self._opening:
            tab = self._by_recency[-1] if self._by_recency else await self.open()
        if tab in self._attaching:
            with suppress(Exception):  # A dialog holds it up, and will be reported.
                await tab.attend(asyncio.shield(self._attaching[tab]), REQUEST_TIME)
        return tab

    async def at(self, place: Place | None) -> Tab:
        if place is None:
            return await self.front()
        for tab in self.all:
            if tab.id == place.id:
                return tab
        raise StaleTarget(f"The tab that showed {place} is closed. Take a new snapshot.")

    async def open(self) -> Tab:
        return self._tab_of(await self._context.new_page())

    async def select(self, tab: Tab) -> None:
        if tab in self.all and tab is not self._by_recency[-1]:
            self._by_recency.remove(tab)
            self._by_recency.append(tab)
            self._announce_switch()
            await tab.page.bring_to_front()

    def tell(self, news: str) -> None:
        if news not in self._news:
            self._news.append(news)

    def blocked(self, url: str, reason: str) -> None:
        self.tell(f"Blocked a visit to {Place(url=url)}: {reason}.")
        self.activity.arrive("popup")

    def take_news(self) -> tuple[list[str], list[Path]]:
        """What happened since the last call, and the files that were downloaded."""
        news, downloads = self._news, self._downloads[self._downloads_told :]
        self._news, self._downloads_told = [], len(self._downloads)
        return news, downloads

    def _tab_of(self, page: Page) -> Tab:
        return next((tab for tab in self.all if tab.page is page), None) or self._add(page)

    def _adopt(self, page: Page) -> None:
        self._tab_of(page)

    def _add(self, page: Page) -> Tab:
        tab = Tab(page, self.activity)
        if self.all:
            self.tell(f"Tab {len(self.all)} opened and is now in front.")
        self.all.append(tab)
        self._by_recency.append(tab)
        page.on("close", lambda _: self._drop(tab))
        page.on("crash", self._crashed)
        page.on("download", self._save)
        self.activity.begin(tab, LOAD_TIME)
        self.activity.arrive("popup")
        self._attaching[tab] = asyncio.create_task(self._attach(tab))
        self._announce_switch()
        return tab

    async def _attach(self, tab: Tab) -> None:
        try:
            with suppress(Error):  # A popup may close at once.
                await tab.attach()
                await tab.page.wait_for_load_state("domcontentloaded")
        finally:
            del self._attaching[tab]
            self.activity.end(tab)

    def _drop(self, tab: Tab) -> None:
        self.tell(f"Tab {self.all.index(tab)} closed.")
        self.all.remove(tab)
        self._by_recency.remove(tab)
        if not tab.documents and tab.page.url in ("", ":", "about:blank"):
            self.activity.expect("download", START_TIME)  # A popup that only fetches a file closes at once.
        for work in (tab, *tab.exchanges):
            self.activity.end(work)
        self._announce_switch()

    async def _crashed(self, page: Page) -> None:
        self.tell(f"The page at {quote(page.url)} crashed.")
        with suppress(Error):
            await page.close()

    def _dialog_opened(self, dialog: Dialog) -> None:
        if dialog.page:
            self._tab_of(dialog.page).dialog_opened(dialog)

    def _announce_switch(self) -> None:
        self.switched.set()
        self.switched = asyncio.Event()

    def _save(self, download: Download) -> "asyncio.Task[None]":
        self.activity.begin(download, _DOWNLOAD_TIME, f"the download of {download.suggested_filename}")
        self.activity.arrive("download", "popup")
        return asyncio.create_task(self._store(download))

    async def _store(self, download: Download) -> None:
        path = None
        try:
            await download.path()
            path = _unused_path(self._download_folder, download.suggested_filename)
            await download.save_as(path)
            self._downloads.append(path)
            self.tell(f"Downloaded {path}")
        except (Error, OSError) as error:
            self.tell(f"The download of {quote(download.suggested_filename)} failed: {str(error).splitlines()[0]}")
            if path:
                path.unlink(missing_ok=True)
        finally:
            self.activity.end(download)


def _unused_path(folder: Path, suggested: str) -> Path:
    """Makes the file, so that neither an older download nor another browser's is replaced."""
    name = Path(re.sub(r"[^\w .,()+@=-]", "_", suggested).strip(". ") or "download")
    numbers = itertools.count(2)
    path = private_folder(folder) / name
    while True:
        try:
            path.touch(mode=0o600, exist_ok=False)
            return path
        except FileExistsError:
            path = folder / f"{name.stem} ({next(numbers)}){name.suffix}"
