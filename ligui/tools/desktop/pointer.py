"""The actions of the mouse."""

import asyncio

from ligui.core.elements import Locator
from ligui.core.errors import BadArguments, ToolError
from ligui.core.tool import Fill, Result
from ligui.surface.targets import Target
from ligui.tools.desktop import aiming, writing
from ligui.tools.desktop.keyboard import caution_for
from ligui.tools.desktop.keys import parse_chord
from ligui.tools.desktop.plan import Plan, Request, lasting

_DRAG_SECONDS = 0.25
_DROP_PAUSE = 0.05  # Toolkits ask the window under the pointer whether it accepts, and need its answer first.
_PRESSED = {"button", "checkbox", "radio", "switch", "link", "menuitem", "tab"}
_DIRECTIONS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}


async def click(request: Request) -> Plan:
    args, hands = request.args, request.desk.hands
    target, keys, count = await _target(request), _modifiers(request), args.count or 1
    aiming.refuse_disabled(target)
    element = target.element
    is_pressed = bool(element and element.role in _PRESSED)
    is_plain = count == 1 and not keys and args.button in (None, "left")
    if is_pressed and is_plain and element and element.visible and target.spot is None:
        return await writing.invoke(request)  # Its app does not say where it is.

    async def run(_: Fill) -> Result:
        await _go_to(request, target)
        # A second click would open a row or select a word. On a button, or a bare point, it may be meant to be quick.
        if count > 1 or (element and not is_pressed and await hands.is_at_last_press()):
            await hands.outwait_double_click()
        async with hands.holding(keys):
            for _press in range(count):
                async with hands.holding(button=args.button or "left"):
                    await asyncio.sleep(args.duration or 0)
        return await _where(request)

    words = [*keys, *([args.button] if args.button not in (None, "left") else []), *(["double"] * (count == 2))]
    verb = "-".join([*map(str, words), "click"]).capitalize()
    times = f" {count} times" if count > 2 else ""
    summary = f"{verb} {_what(request, target)}{times}{lasting(args.duration)}"
    return _plan(request, Plan(summary, run, seconds=count * (args.duration or 0)), target)


async def move(request: Request) -> Plan:
    target = await aiming.required_target(request)

    async def run(_: Fill) -> Result:
        await _go_to(request, target, request.args.duration or 0)
        return await _where(request)

    return _plan(request, Plan(f"Move the pointer to {_what(request, target)}", run), target)


async def rawmove(request: Request) -> Plan:
    args = request.args
    if args.dx is None and args.dy is None:
        raise BadArguments("rawmove needs dx or dy.")
    dx, dy = args.dx or 0, args.dy or 0

    async def run(_: Fill) -> Result:
        await request.desk.hands.nudge(dx, dy, args.duration or 0)
        return await _where(request)

    # Raw motion is read by the window that has the focus, wherever the pointer is.
    target = await aiming.keyboard_target(request)
    return Plan(f"Move the mouse by ({dx}, {dy}){lasting(args.duration)}", run, targets=[target])


async def down(request: Request) -> Plan:
    args, hands = request.args, request.desk.hands
    target, button = await _target(request), args.button or "left"

    async def run(_: Fill) -> Result:
        await _go_to(request, target)
        await hands.button_down(button)
        if args.duration:
            await asyncio.sleep(args.duration)
            await hands.button_up(button)
        return await _where(request)

    summary = f"Hold the {button} button on {_what(request, target)}{lasting(args.duration)}"
    return _plan(request, Plan(summary, run), target)


async def up(request: Request) -> Plan:
    target, button = await _target(request), request.args.button or "left"

    async def run(_: Fill) -> Result:
        await _go_to(request, target)
        await request.desk.hands.button_up(button)
        return await _where(request)

    return _plan(request, Plan(f"Release the {button} button on {_what(request, target)}", run), target)


async def scroll(request: Request) -> Plan:
    args, desk = request.args, request.desk
    if not (args.amount or args.direction):
        raise BadArguments("scroll needs a direction, or an amount of notches: positive is up.")
    direction = args.direction or ("up" if (args.amount or 0) > 0 else "down")
    notches, keys = abs(args.amount or desk.settings.scroll_step), _modifiers(request)
    target = await _target(request)

    async def run(_: Fill) -> Result:
        await _go_to(request, target)
        async with desk.hands.holding(keys):
            await desk.backend.scroll(*(notches * sign for sign in _DIRECTIONS[direction]))
        return await _where(request)

    verb = "-".join([*keys, "scroll"]).capitalize()
    return _plan(request, Plan(f"{verb} {direction} by {notches} on {_what(request, target)}", run), target)


async def drag(request: Request) -> Plan:
    args, hands = request.args, request.desk.hands
    start, end, keys = await _target(request), await _drop_target(request), _modifiers(request)

    async def run(_: Fill) -> Result:
        if end.spot is None or (end.element and not end.element.visible):
            raise ToolError(f"Not sent: {end} is not showing.")
        if (under := await request.desk.screen.place(end.spot)).id != end.place.id:
            raise ToolError(f"Not sent: {under} covers {end}.")
        await _go_to(request, start)
        async with hands.holding(keys, args.button or "left"):
            await hands.glide(end.spot, _DRAG_SECONDS if args.duration is None else args.duration)
            await asyncio.sleep(_DROP_PAUSE)
        return await _where(request)

    crosses = end.place.app != start.place.app
    if crosses and request.caller.refuses(end.place):
        raise ToolError(f"Denied by the policy, and not sent: a drop into {end.place}.")
    verb = "-".join([*keys, *([args.button] if args.button else []), "drag"]).capitalize()
    return Plan(
        f"{verb} {_what(request, start)} to {_what(request, end)}",
        run,
        targets=[start, end],
        pointer=True,
        replay=aiming.replay(request, start, end),
        caution=f"It drops into another app: {end.place}." if crosses else caution_for(request, args.key),
    )


async def _target(request: Request) -> Target:
    """With only a window named, its middle; with nothing, wherever the pointer is."""
    if found := await aiming.target(request):
        return found
    if not aiming.names_window(request):
        return await aiming.under_pointer(request)
    window = await aiming.window(request)
    return Target(request.desk.screen.place_of(window), middle=window.box.center)


async def _drop_target(request: Request) -> Target:
    args = request.args
    point = None if args.to_x is None or args.to_y is None else request.space.to_screen(args.to_x, args.to_y)
    aim = args.to_ref or args.to or point
    if aim is None:
        raise BadArguments("drag needs its end: to_ref, or to_x and to_y.")
    # The end may lie in another window than the start.
    alone = args.model_copy(
        update={"title": None, "hwnd": None, "app": None, "target": aim if isinstance(aim, Locator) else None}
    )
    return await aiming.resolve(Request(request.desk, request.caller, alone, request.space), aim)


def _modifiers(request: Request) -> list[str]:
    return parse_chord(request.args.key) if request.args.key else []


def _what(request: Request, target: Target) -> str:
    if target.middle:
        return "the middle of the window"
    return aiming.describe(request, target) if target.element or target.point else "what is under the pointer"


def _plan(request: Request, plan: Plan, target: Target) -> Plan:
    plan.targets, plan.pointer, plan.caution = [target], True, caution_for(request, request.args.key)
    if target.element or target.spot:
        plan.replay = aiming.replay(request, target)
    return plan


async def _go_to(request: Request, target: Target, duration: float = 0) -> None:
    if target.spot:
        await request.desk.hands.glide(target.spot, duration)


async def _where(request: Request) -> Result:
    point = request.space.from_screen(await request.desk.backend.cursor())
    return Result(f"The pointer is at {tuple(point)}.", point)
