"""A snapshot, or what changed between two, as a model reads it."""

from collections.abc import Sequence

from ligui.core.elements import Element, quote
from ligui.surface.protocol import Snapshot
from ligui.surface.space import Space

TEXT_CAP = 8000
_VALUE_CAP = 400
_GONE_LISTED = 10


def line(element: Element, space: Space | None = None) -> str:
    """`- button "Save" [ref=e4]`, with its box when a space is given."""
    parts = ["-", element.role, *([_clipped(element.name)] if element.name else [])]
    parts += [f"[{state}]" for state in element.states]
    parts += [f"[ref={element.ref}]"] if element.ref else []
    if space and element.box:
        parts.append("[box={},{},{},{}]".format(*space.box_from_screen(element.box)))
    return " ".join(parts) + (f": {_clipped(element.value)}" if element.value else "")


def render(snapshot: Snapshot, *, start: int = 0, cap: int = TEXT_CAP, space: Space | None = None) -> str:
    """Visible things first. `start` skips that many, which is how the rest is reached."""
    ordered = sorted(snapshot.elements, key=lambda element: not element.visible)[start:]
    lines = _within(cap, ordered, space)
    if left := len(ordered) - len(lines):
        lines.append(f"({left} more elements left out. For them, take a snapshot with start={start + len(lines)}.)")
    return "\n".join([heading(snapshot), *lines, *snapshot.notes])


def heading(snapshot: Snapshot) -> str:
    place = snapshot.place
    return f"Page {quote(place.title)} at {quote(place.url)}" if place.url else f"Window: {place}"


def changes(before: Snapshot | None, after: Snapshot, *, cap: int = TEXT_CAP) -> str:
    """Empty when nothing differs; the whole snapshot for another window or page."""
    earlier = {element.key: element for element in before.elements} if before else {}
    if before is None or before.place.id != after.place.id:
        return render(after, cap=cap)
    fresh = [element for element in after.elements if _differs(earlier.get(element.key), element)]
    if after.elements and len(fresh) == len(after.elements):
        return render(after, cap=cap)
    present = {element.key for element in after.elements}
    gone = [element for key, element in earlier.items() if key not in present and element.name]
    lines = [heading(after)] if before.place != after.place else []
    if fresh:
        shown = _within(cap, sorted(fresh, key=lambda element: not element.visible), None)
        lines += ["New or changed:", *shown]
        lines += [f"({len(fresh) - len(shown)} more changes left out.)"] if len(shown) < len(fresh) else []
    if gone:
        more = f" and {len(gone) - _GONE_LISTED} more" if len(gone) > _GONE_LISTED else ""
        lines.append(f"Gone: {', '.join(f'{e.role} {_clipped(e.name)}' for e in gone[:_GONE_LISTED])}{more}")
    return "\n".join(lines)


def _differs(old: Element | None, new: Element) -> bool:
    if old is None or (new.visible and not old.visible):
        return True
    return (old.role, old.name, old.value, old.states) != (new.role, new.name, new.value, new.states)


def _within(cap: int, elements: Sequence[Element], space: Space | None) -> list[str]:
    lines: list[str] = []
    top = min((element.depth for element in elements), default=0)
    for element in elements:
        text = " " * (element.depth - top) + line(element, space)
        cap -= len(text) + 1
        if cap < 0 and lines:
            break
        lines.append(text)
    return lines


def _clipped(text: str) -> str:
    return quote(text) if len(text) <= _VALUE_CAP else f"{quote(text[:_VALUE_CAP])}… ({len(text)} characters)"
