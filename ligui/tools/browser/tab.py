"""One tab: its events, and questions to its frames that a dialog or a hung script cannot hold up."""

import asyncio
import itertools
import json
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Dialog, Error, FileChooser, Frame, Page, Request, Response

from ligui.core.elements import Place, quote
from ligui.core.errors import Delivery, StaleTarget, ToolError
from ligui.core.screenshot import Screenshot
from ligui.tools.browser.activity import Activity
from ligui.tools.browser.glue import ENTRY, script

T = TypeVar("T")

LOAD_TIME = 30.0
REQUEST_TIME = 5.0
START_TIME = 1.0
"""For something that is announced but may never begin, such as a navigation."""
_AFTER_CONTENT = 2.0
_LOGGED = 1000
_AWAITED_KINDS = {"fetch", "xhr", "script", "stylesheet", "document", "image", "font"}
_numbers = itertools.count(1)


class DialogOpen(ToolError):
    pass


@dataclass
class Exchange:
    method: str
    url: str
    kind: str
    outcome: str = "pending"


class Tab:
    session: CDPSession

    def __init__(self, page: Page, activity: Activity) -> None:
        self.id = f"tab-{next(_numbers)}"
        self.page = page
        self.title = ""
        self.dialog: Dialog | None = None
        self.chooser: FileChooser | None = None
        self.last_picture: Screenshot | None = None
        self.console: deque[tuple[str, str]] = deque(maxlen=_LOGGED)
        self.exchanges: dict[Request, Exchange] = {}
        self.documents: dict[str, Frame] = {}
        """Frames by the prefix of their elements' keys."""
        self._hosts: dict[Frame, str] = {}
        self._activity = activity
        self._interrupted = asyncio.get_running_loop().create_future()
        self._listen()

    async def attach(self) -> None:
        """Playwright does not tell of a navigation or a popup that is only about to begin."""
        self.session = session = await self.page.context.new_cdp_session(self.page)
        activity = self._activity
        session.on("Page.frameRequestedNavigation", self._navigation_requested)
        session.on("Page.frameStartedLoading", lambda event: activity.begin(event["frameId"], LOAD_TIME, "the page"))
        for ending in ("Page.frameStoppedLoading", "Page.frameDetached"):
            session.on(ending, lambda event: activity.end(event["frameId"]))
        session.on("Page.lifecycleEvent", self._reached_stage)
        session.on("Page.windowOpen", lambda _: activity.expect("popup", REQUEST_TIME))
        session.on("Page.downloadWillBegin", lambda _: activity.expect("download", REQUEST_TIME))
        self._main_frame_id = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        stages = session.send("Page.setLifecycleEventsEnabled", {"enabled": True})
        await asyncio.gather(session.send("Page.enable"), stages)

    def place(self, frame: Frame | None = None, *, private: bool) -> Place:
        frame = frame or self.page.main_frame
        while frame.parent_frame and (not frame.url or frame.url.startswith("about:")):
            frame = frame.parent_frame  # Such a frame belongs to the site that made it.
        return Place(id=self.id, title=self.title, url=frame.url.removeprefix("blob:"), private=private)

    def frame_of(self, key: str) -> Frame:
        return self.documents.get(key.partition(".")[0], self.page.main_frame)

    async def host_key(self, frame: Frame) -> str:
        """The key of the iframe element that holds a frame."""
        if frame not in self._hosts:
            host = await self.attend(frame.frame_element())
            self._hosts[frame] = await self.attend(host.evaluate(f"node => {ENTRY}.keyOf(node)"))
        return self._hosts[frame]

    async def ask(self, frame: Frame, *question: object) -> Any:
        """Call a function of the glue. Text crosses as JSON, which is far quicker than Playwright's own form."""
        asking = f"question => {ENTRY}?.answer(question)"
        reply = await self.attend(frame.evaluate(asking, json.dumps(question)))
        if reply is None:  # The document is older than the glue, as a profile's first tab is.
            await self.attend(frame.evaluate(script()))
            reply = await self.attend(frame.evaluate(asking, json.dumps(question)))
        answered = json.loads(reply or "{}")
        if "answer" not in answered:
            raise StaleTarget("The element has left the page. Take a new snapshot.")
        return answered["answer"]

    async def ask_about(self, key: str, question: str, *details: object) -> Any:
        return await self.ask(self.frame_of(key), question, key, *details)

    async def attend(self, work: Awaitable[T], patience: float = LOAD_TIME) -> T:
        """Await `work`, unless a dialog halts the page. It then ends by itself once the dialog is answered."""
        task = asyncio.ensure_future(work)
        task.add_done_callback(_heard)
        if self.dialog:
            task.cancel()
            raise DialogOpen(self.dialog_notice)
        try:
            await asyncio.wait([task, self._interrupted], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        if task.done():
            return task.result()
        if self.dialog or self._interrupted.done():
            raise DialogOpen(self.dialog_notice, delivery=Delivery.SENT)
        task.cancel()
        message = f"The page has not answered for {patience:g} s. If it stays so, close its tab with browser_tabs."
        raise ToolError(message, delivery=Delivery.UNKNOWN)

    async def send(self, work: Awaitable[object]) -> None:
        """Send an input, whose effect may well be a dialog or the end of the tab."""
        try:
            await self.attend(work)
        except DialogOpen as opened:
            if opened.delivery is not Delivery.SENT:
                raise
        except Error:
            browser = self.page.context.browser
            if not (self.page.is_closed() and browser and browser.is_connected()):
                raise

    async def let_go(self, release: Awaitable[object]) -> None:
        """Release a key or a button, now or, behind a dialog, as soon as the page listens again."""
        task = asyncio.ensure_future(release)
        task.add_done_callback(_heard)
        with suppress(Error, ToolError):
            await self.attend(asyncio.shield(task), REQUEST_TIME)

    @property
    def dialog_notice(self) -> str:
        shown = f" ({self.dialog.type}: {quote(self.dialog.message)})" if self.dialog else ""
        return f"A dialog{shown} halts the page. Answer it with browser_handle_dialog."

    def dialog_opened(self, dialog: Dialog) -> None:
        self.dialog = dialog
        if not self._interrupted.done():
            self._interrupted.set_result(None)
        self._activity.stir()

    def dialog_closed(self, dialog: Dialog) -> None:
        if self.dialog is dialog:
            self.dialog = None
            self._interrupted = asyncio.get_running_loop().create_future()

    def request_began(self, request: Request) -> None:
        kind = request.resource_type
        self.exchanges[request] = Exchange(request.method, request.url, kind)
        if len(self.exchanges) > _LOGGED:
            del self.exchanges[next(iter(self.exchanges))]
        if kind in _AWAITED_KINDS:
            label = "" if kind == "document" else f"{request.method} {request.url.partition('?')[0]}"
            self._activity.begin(request, REQUEST_TIME, label, cosmetic=kind in ("image", "font"))

    def _listen(self) -> None:
        page = self.page
        page.on("dialogclosed", self.dialog_closed)
        page.on("filechooser", self._chooser_opened)
        page.on("console", lambda message: self.console.append((message.type, message.text)))
        page.on("pageerror", lambda error: self.console.append(("error", f"Uncaught {error.name}: {error.message}")))
        page.on("request", self.request_began)
        page.on("response", self._answered)
        page.on("requestfinished", lambda request: self._activity.end(request))
        page.on("requestfailed", self._failed)
        page.on("framedetached", self._forget)

    def _chooser_opened(self, chooser: FileChooser) -> None:
        self.chooser = chooser
        self._activity.arrive("chooser")

    def _navigation_requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab":
            self._activity.begin(event["frameId"], START_TIME)
        else:
            self._activity.expect("popup", REQUEST_TIME)

    def _reached_stage(self, event: dict[str, Any]) -> None:
        if event["name"] == "DOMContentLoaded":
            self._activity.hurry(event["frameId"], _AFTER_CONTENT)
        elif event["name"] == "init" and event["frameId"] == self._main_frame_id:
            self._leave_document()

    def _answered(self, response: Response) -> None:
        if exchange := self.exchanges.get(response.request):
            exchange.outcome = str(response.status)
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            self._activity.end(response.request)

    def _failed(self, request: Request) -> None:
        exchange = self.exchanges.get(request)
        if exchange and exchange.kind == "document" and exchange.outcome == "200":
            self._activity.expect("download", REQUEST_TIME)  # That is how a navigation turns into one.
        elif exchange and exchange.outcome == "pending":
            exchange.outcome = request.failure or "failed"
        self._activity.end(request)

    def _leave_document(self) -> None:
        """No event tells of the end of requests that the last document left open."""
        self.chooser = None
        for request in self.exchanges:
            self._activity.end(request)

    def _forget(self, frame: Frame) -> None:
        self._hosts.pop(frame, None)
        self.documents = {prefix: other for prefix, other in self.documents.items() if other is not frame}


def _heard(task: "asyncio.Future[Any]") -> None:
    """Keeps asyncio from logging the failure of work that nobody waits for any more."""
    if not task.cancelled():
        task.exception()
