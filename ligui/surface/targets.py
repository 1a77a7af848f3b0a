"""Resolving what a call aims at, and checking after an approval that it is still that."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ligui.core.caller import Caller
from ligui.core.elements import FIELD_ROLES, Element, Locator, Place, quote
from ligui.core.errors import StaleTarget, TargetNotFound, ToolError
from ligui.core.geometry import Box, Point
from ligui.surface import crops, matching
from ligui.surface.outline import ancestors, index_of, subtree
from ligui.surface.protocol import Snapshot
from ligui.surface.scene import Scene
from ligui.surface.space import Space

Aim = str | Locator | Point
"""A ref, a lasting target, or a point of the screen."""
Within = Place | Callable[[], Awaitable[Place]] | None
"""Where to look. A function is asked again at each try, since the window too may be yet to come."""

_FIRST_POLL, _SLOWEST_POLL = 0.01, 0.2
_REDRAW_PATIENCE = 0.7
_POINT_MARK = 12
_VALUE_STATES = {"checked", "mixed", "selected", "disabled"}
_LARGE = (200, 100)


@dataclass
class Target:
    place: Place
    element: Element | None = None
    point: Point | None = None
    """Set when the call aimed at a point; `element` is then what lies under it, if anything."""
    locator: Locator | None = None
    snapshot: Snapshot | None = None
    crop: str | None = None
    middle: Point | None = None
    """Of the window, for a pointer action that names only that."""

    @property
    def spot(self) -> Point | None:
        """Where the pointer goes."""
        box = self.element.box if self.element else None
        return self.point or (box.center if box else self.middle)

    @property
    def mark(self) -> Box | None:
        if self.point:
            return Box.around(self.point, _POINT_MARK)
        return self.element.box if self.element else None

    def __str__(self) -> str:
        return str(self.locator if self.element and self.locator else self.element or "the marked point")


async def resolve(
    scene: Scene,
    caller: Caller,
    aim: Aim,
    within: Within = None,
    *,
    space: Space | None = None,
    plain: bool = False,
    seek: Callable[[Snapshot], Awaitable[bool]] | None = None,
) -> Target:
    """`space` is the one that a point was given in. A `plain` point is taken without looking at what lies there.

    `seek` is given each snapshot that lacks the target, and says whether it is still trying to bring it on show.
    """
    if isinstance(aim, Point):
        return await _at_point(scene, caller, aim, space, plain)
    if isinstance(aim, str):
        return await _by_ref(scene, caller, aim)
    deadline, pause = time.monotonic() + caller.wait, _FIRST_POLL
    everything = False
    while True:
        snapshot = None
        try:
            place = await within() if callable(within) else within
            if aim.image and not (aim.role or aim.name or aim.text):
                return await _by_picture(scene, aim, place)
            snapshot = await scene.snapshot(caller, place, everything=everything)
            return _by_description(aim, snapshot, caller)
        except TargetNotFound:
            if everything and snapshot and seek and await seek(snapshot):
                pause = _FIRST_POLL
            elif everything and time.monotonic() >= deadline:
                raise
        if everything:
            await asyncio.sleep(pause)
        everything, pause = True, min(pause * 1.5, _SLOWEST_POLL)


async def confirm(scene: Scene, caller: Caller, target: Target) -> None:
    """Refocus, and raise `StaleTarget` if the target or its form differs from what was shown."""
    await scene.surface.refocus(target.place)
    if target.point:
        if (covering := await scene.surface.place(target.point)).id != target.place.id:
            raise _stale(f"{covering} now covers that point")
        if target.crop and not await _comes_back(scene, target.point, target.crop):
            raise _stale("what is at that point has changed")
    if target.element is None or target.snapshot is None:
        return
    now = await scene.snapshot(caller, target.snapshot.place, everything=not target.element.visible)
    same = next((element for element in now.elements if element.ref == target.element.ref), None)
    if same is None or (target.locator and target.locator.near and not _still_near(target.locator, same, now)):
        raise _stale(f"{target.element} is gone or has changed")
    if target.point and same.box and not same.box.holds(target.point):
        raise _stale(f"{same} has moved")
    present = {element.key: element for element in now.elements}
    for field in _form_of(target.element, target.snapshot):
        if field.key in present and _content(present[field.key]) != _content(field):
            raise _stale(f"{field} has changed")
    target.element, target.snapshot = same, now


def _found(element: Element, snapshot: Snapshot, caller: Caller) -> Target:
    locator = None if caller.kind == "code" else matching.describe(element, snapshot)
    return Target(snapshot.place, element, locator=locator, snapshot=snapshot)


def _by_description(locator: Locator, snapshot: Snapshot, caller: Caller) -> Target:
    target = _found(matching.find(locator, snapshot), snapshot, caller)
    if locator.offset and target.element and (box := target.element.box):
        target.point = _spot_in(box, locator.offset)
        if target.point is None:
            raise TargetNotFound(f"{locator} is now too small to hold the spot {locator.offset}.")
        target.locator = target.locator and replace(target.locator, offset=locator.offset)
    return target


async def _by_picture(scene: Scene, locator: Locator, within: Place | None) -> Target:
    assert locator.image
    await scene.painted()
    frame = await scene.frame_of(within) if within else None
    # A blank or repeated patch can only be told from its like by where it was.
    point = _spot_in(frame, locator.offset) if frame and locator.offset else None
    if not (point and crops.look_alike(locator.image, await crops.crop_at(scene.surface, point))):
        point = await crops.find_crop(scene.surface, locator.image, frame)
    place = await scene.surface.place(point)
    if not matching.is_at(locator, place):
        raise TargetNotFound(f"The {locator} shows only in {place}, where it does not belong.")
    return Target(place, point=point, locator=locator, crop=locator.image)


async def _by_ref(scene: Scene, caller: Caller, ref: str) -> Target:
    place = scene.refs.place_of(ref)
    if place is None:
        raise TargetNotFound(f"There is no ref {quote(ref)}. Take a snapshot, and use a ref from it.")
    for everything in (False, True):
        snapshot = await scene.snapshot(caller, place, everything=everything)
        for element in snapshot.elements:
            if element.ref == ref:
                return _found(element, snapshot, caller)
    raise StaleTarget(f"The element of ref {ref} is gone or has changed. Take a new snapshot.")


async def _at_point(scene: Scene, caller: Caller, point: Point, space: Space | None, plain: bool) -> Target:
    bounds = await scene.surface.bounds()
    if not bounds.holds(point):
        space = space or await scene.space(caller)
        raise ToolError(
            f"The point {tuple(space.from_screen(point))} is off the screen, which spans "
            "x {0} to {2} and y {1} to {3}.".format(*space.box_from_screen(bounds))
        )
    target = Target(await scene.surface.place(point), point=point)
    if caller.kind in ("model", "person") and not plain:
        target.snapshot = await scene.snapshot(caller, target.place)
        target.element = matching.element_at(point, target.snapshot.elements)
        target.crop = await crops.crop_at(scene.surface, point)
        if target.element:
            described = matching.describe(target.element, target.snapshot)
            target.locator = replace(described, offset=_offset(point, target.element))
        else:
            frame = await scene.frame_of(target.place)
            offset = (point.x - frame.left, point.y - frame.top) if frame else None
            target.locator = matching.placed(Locator(image=target.crop, offset=offset), target.place)
    return target


async def _comes_back(scene: Scene, point: Point, crop: str) -> bool:
    """A window that has just been raised needs a moment to draw itself as it was."""
    deadline = time.monotonic() + _REDRAW_PATIENCE
    while not crops.look_alike(crop, await crops.crop_at(scene.surface, point)):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(_FIRST_POLL * 3)
    return True


def _spot_in(box: Box, offset: tuple[int, int]) -> Point | None:
    spot = Point(box.left + offset[0], box.top + offset[1])
    return spot if box.holds(spot) else None


def _offset(point: Point, element: Element) -> tuple[int, int] | None:
    """A button does the same wherever it is hit. A map or a page of text does not."""
    box = element.box
    if box and ("multiline" in element.states or _is_large(box)):
        return point.x - box.left, point.y - box.top
    return None


def _is_large(box: Box) -> bool:
    return box.width >= _LARGE[0] and box.height >= _LARGE[1]


def _still_near(locator: Locator, element: Element, snapshot: Snapshot) -> bool:
    return any(found is element for found in matching.matches(locator, snapshot.elements))


def _form_of(element: Element, snapshot: Snapshot) -> list[Element]:
    elements = snapshot.elements
    above = ancestors(elements, index_of(elements, element))
    if (form := next((i for i in above if elements[i].role in ("form", "dialog")), None)) is not None:
        return [element, *(field for field in subtree(elements, form) if field.role in FIELD_ROLES)]
    # With no form to go by, leave out what moves by itself, such as a clock or a player's position.
    fields = (field for field in elements if field.role in FIELD_ROLES and field.role != "slider")
    return [element, *(field for field in fields if "readonly" not in field.states)]


def _content(element: Element) -> tuple[str | None, set[str]]:
    return element.value, _VALUE_STATES.intersection(element.states)


def _stale(reason: str) -> StaleTarget:
    return StaleTarget(f"Not sent: since it was proposed, {reason}. Look again.")
