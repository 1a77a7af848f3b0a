"""The last step before an input: making sure that the window which was judged is the one that receives it."""

from ligui.core.elements import Place
from ligui.core.errors import StaleTarget, ToolError
from ligui.core.geometry import Point
from ligui.surface.targets import Target
from ligui.tools.desktop import aiming
from ligui.tools.desktop.plan import Request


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
    since = await desk.screen.checkpoint()
    await desk.screen.refocus(target.place)
    await desk.backend.reveal(element)
    await desk.screen.settle(since, painted=True)
    now = await desk.snapshot(request.caller, target.place)
    target.element = next((other for other in now.elements if other.ref == element.ref and other.visible), None)
    if target.spot is None or not bounds.holds(target.spot):
        raise ToolError(f"Not sent: {element} is not showing. Scroll to it or open its menu, or use invoke.")
