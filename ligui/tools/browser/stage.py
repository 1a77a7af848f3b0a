"""What every browser tool works with: finding a target, and making an action of what it will send."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Frame
from pydantic import BaseModel

from ligui.core.caller import Caller
from ligui.core.elements import Element, Locator, Place, quote
from ligui.core.errors import AmbiguousTarget, BadArguments, Delivery, StaleTarget, TargetNotFound, ToolError
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Effect, Fill, Result
from ligui.surface import matching, targets
from ligui.surface.action import SurfaceAction
from ligui.surface.protocol import in_one_document
from ligui.surface.scene import NO_CHANGE, Scene
from ligui.surface.targets import Target
from ligui.tools.browser.chromium import BrowserGone
from ligui.tools.browser.glue import ENTRY
from ligui.tools.browser.seeking import Seeker
from ligui.tools.browser.surface import BrowserSurface
from ligui.tools.browser.tab import DialogOpen, Tab

POLL = 0.05
_REF = re.compile(r"(?:\[?ref=)?(e\d+)\]?")
_AIMING = {"role", "name", "near", "element", "startElement", "endElement"}


@dataclass
class Stage:
    surface: BrowserSurface
    scene: Scene
    caller: Caller
    workspace: Path
    on_loss: Callable[[], None]
    """Called once the caller has been told that the browser is gone."""

    async def front(self) -> Tab:
        return await self.surface.tabs.front()

    def place(self, tab: Tab, frame: Frame | None = None) -> Place:
        return tab.place(frame, private=self.surface.private)

    async def target(self, aim: targets.Aim | None) -> Target:
        if aim is None:
            raise BadArguments("Give a target: a ref from a snapshot, a selector, or a role and a name.")
        if (tab := await self.front()).dialog:
            raise DialogOpen(tab.dialog_notice)
        if isinstance(aim, str):
            if not (ref := _REF.fullmatch(aim.strip())):
                return await self._by_selector(tab, aim)
            aim = ref[1]
        seek = Seeker(self.surface, aim) if isinstance(aim, Locator) and self.caller.wait else None
        found = await targets.resolve(self.scene, self.caller, aim, seek=seek)
        if found.point and found.element and not (await self.surface.bounds()).holds(found.point):
            await tab.ask_about(found.element.key, "reveal")  # A spot of an element that is scrolled away.
            return await targets.resolve(self.scene, self.caller, aim)
        return found

    async def follow(self, target: Target, *, unchanged: bool = False) -> bool:
        """Aim at what the same document has drawn in a target's place. `unchanged` asks that all else be as it was."""
        if not (target.element and target.snapshot):
            return False
        with suppress(ToolError, Error):
            now = await self.scene.snapshot(self.caller, target.place)
            before, after = ([(e.role, e.name) for e in each.elements] for each in (target.snapshot, now))
            if unchanged and before != after:
                return False
            found = matching.find(matching.describe(target.element, target.snapshot), now)
            if found.key != target.element.key and in_one_document(found, target.element):
                target.element, target.snapshot = found, now
                return True
        return False

    async def receiving(self, target: Target) -> Place:
        """The place of the frame that holds a target."""
        tab = await self.surface.tabs.at(target.place)
        if target.point:
            return await self.surface.place(target.point)
        return self.place(tab, tab.frame_of(element_of(target).key))

    async def turn_to(self, target: Target) -> Tab:
        """Bring a target's tab to the front, just before an input."""
        tab = await self.surface.tabs.at(target.place)
        await self.surface.tabs.select(tab)
        if self.surface.latest and target.element:
            self.surface.latest.frame = tab.frame_of(target.element.key)
        return tab

    async def action(
        self,
        summary: str,
        send: Callable[[Fill], Awaitable[Result | None]],
        aimed_at: Sequence[Target] = (),
        **details: Any,
    ) -> Action:
        """An input, unless `details` name another effect. Its result's value is the files that it downloaded."""

        async def send_guarded(fill: Fill) -> Result:
            async with self.explained(Delivery.UNKNOWN):
                return await send(fill) or Result()

        if "place" not in details:
            details["place"] = await self.receiving(aimed_at[0]) if aimed_at else await self.surface.place()
        details.setdefault("effect", Effect.INPUT)
        details.setdefault("caution", caution_for(details["place"].url))
        return PageAction(
            summary=summary,
            send=send_guarded,
            scene=self.scene,
            caller=self.caller,
            targets=aimed_at,
            stage=self,
            **details,
        )

    def path(self, name: str) -> Path:
        if not name.strip() or "\0" in name:
            raise BadArguments(f"{quote(name)} is not a file's name.")
        return (self.workspace / Path(name).expanduser()).resolve()

    def outside(self, paths: Sequence[Path]) -> str | None:
        strays = [str(path) for path in paths if not path.is_relative_to(self.workspace.resolve())]
        return f"Outside the workspace: {', '.join(strays)}." if strays else None

    @asynccontextmanager
    async def explained(self, delivery: Delivery = Delivery.NOT_SENT) -> AsyncIterator[None]:
        try:
            async with self.surface.explained(delivery):
                yield
        except BrowserGone:
            self.on_loss()
            raise

    async def _by_selector(self, tab: Tab, selector: str) -> Target:
        deadline = time.monotonic() + self.caller.wait
        while True:
            pinning = tab.page.locator(selector).evaluate_all(f"nodes => nodes.map({ENTRY}.pin)")
            await self.scene.snapshot(self.caller)  # What is not listed anyway must be pinned.
            keys = set(await tab.attend(pinning))
            snapshot = await self.scene.snapshot(self.caller)
            found = [element for element in snapshot.elements if element.key in keys]
            if len(found) == 1:
                return Target(
                    snapshot.place, found[0], locator=matching.describe(found[0], snapshot), snapshot=snapshot
                )
            if found:
                listed = "; ".join(f"ref={element.ref} is {element}" for element in found[:8])
                raise AmbiguousTarget(f"{len(found)} elements match the selector {quote(selector)}: {listed}.")
            if time.monotonic() >= deadline:
                raise TargetNotFound(f"{quote(selector)} is no ref, and as a selector it matches nothing that shows.")
            await asyncio.sleep(POLL)


