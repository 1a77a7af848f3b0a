"""The actions on whole windows: focus, launch, move and close."""

import asyncio
import os
import shlex
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ligui.core.elements import Place, quote
from ligui.core.errors import BadArguments, ToolError
from ligui.core.geometry import Box, Point
from ligui.core.tool import Effect, Fill, Result
from ligui.surface.targets import Target
from ligui.tools.desktop import aiming
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.looking import window_line
from ligui.tools.desktop.plan import Plan, Request

_LAUNCH_PATIENCE = 20.0
_SPLASH_PATIENCE = 40.0  # Added while a program shows that it is starting.
_TREE_PATIENCE = 1.0
_HANDOVER_PATIENCE = 3.0  # A launcher that has ended may have handed over to a program that was running.


async def focus(request: Request) -> Plan:
    if not aiming.names_window(request):
        raise BadArguments("focus needs a window's title, hwnd or app.")
    window = await aiming.window(request)

    async def run(_: Fill) -> Result:
        await request.desk.backend.activate(window)
        return await _as_it_is(request, window)

    return _plan(request, Plan("Bring the window to the front", run), window)


async def change_window(request: Request) -> Plan:
    args, backend = request.args, request.desk.backend
    window, change = await aiming.window(request), args.change
    assert change
    box = _new_box(request, window) if change in ("move", "resize") else window.box

    async def run(_: Fill) -> Result:
        if change == "move" or change == "resize":
            await backend.move_window(window, box)
        else:
            await backend.change_window(window, change)
        return await _as_it_is(request, window)

    if change not in ("move", "resize"):
        return _plan(request, Plan(f"{change.capitalize()} the window", run), window)
    if box.overlap(await backend.bounds()) is None:
        raise BadArguments("That would put the window off the screen.")
    plan = _plan(
        request, Plan(f"{change.capitalize()} the window to {list(request.space.box_from_screen(box))}", run), window
    )
    if plan.replay:
        plan.replay |= {"x": box.left, "y": box.top, "width": box.width, "height": box.height, "space": "screen"}
    return plan


async def launch(request: Request) -> Plan:
    args, desk = request.args, request.desk
    if not isinstance(args.target, str):
        raise BadArguments("launch needs a program, a document or an address as its target.")
    if request.caller.kind == "model" and (args.env or args.cwd):
        raise BadArguments("launch takes env and cwd only from the user's own code.")
    target, words = await _program(request, args.target), _words(args.args or [])
    patience = _LAUNCH_PATIENCE if args.timeout is None else args.timeout
    longest = patience + (_SPLASH_PATIENCE if args.timeout is None else 0)

    async def run(fill: Fill) -> Result:
        before = {window.id: window for window in await desk.backend.windows()}
        pid = await desk.backend.launch(fill(target), list(map(fill, words)), args.env or {}, args.cwd)
        window = await _its_window(request, pid, before, patience, longest)
        if window is None:
            return Result("Started, but no window has appeared. Use wait_for if one is to come.")
        if not window.active:
            with suppress(ToolError):  # It may have been a splash screen, and gone by now.
                await desk.backend.activate(window)
        if request.caller.observes:
            await _let_tree_grow(request, desk.screen.place_of(window))
        return await _as_it_is(request, window)

    if request.caller.secrets.named_in(" ".join([target, *words])):
        raise BadArguments("A secret never goes on a command line, which every program can read. Use type.")
    summary = " ".join(["Launch", *map(quote, [target, *words])])
    # A rule for an app covers the program of that name on the PATH, not a file that is called the same.
    return Plan(summary, run, Effect.LAUNCH, place=Place(app=target, private=desk.private), seconds=longest)


def _plan(request: Request, plan: Plan, window: Window) -> Plan:
    plan.place = request.desk.screen.place_of(window)
    plan.replay = aiming.replay(request, Target(plan.place))
    return plan


async def _as_it_is(request: Request, window: Window) -> Result:
    now = await request.desk.window_of(request.desk.screen.place_of(window))
    return Result(window_line(request, now) if now else "The window has closed.", now)


def _new_box(request: Request, window: Window) -> Box:
    args, space, box = request.args, request.space, window.box
    if args.x is None and not (args.width or args.height):
        raise BadArguments("To move a window, give x and y. To resize it, give width and height.")
    corner = Point(box.left, box.top) if args.x is None or args.y is None else space.to_screen(args.x, args.y)
    width = round(args.width * space.scale_x) if args.width else box.width
    height = round(args.height * space.scale_y) if args.height else box.height
    return Box.of_size(*corner, width, height)


def _words(args: list[str] | str) -> list[str]:
    if isinstance(args, list):
        return args
    try:
        # Backslashes in a Windows path are not escapes.
        return shlex.split(args.replace("\\", "\\\\") if os.name == "nt" else args)
    except ValueError as error:
        raise BadArguments(f"Cannot split args {quote(args)}: {error}. Pass a list.") from None


async def _program(request: Request, target: str) -> str:
    """An app may also be named as the menu names it."""
    if shutil.which(target) or Path(target).name != target:
        return target
    named = (app.target for app in await request.desk.backend.apps() if app.name.casefold() == target.casefold())
    return next(named, target)


async def _its_window(
    request: Request, pid: int | None, before: dict[int, Window], patience: float, longest: float
) -> Window | None:
    desk, started = request.desk, time.monotonic()
    deadline = started + patience
    while time.monotonic() < deadline:
        family = _family(pid)
        if pid and not family:
            deadline = min(deadline, time.monotonic() + _HANDOVER_PATIENCE)
        for window in await desk.backend.windows():
            old = before.get(window.id)
            if old is None:
                is_its = not family or window.pid is None or window.pid in family
            else:
                is_its = not family and window.active and (not old.active or old.title != window.title)
            if is_its and window.splash:
                deadline = started + longest
            elif is_its and not desk.screen.holds_approval(window):
                return window
        await asyncio.sleep(aiming.POLL)
    return None


async def _let_tree_grow(request: Request, place: Place) -> None:
    """Qt offers its elements a moment after its window. A model that is told of none would go by pictures."""
    deadline = time.monotonic() + (0 if place.terminal else _TREE_PATIENCE)
    with suppress(ToolError):
        while time.monotonic() < deadline and not (await request.desk.backend.read(place)).elements:  # noqa: ASYNC110
            await asyncio.sleep(aiming.POLL)


def _family(pid: int | None) -> set[int]:
    """The process and all that it has started, for as long as it runs."""
    with suppress(psutil.Error):
        if pid and (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return {pid, *(child.pid for child in process.children(recursive=True))}
    return set()
