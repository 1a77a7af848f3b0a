"""From a call's fields to the window, element or point that it means."""

import asyncio
import time
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from ligui.core.elements import Locator, Place, quote
from ligui.core.errors import AmbiguousTarget, BadArguments, TargetNotFound, ToolError
from ligui.core.geometry import Point
from ligui.surface import matching, targets
from ligui.surface.targets import Target
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.plan import Request

POLL = 0.02
_AIMING_FIELDS = "ref role name near x y title hwnd app target to to_ref to_x to_y space"
_TITLE_PATIENCE = 2.0
_ALIKE = 0.4
_LISTED = 12


def locator_of(request: Request) -> Locator | None:
    """The element that the call names, if it names one."""
    args = request.args
    if isinstance(args.target, Locator):
        return args.target if _names_element(args.target) else None
    return Locator(args.role, args.name, args.near) if args.role or args.name else None


def names_window(request: Request) -> bool:
    args = request.args
    recorded = isinstance(args.target, Locator) and bool(args.target.app or args.target.window)
    return recorded or bool(args.hwnd or args.title or args.app)


async def window(request: Request) -> Window:
    """The window that the call names, waited for; else the one that is being worked in."""
    started = time.monotonic()
    while True:
        waited = time.monotonic() - started
        try:
            return await window_now(request, waited)
        except TargetNotFound:
            if waited >= request.caller.wait:
                raise
        await asyncio.sleep(POLL)


async def window_now(request: Request, waited: float = 0.0) -> Window:
    args, desk = request.args, request.desk
    windows = await desk.backend.windows()
    if not names_window(request):
        front = await working_place(request)
        found, wanted = [w for w in windows if str(w.id) == front.id], "has the focus"
    elif isinstance(args.target, Locator):
        patient = waited < min(_TITLE_PATIENCE, request.caller.wait)
        found = _as_recorded(args.target, windows, patient=patient)
        wanted = _described(args.target.window, args.target.app)
    else:
        found = [w for w in windows if args.hwnd in (None, w.id) and _is_of(w, args.app)]
        found = _titled(args.title, found) if args.title else found[:1]
        wanted = f"has hwnd {args.hwnd}" if args.hwnd else _described(args.title, args.app)
    if not found:
        raise TargetNotFound(f"No window {wanted}. Open windows: {_listed(windows) or 'none'}.")
    if len(found) > 1:
        raise AmbiguousTarget(f"More than one window {wanted}: {_listed(found)}. Give its hwnd.")
    refuse_approvals(request, desk.screen.place_of(found[0]))
    return found[0]


async def working_place(request: Request) -> Place:
    screen = request.desk.screen
    return await (screen.place() if request.caller.kind == "code" else screen.working_window())


async def named_place(request: Request) -> Place | None:
    return request.desk.screen.place_of(await window(request)) if names_window(request) else None


async def target(request: Request) -> Target | None:
    """The element or point that the call aims at."""
    args = request.args
    point = None if args.x is None or args.y is None else request.space.to_screen(args.x, args.y)
    ref = args.ref or (args.target if isinstance(args.target, str) else None)
    locator = locator_of(request)
    if point and (ref or locator):
        raise BadArguments("Give one target: a ref, or role and name, or x and y.")
    aim = ref or locator or point
    found = await resolve(request, aim) if aim else None
    if ref and locator and found and found.element and not matching.matches(locator, [found.element]):
        raise TargetNotFound(f"The ref {ref} is {found.element}, not {locator}. Give one or the other.")
    return found


def points(request: Request) -> list[Point]:
    """Those that the call gives by number."""
    pairs = (request.args.x, request.args.y), (request.args.to_x, request.args.to_y)
    return [request.space.to_screen(x, y) for x, y in pairs if x is not None and y is not None]


async def required_target(request: Request) -> Target:
    if found := await target(request):
        return found
    raise BadArguments(f"{request.args.action} needs a target, such as a ref, or role and name.")


