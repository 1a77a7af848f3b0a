"""The last step before an input: making sure that the window which was judged is the one that receives it."""

from ligui.core.elements import Element, Place
from ligui.core.errors import StaleTarget, ToolError
from ligui.core.geometry import Point
from ligui.surface.outline import ancestors, subtree
from ligui.surface.targets import Target
from ligui.tools.desktop import aiming
from ligui.tools.desktop.plan import Request

_LISTS = {"table", "treegrid", "tree", "list", "listbox"}
_FIRST_NOTCHES, _MOST_TURNS = 4, 24
_TURNED_BY_THE_WHEEL = {"combobox", "slider", "spinbutton"}
_INSET = 12


async def by_pointer(request: Request, target: Target) -> None:
    """Bring the target into view, and to the front if it is covered."""
    desk = request.desk
    if target.point and request.caller.kind == "code" and target.element is None:
        return
    if target.element and target.point is None:
        await _reveal(request, target)
    point = target.spot or await desk.backend.cursor()
    if not await _receives(request, target.place, point):
        await desk.screen.refocus(target.place)
        if not await _receives(request, target.place, point):
            raise StaleTarget(f"Not sent: {await desk.screen.place(point)} covers {target}. Move or close it.")


async def by_keyboard(request: Request, target: Target) -> None:
    screen = request.desk.screen
    front = await screen.place()
    if front.id != target.place.id:
        await screen.refocus(target.place)
        front = await screen.place()
        if front.id != target.place.id:
            raise StaleTarget(f"Not sent: {front} has the focus, not {target.place}.")
    aiming.refuse_approvals(request, front)


async def _receives(request: Request, place: Place, point: Point) -> bool:
    under = await request.desk.screen.place(point)
    # A menu is a window of its own, though in no list of windows.
    if under.id == place.id or (under.app == place.app and await request.desk.window_of(under) is None):
        aiming.refuse_approvals(request, under)
        return True
    return False


async def _reveal(request: Request, target: Target) -> None:
    desk, element = request.desk, target.element
    assert element
    bounds = await desk.screen.bounds()
    if element.visible and target.spot and bounds.holds(target.spot):
        return
    if element.visible and target.spot is None:
        raise ToolError(f"Not sent: its app does not say exactly where {element} is. Use set_value, keys, or x and y.")
    since = await desk.screen.checkpoint()
    await desk.screen.refocus(target.place)
    await desk.backend.reveal(element)
    await desk.screen.settle(since, painted=True)
    now = await desk.snapshot(request.caller, target.place)
    target.element = next((other for other in now.elements if other.ref == element.ref and other.visible), None)
    target.element = target.element or await _wheel_to(request, target.place, element)
    if target.spot is None or not bounds.holds(target.spot):
        raise ToolError(f"Not sent: {element} is not showing. Scroll to it or open its menu, or use invoke.")


async def _wheel_to(request: Request, place: Place, element: Element) -> Element | None:
    """For a list that does not scroll when asked: in longer and longer strides, and once past it in shorter ones."""
    desk, notches, overshot, seen = request.desk, 0, False, None
    for _ in range(_MOST_TURNS):
        elements = (await desk.snapshot(request.caller, place, everything=True)).elements
        at = next((index for index, other in enumerate(elements) if other.ref == element.ref), None)
        if at is None or elements[at].visible:
            return None if at is None else elements[at]
        holder = next((index for index in ancestors(elements, at) if elements[index].role in _LISTS), None)
        if holder is None or not (elements[holder].visible and (box := elements[holder].box)):
            return None
        inside, point = subtree(elements, holder), Point(box.left + _INSET, box.center.y)
        if any(e.role in _TURNED_BY_THE_WHEEL and e.box and e.box.left <= point.x for e in inside):
            return None
        shown = [index for index, e in enumerate(inside, holder) if e.visible and e.role == element.role]
        if not shown or shown == seen or shown[0] < at < shown[-1] or not await _receives(request, place, point):
            return None
        sign, seen = 1 if at < shown[0] else -1, shown
        overshot |= sign * notches < 0
        notches = sign * (max(1, abs(notches) // 2) if overshot else 2 * abs(notches) or _FIRST_NOTCHES)
        since = await desk.screen.checkpoint()
        await desk.hands.glide(point, 0)
        await desk.backend.scroll(0, notches)
        await desk.screen.settle(since, painted=True)
    return None