@dataclass(kw_only=True)
class PageAction(SurfaceAction):
    stage: Stage
    keeps_focus: bool = False
    """It goes to whatever has the focus, which must therefore stay where it was shown."""

    async def preview(self) -> Screenshot:
        async with self.stage.explained():
            for target in self.targets[:1]:
                if target.element and not target.element.visible:
                    await self._bring_into_view(target)
            return await super().preview()

    async def confirm(self) -> None:
        async with self.stage.explained():
            await super().confirm()
            if self.keeps_focus and self.place:
                await self.stage.surface.refocus(self.place)
                if (now := await self.stage.surface.place()).site != self.place.site:
                    raise StaleTarget(f"Not sent: since it was proposed, the focus has moved to {now}. Look again.")

    async def observe(self, result: Result) -> Result:
        async with self.stage.explained(Delivery.SENT):
            result = await super().observe(result)
        news, downloads = self.stage.surface.tabs.take_news()
        said = result.text.replace(NO_CHANGE, "").strip() if news else result.text
        value = downloads if result.value is None and self.effect is not Effect.SCRIPT else result.value
        return replace(result, text="\n".join(filter(None, [*news, said])), value=value)

    async def _bring_into_view(self, target: Target) -> None:
        """Nobody can approve a mark that is off the picture."""
        with suppress(StaleTarget):
            key = element_of(target).key
            await (await self.stage.turn_to(target)).ask_about(key, "reveal")
            snapshot = await self.scene.snapshot(self.caller, target.place)
            self.mark = next((element.box for element in snapshot.elements if element.key == key), None)


def element_of(target: Target) -> Element:
    if target.element is None:
        raise TargetNotFound("That target is only a place in the picture. This tool needs an element.")
    return target.element


def caution_for(url: str) -> str | None:
    scheme = url.partition(":")[0]
    if scheme in ("http", "https", "", "chrome-error") or url == "about:blank":
        return None
    return "This is a file on your computer." if scheme == "file" else "This is not an address of a website."


def lasting(aim: object, target: Target) -> Locator | str | None:
    """A selector stays one, since it may name what has neither role nor name."""
    if isinstance(aim, str) and not _REF.fullmatch(aim.strip()):
        return aim
    return target.locator or (aim if isinstance(aim, Locator) else None)


def replay_of(arguments: BaseModel, **aims: Any) -> dict[str, Any] | None:
    """The call with lasting targets. The user's own calls by ref have none, and are not recorded."""
    if None in aims.values():
        return None
    return arguments.model_dump(exclude_defaults=True, exclude=_AIMING | set(aims)) | aims
