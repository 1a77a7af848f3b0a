"""The actions that change nothing."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable

from ligui.core.elements import Element, Locator, quote
from ligui.core.errors import BadArguments, StaleTarget, TargetNotFound
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Effect, Fill, Result
from ligui.surface import matching, text
from ligui.surface.scene import recorded
from ligui.surface.space import fit
from ligui.tools.desktop import aiming
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.plan import Plan, Planner, Request

_WAIT_FOR = 10.0
_WAIT_POLL = 0.1
_OTHER_WINDOWS = 12


def look(summary: str) -> Callable[[Callable[[Request], Awaitable[Result]]], Planner]:
    """Makes the planner of an action that has nothing to resolve first."""

    def planner_of(answer: Callable[[Request], Awaitable[Result]]) -> Planner:
        async def planner(request: Request) -> Plan:
            return Plan(summary, lambda _: answer(request), Effect.LOOK)

        return planner

    return planner_of


@look("Read the desktop's status")
async def status(request: Request) -> Result:
    desk = request.desk
    state = await desk.backend.status() | {"virtual": not desk.private, "held": desk.hands.held}
    return Result(json.dumps(state, ensure_ascii=False, default=str), state)


@look("List the monitors")
async def display(request: Request) -> Result:
    monitors, space = await request.desk.backend.monitors(), request.space
    lines = [f"The screen spans {list(space.box_from_screen(await request.desk.screen.bounds()))}."]
    lines += [
        f"- {quote(m.name)} {list(space.box_from_screen(m.box))}, {m.box.width}x{m.box.height} real pixels"
        f" at {m.scale:.0%}{', primary' if m.primary else ''}"
        for m in monitors
    ]
    return Result("\n".join(lines), monitors)


@look("Find the pointer")
async def cursor(request: Request) -> Result:
    point = request.space.from_screen(await request.desk.backend.cursor())
    return Result(f"The pointer is at {tuple(point)}.", point)


@look("List the windows")
async def windows(request: Request) -> Result:
    found = await request.desk.backend.windows()
    return Result("\n".join(window_line(request, window) for window in found) or "No window is open.", found)


@look("Find the active window")
async def active(request: Request) -> Result:
    found = await request.desk.window_of(await aiming.working_place(request))
    return Result(window_line(request, found) if found else "No window has the focus.", found)


@look("List the installed apps")
async def apps(request: Request) -> Result:
    found = await request.desk.backend.apps()
    lines = [f"- {quote(app.name)}: launch {quote(app.target)}" for app in found]
    return Result("\n".join(lines) or "No app is listed. Launch one by its program's name.", found)


async def snapshot(request: Request) -> Plan:
    args, desk, caller = request.args, request.desk, request.caller
    place = await aiming.named_place(request) or await aiming.working_place(request)

    async def run(_: Fill) -> Result:
        await desk.painted()
        desk.read_by_eye.add(place.id)
        found = await desk.snapshot(caller, place, everything=bool(args.start))
        if caller.kind == "code":
            return Result(value=found)
        space = request.space if args.boxes else None
        tree = text.render(desk.show(caller, found), start=args.start or 0, cap=desk.text_cap, space=space)
        others = [quote(w.title) for w in await desk.backend.windows() if str(w.id) != place.id]
        tree += f"\nOther windows: {', '.join(others[:_OTHER_WINDOWS])}" if others else ""
        return Result(tree, found, place=found.place, seen=recorded(found))

    return Plan("Read the window", run, Effect.LOOK, place=place)


async def screenshot(request: Request) -> Plan:
    args, desk, caller = request.args, request.desk, request.caller
    if not desk.shows_pictures(caller):
        return await snapshot(request)
    window = await aiming.window(request) if aiming.names_window(request) else None
    region = await _region(request)
    if window and region:
        raise BadArguments("Give a window or a region, not both.")

    async def run(_: Fill) -> Result:
        await desk.find_secrets(caller, desk.screen.place_of(window) if window else None)
        if window:
            await desk.painted()
            shot = await desk.backend.capture_window(window, fit(window.box, args.edge or desk.edge(caller)))
            shot = desk.without_secrets(shot)
        else:
            shot = await desk.picture(caller, region, args.edge)
        front = await desk.screen.working_window()
        said = f"The screen, {shot.size[0]}x{shot.size[1]}. In front: {str(front) or 'no window'}."
        if part := window.box if window else region:
            said = f"This shows {list(request.space.box_from_screen(part))} of the screen."
        return Result(said + _mapping(request, shot), shot, picture=shot)

    return Plan("Take a screenshot", run, Effect.LOOK, place=desk.screen.place_of(window) if window else None)


async def wait(request: Request) -> Plan:
    seconds = 1.0 if request.args.duration is None else request.args.duration

    async def run(_: Fill) -> Result:
        await asyncio.sleep(seconds)
        return Result(f"Waited {seconds:g} s.")

    return Plan(f"Wait {seconds:g} s", run, Effect.LOOK, seconds=seconds, watches=True)


async def wait_for(request: Request) -> Plan:
    args = request.args
    locator = aiming.locator_of(request)
    if not (locator or args.text or aiming.names_window(request)):
        raise BadArguments("wait_for needs role and name, text, or a window's title.")
    what = str(locator or (f"the text {quote(args.text)}" if args.text else "the window"))
    if what == "the window" and (label := args.title or args.app):
        what += f" {quote(label)}"
    seconds = _WAIT_FOR if args.timeout is None else args.timeout

    async def run(_: Fill) -> Result:
        deadline = time.monotonic() + seconds
        while bool(found := await _present(request, locator)) == bool(args.gone):
            if time.monotonic() >= deadline:
                state = "is still there" if args.gone else "has not appeared"
                raise TargetNotFound(
                    f"After {seconds:g} s, {what} {state}. In front: {await aiming.working_place(request)}."
                )
            await asyncio.sleep(_WAIT_POLL)
        return Result("It is gone." if args.gone else "It is there.", found)

    return Plan(f"Wait for {what}{' to go' if args.gone else ''}", run, Effect.LOOK, seconds=seconds, watches=True)


def window_line(request: Request, window: Window) -> str:
    marks = {
        "active": window.active,
        "minimized": window.minimized,
        "holds approvals: off limits": request.desk.screen.holds_approval(window),
    }
    box = list(request.space.box_from_screen(window.box))
    flags = "".join(f" [{mark}]" for mark, applies in marks.items() if applies)
    return f"- {quote(window.title)} app={quote(window.app)} hwnd={window.id} box={box}{flags}"


def _mapping(request: Request, shot: Screenshot) -> str:
    """How to aim at something in a picture whose pixels are not the caller's positions."""
    left, top = request.space.from_screen(shot.origin)
    across, down = (round(shot.scale / scale, 3) for scale in (request.space.scale_x, request.space.scale_y))
    if (left, top, round(across, 2), round(down, 2)) == (0, 0, 1, 1) or request.caller.space == "grid":
        return ""
    return f" Its pixel (a, b) is at x = {left} + a * {across:g}, y = {top} + b * {down:g}."


async def _region(request: Request) -> Box | None:
    if request.args.region is None:
        return None
    bounds = await request.desk.screen.bounds()
    asked = Box(*map(round, request.args.region))
    if shown := request.space.box_to_screen(asked).overlap(bounds):
        return shown
    spans = list(request.space.box_from_screen(bounds))
    raise BadArguments(
        f"The region {list(asked)} is empty or off the screen. It is [left, top, right, bottom] in {spans}."
    )


async def _present(request: Request, locator: Locator | None) -> Element | Window | None:
    desk, wanted = request.desk, (request.args.text or "").casefold()
    try:
        window = await aiming.window_now(request)
        if not (locator or wanted):
            return window
        if locator is None or locator.role in (None, "text"):
            desk.read_by_eye.add(str(window.id))
        elements = (await desk.snapshot(request.caller, desk.screen.place_of(window))).elements
    except (TargetNotFound, StaleTarget):
        return None
    found = matching.matches(locator, elements) if locator else elements
    return next((e for e in found if e.visible and wanted in f"{e.name}\n{e.value or ''}".casefold()), None)