async def resolve(request: Request, aim: targets.Aim) -> Target:
    desk, caller = request.desk, request.caller
    started = time.monotonic()

    async def where() -> Place:
        if names_window(request):
            place = desk.screen.place_of(await window_now(request, time.monotonic() - started))
        else:
            place = await working_place(request)
        if isinstance(aim, Locator) and aim.image and caller.kind != "model":
            await desk.screen.refocus(place)  # A picture can only be found where it shows.
        elif isinstance(aim, Locator) and aim.role in (None, "text"):
            desk.read_by_eye.add(place.id)
        if isinstance(aim, Locator) and aim.name:
            desk.backend.look_for(aim.name)
        return place

    look = partial(targets.resolve, desk, caller, aim, where, space=request.space, plain=request.in_sequence)
    found = await look()
    # A button is often enabled a moment after its form is filled.
    while isinstance(aim, Locator) and _is_disabled(found) and time.monotonic() < started + caller.wait:
        await asyncio.sleep(POLL)
        found = await look()
    if isinstance(aim, Point) and (named := await named_place(request)) and named.id != found.place.id:
        raise ToolError(f"That point lies in {found.place}, not in {named}. Focus the window first.")
    refuse_approvals(request, found.place)
    if request.args.settle is False:
        found.crop = None  # In an app that is never still, no point looks the same after an approval.
    return found


async def under_pointer(request: Request) -> Target:
    place = await request.desk.screen.place(await request.desk.backend.cursor())
    refuse_approvals(request, place)
    return Target(place)


async def keyboard_target(request: Request) -> Target:
    """The window that the call names, or that has the focus."""
    if named := await named_place(request):
        return Target(named)
    place = await working_place(request)
    refuse_approvals(request, place)
    expected = request.desk.expected_in_front.get(request.caller)
    if expected and expected.app != place.app and await request.desk.window_of(expected):
        raise ToolError(
            f"Not sent: the focus has moved from {expected} to {place or 'no window'}. "
            "Look again, or name the window with `title`."
        )
    return Target(place)


def refuse_approvals(request: Request, place: Place) -> None:
    if request.caller.kind != "code" and request.desk.screen.holds_approval(place):
        raise ToolError(f"Refused: {place} holds ligui's approvals, and no agent may operate it. Use another window.")


def replay(request: Request, first: Target, second: Target | None = None) -> dict[str, Any] | None:
    """The call with lasting targets, or at least with points that mean the same to every caller."""
    if request.caller.kind == "code":
        return None
    arguments = request.args.spelt(without=_AIMING_FIELDS)
    for aimed, (whole, x, y) in ((first, ("target", "x", "y")), (second, ("to", "to_x", "to_y"))):
        if aimed and aimed.locator:
            arguments[whole] = aimed.locator
        elif aimed and aimed.point:
            arguments |= {x: aimed.point.x, y: aimed.point.y, "space": "screen"}
        elif aimed and aimed.place.id:
            arguments[whole] = matching.placed(Locator(), aimed.place)
    return arguments


def describe(request: Request, aimed: Target) -> str:
    if aimed.element is None and aimed.point:
        return f"the point {tuple(request.space.from_screen(aimed.point))}"
    return str(aimed)


def refuse_disabled(aimed: Target) -> None:
    if aimed.point is None and _is_disabled(aimed):
        raise ToolError(f"Not sent: {aimed} is disabled.")


def _is_disabled(aimed: Target) -> bool:
    return aimed.element is not None and "disabled" in aimed.element.states


def _names_element(locator: Locator) -> bool:
    return bool(locator.role or locator.name or locator.text or locator.image)


def _is_of(window: Window, app: str | None) -> bool:
    return not app or Place(app=window.app).in_app(app)


def _titled(title: str, windows: Sequence[Window]) -> list[Window]:
    exact = [window for window in windows if window.title == title]
    return exact or [window for window in windows if title.casefold() in window.title.casefold()]


def _as_recorded(locator: Locator, windows: Sequence[Window], *, patient: bool) -> list[Window]:
    """Titles change with the document. A dialog that has yet to open must not be mistaken for its parent."""
    title = (locator.window or "").lstrip("*")
    if not locator.app:
        return _titled(title, windows)
    of_app = [window for window in windows if _is_of(window, locator.app)]
    same = [window for window in of_app if window.title.lstrip("*") == title]
    alike = [window for window in of_app if SequenceMatcher(None, title, window.title).ratio() >= _ALIKE]
    return (same or alike or ([] if title and patient else of_app))[:1]


def _described(title: str | None, app: str | None) -> str:
    return " and ".join(filter(None, [app and f"belongs to {app}", title and f"is titled {quote(title)}"]))


def _listed(windows: Sequence[Window]) -> str:
    return ", ".join(f"{quote(window.title)} ({window.app}, hwnd {window.id})" for window in windows[:_LISTED])
