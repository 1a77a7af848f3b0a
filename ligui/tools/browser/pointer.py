"""Tools of the mouse."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error

from ligui.core.elements import quote
from ligui.core.errors import BadArguments, StaleTarget, ToolError
from ligui.core.geometry import Point
from ligui.core.tool import Action, Effect, Fill
from ligui.surface.targets import Target
from ligui.tools.browser import arguments
from ligui.tools.browser.stage import POLL, Stage, element_of, lasting, replay_of
from ligui.tools.browser.tab import START_TIME, DialogOpen, Tab

Spot = tuple[float, float]

_CLICKS = {1: "click", 2: "double-click", 3: "triple-click"}
_DRAG_STEPS = 8
_DRAG_THRESHOLD = 6
_OVERSHOOT = 2


async def click(stage: Stage, args: arguments.Click) -> Action:
    target = await stage.target(args.aim)
    count = 2 if args.doubleClick else 1

    async def send(_: Fill) -> None:
        tab = await stage.turn_to(target)
        if target.element and target.element.role == "option":
            facts = await tab.ask_about(target.element.key, "field")
            if facts["kind"] == "option" and not (args.modifiers or facts["locked"]):  # The browser draws its list.
                return await tab.send(tab.ask_about(facts["select"], "choose", [facts["index"]]))
        async with holding(tab, args.modifiers or ()):
            return await press(stage, target, args.button, count)

    summary = f"{_click_verb(args.button, count, args.modifiers or ())} {target}"
    return await stage.action(summary, send, [target], replay=replay_of(args, target=lasting(args.aim, target)))


async def click_at(stage: Stage, args: arguments.ClickAt) -> Action:
    target = await stage.target(args.target or await _point(stage, args.x, args.y))

    async def send(_: Fill) -> None:
        await press(stage, target, args.button, args.clickCount)

    # Where on a slider or a picture it falls is the whole meaning of the click.
    locator = target.locator or args.target
    by_position = locator is None or (locator.role in ("slider", "img") and not locator.offset)
    where = target.point._asdict() if target.point and by_position else {"target": locator}
    replay = args.model_dump(include={"button", "clickCount"}, exclude_defaults=True) | where
    return await stage.action(f"{_click_verb(args.button, args.clickCount)} {target}", send, [target], replay=replay)


async def hover(stage: Stage, args: arguments.Aimed) -> Action:
    target = await stage.target(args.aim)

    async def send(_: Fill) -> None:
        tab = await stage.turn_to(target)
        await watch_drawing(stage)  # A style sheet can open a menu with no change to the document.
        await tab.send(tab.page.mouse.move(*await _spot(stage, tab, target)))

    replay = replay_of(args, target=lasting(args.aim, target))
    return await stage.action(f"Hover over {target}", send, [target], replay=replay)


async def drag(stage: Stage, args: arguments.Drag) -> Action:
    start, end = await stage.target(args.startTarget), await stage.target(args.endTarget)
    replay = replay_of(args, startTarget=lasting(args.startTarget, start), endTarget=lasting(args.endTarget, end))
    return await _drag(stage, start, end, replay)


async def drag_at(stage: Stage, args: arguments.DragAt) -> Action:
    first, last = await _point(stage, args.startX, args.startY), await _point(stage, args.endX, args.endY)
    replay: dict[str, object] = dict(zip(("startX", "startY", "endX", "endY"), (*first, *last), strict=True))
    return await _drag(stage, await stage.target(first), await stage.target(last), replay)


async def scroll(stage: Stage, args: arguments.Scroll) -> Action:
    turns = bool(args.deltaX or args.deltaY)
    aim = args.aim if args.x is None and args.y is None else await _point(stage, args.x, args.y)
    if aim is None and not turns:
        raise BadArguments("Give deltaY or deltaX in pixels, or a target to bring into view.")
    target = None if aim is None else await stage.target(aim)

    async def send(_: Fill) -> None:
        tab = await stage.turn_to(target) if target else await stage.front()
        if target and not turns:
            await tab.ask_about(element_of(target).key, "reveal")
        elif target or not await tab.ask(tab.page.main_frame, "scrollPage", args.deltaX, args.deltaY):
            await watch_drawing(stage)
            spot = await _spot(stage, tab, target) if target else (await stage.surface.bounds()).center
            await tab.send(tab.page.mouse.move(*spot))
            await tab.send(tab.page.mouse.wheel(args.deltaX, args.deltaY))
            await tab.send(tab.ask(tab.page.main_frame, "drawn"))  # A wheel's turn is taken with the next frame.

    ways = [(args.deltaY, "down", "up"), (args.deltaX, "right", "left")]
    how = " and ".join(f"{abs(delta):g} pixels {on if delta > 0 else back}" for delta, on, back in ways if delta)
    summary = f"Scroll {target or 'the page'} {how or 'into view'}"
    aims = {"target": lasting(aim, target)} if target and not isinstance(aim, Point) else {}
    replay = replay_of(args, **(aim._asdict() if isinstance(aim, Point) else aims))
    effect = Effect.INPUT if turns else Effect.LOOK
    return await stage.action(summary, send, [target] if target else [], replay=replay, effect=effect)


async def press(stage: Stage, target: Target, button: arguments.Button = "left", count: int = 1) -> None:
    """Click a target. If it slips away at the last moment, the page swallows the click and it is aimed anew."""
    tab = await stage.turn_to(target)
    deadline = time.monotonic() + stage.caller.wait
    if target.point or element_of(target).role in ("generic", "img"):
        await watch_drawing(stage)
    if target.element and "file" in target.element.states:
        stage.surface.tabs.activity.expect("chooser", START_TIME)
    while True:
        try:
            spot = await _spot(stage, tab, target, presses=True)
        except StaleTarget:
            if time.monotonic() > deadline or not await stage.follow(target, unchanged=True):
                raise
            continue
        await tab.send(tab.page.mouse.click(*spot, button=button, click_count=count))
        if target.point or not await _missed(tab, element_of(target).key):
            return
        if time.monotonic() > deadline:
            raise ToolError(f"{target} keeps moving, or something covers it when the pointer comes near.")


async def _missed(tab: Tab, key: str) -> bool:
    with suppress(Error, DialogOpen):  # Either is the click's own effect.
        return bool(await tab.ask(tab.frame_of(key), "missed"))
    return False


async def _spot(stage: Stage, tab: Tab, target: Target, *, presses: bool = False) -> Spot:
    """A point of the viewport at which the target is on top, once there is one."""
    if target.point:
        return target.point
    key = element_of(target).key
    deadline = time.monotonic() + stage.caller.wait
    while True:
        frame = tab.frame_of(key)
        try:
            spot = await tab.ask_about(key, "aim", presses)
            while frame.parent_frame and "obstacle" not in spot:
                spot = await tab.ask_about(await tab.host_key(frame), "through", spot)
                frame = frame.parent_frame
        except Error as error:
            raise StaleTarget(f"The page that held {target} is gone. Take a new snapshot.") from error
        if "obstacle" not in spot:
            return spot["x"], spot["y"]
        if time.monotonic() > deadline:
            cover = f" by {quote(spot['cover'])}" if spot["obstacle"] == "covered" else ""
            raise ToolError(f"{target} is {spot['obstacle']}{cover}, so nothing was sent.")
        await asyncio.sleep(POLL)


async def _drag(stage: Stage, start: Target, end: Target, replay: dict[str, object] | None) -> Action:
    if start.place.id != end.place.id:
        raise BadArguments("A drag must start and end in the same tab.")

    async def send(_: Fill) -> None:
        tab = await stage.turn_to(start)
        mouse = tab.page.mouse
        await watch_drawing(stage)
        await _spot(stage, tab, end)  # An end that cannot be reached is found before the button goes down.
        x, y = await _spot(stage, tab, start)
        await tab.send(mouse.move(x, y))
        try:
            await tab.send(mouse.down())
            if not end.point:  # The drag must have begun before the page scrolls to its end.
                await tab.send(mouse.move(x + _DRAG_THRESHOLD, y, steps=2))
            goal = await _spot(stage, tab, end)  # Reaching the start may have scrolled it away.
            if not end.point:  # A sortable list makes room only once an item's middle has been passed.
                goal = _beyond(x, goal[0]), _beyond(y, goal[1])
            await tab.send(mouse.move(*goal, steps=_DRAG_STEPS))
            await tab.send(mouse.move(*goal))  # A drop needs a second event over its target.
        finally:
            await tab.let_go(mouse.up())

    return await stage.action(f"Drag {start} to {end}", send, [start, end], replay=replay)


def _beyond(start: float, end: float) -> float:
    return end + math.copysign(_OVERSHOOT, end - start) if abs(end - start) > _DRAG_THRESHOLD else end


async def _point(stage: Stage, x: float | None, y: float | None) -> Point:
    if x is None or y is None:
        raise BadArguments("Give both x and y.")
    return (await stage.scene.space(stage.caller)).to_screen(x, y)


async def watch_drawing(stage: Stage) -> None:
    if stage.caller.observes:
        await stage.surface.expect_drawing()


@asynccontextmanager
async def holding(tab: Tab, keys: Sequence[str]) -> AsyncIterator[None]:
    try:
        for key in keys:
            await tab.send(tab.page.keyboard.down(key))
        yield
    finally:
        for key in keys:
            await tab.let_go(tab.page.keyboard.up(key))


def _click_verb(button: str, count: int, modifiers: Sequence[str] = ()) -> str:
    verb = "+".join([*modifiers, _CLICKS[count] if button == "left" else f"{button}-{_CLICKS[count]}"])
    return verb[0].upper() + verb[1:]
