"""A snapshot, or what changed between two, as a model reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from ligui.core.elements import Element, quote
from ligui.surface.protocol import Snapshot
from ligui.surface.space import Space

TEXT_CAP = 8000
_LONGEST_TEXT = 400
_GONE_LISTED = 10
_FEW_ITEMS = 2
_FOLDED_LISTED = 25
_ROWS = {"row", "listitem"}
_FOLDS = {"row": {"cell", "gridcell", "columnheader", "rowheader"}, "combobox": {"option"}}
"""Children that are written on their parent's line, which fits three times as much of a table."""


@dataclass(slots=True)
class _Entry:
    """One line."""

    element: Element
    in_view: bool
    folded: list[Element] = field(default_factory=list)

    @property
    def content(self) -> list[object]:
        return [(part.role, part.name, part.value, part.states) for part in (self.element, *self.folded)]

    def written(self, space: Space | None) -> str:
        parts = self.folded[:_FOLDED_LISTED]
        names = [_clipped(part.name) + (f": {_clipped(part.value)}" if part.value else "") for part in parts]
        names += [f"{len(self.folded) - len(names)} more"] if len(names) < len(self.folded) else []
        kind = "options" if self.element.role == "combobox" else "cells"
        return line(self.element, space) + (f" {kind}: {' | '.join(names)}" if names else "")


def line(element: Element, space: Space | None = None) -> str:
    """`- button "Save" [ref=e4]`, with its box when a space is given."""
    parts = ["-", element.role, *([_clipped(element.name)] if element.name else [])]
    parts += [f"[{state}]" for state in element.states]
    parts += [f"[ref={element.ref}]"] if element.ref else []
    if space and element.box:
        parts.append("[box={},{},{},{}]".format(*space.box_from_screen(element.box)))
    return " ".join(parts) + (f": {_clipped(element.value)}" if element.value else "")


def heading(snapshot: Snapshot) -> str:
    place = snapshot.place
    return f"Page {_clipped(place.title)} at {_clipped(place.url)}" if place.url else f"Window: {str(place) or 'none'}"


def render(snapshot: Snapshot, *, start: int = 0, cap: int = TEXT_CAP, space: Space | None = None) -> str:
    """Visible things first. `start` skips that many lines, which is how the rest is reached."""
    lines = listing(snapshot.elements, start=start, cap=cap, space=space)
    return "\n".join([heading(snapshot), *lines, *snapshot.notes])


def listing(
    elements: Sequence[Element],
    *,
    start: int = 0,
    cap: int = TEXT_CAP,
    space: Space | None = None,
    in_full: Sequence[Element] = (),
) -> list[str]:
    """Elements that are asked for `in_full` get a line and a ref of their own, as all do when boxes are shown."""
    entries = _entries(elements, elements if space else in_full)
    if start and start >= len(entries):
        return [f"(There are only {len(entries)} lines, so none from start={start}.)"]
    lines, shown = _within(cap, entries, start, space)
    if left := len(entries) - start - shown:
        lines.append(f"({left} more lines left out. For them, call again with start={start + shown}.)")
    return lines


def changes(before: Snapshot | None, after: Snapshot, *, cap: int = TEXT_CAP) -> str:
    """Empty when nothing differs; the whole snapshot for another window or page."""
    if before is None or before.place.id != after.place.id:
        return render(after, cap=cap)
    earlier = {entry.element.key: entry for entry in _entries(before.elements)}
    entries = _entries(after.elements)
    present = {element.key for element in after.elements}
    if entries and present.isdisjoint(earlier):
        return render(after, cap=cap)
    lines = [heading(after)] if heading(before) != heading(after) else []
    moved = _reordered(before.elements, after.elements)
    if fresh := [e for e in entries if e.element.key in moved or _is_news(earlier.get(e.element.key), e)]:
        listed, shown = _within(cap, fresh, 0, None)
        lines += ["New or changed:", *listed]
        lines += [f"({len(fresh) - shown} more changes left out. A snapshot has them.)"] if shown < len(fresh) else []
    redrawn = {(entry.element.role, _label(entry)) for entry in fresh}
    gone = [(old.element.role, _label(old)) for key, old in earlier.items() if key not in present]
    if gone := [(role, label) for role, label in gone if label and (role, label) not in redrawn]:
        lines.append(f"Gone: {_enumerated(gone)}")
    return "\n".join([*lines, *(note for note in after.notes if note not in before.notes)])


def _enumerated(gone: Sequence[tuple[str, str]]) -> str:
    """The items of a menu that has closed would crowd out all else."""
    others = [(role, label) for role, label in gone if not role.startswith("menuitem")]
    items = len(gone) - len(others)
    named = [f"{role} {_clipped(label, 60)}" for role, label in (others if items > _FEW_ITEMS else gone)]
    more = f" and {len(named) - _GONE_LISTED} more" if len(named) > _GONE_LISTED else ""
    return ", ".join([*[f"{items} menu items"] * (items > _FEW_ITEMS), *named[:_GONE_LISTED]]) + more


def _entries(elements: Sequence[Element], in_full: Sequence[Element] = ()) -> list[_Entry]:
    """In the order in which they are listed. The edge of the view does not part a row from its contents."""
    apart = set(map(id, in_full))
    entries: list[_Entry] = []
    row: Element | None = None
    for element, following in zip_longest(elements, elements[1:]):
        is_leaf = following is None or following.depth <= element.depth
        row = element if element.role in _ROWS else row if row and element.depth > row.depth else None
        if id(element) not in apart:
            if entries and is_leaf and _folds_into(entries[-1].element, element):
                entries[-1].folded.append(element)
                continue
            if element.role == "cell" and not (is_leaf or element.name or element.states):
                continue  # Its contents say all.
        entries.append(_Entry(element, element.visible or bool(row and row.visible)))
    return sorted(entries, key=lambda entry: not entry.in_view)


def _folds_into(parent: Element, child: Element) -> bool:
    if child.role not in _FOLDS.get(parent.role, ()) or child.depth != parent.depth + 1:
        return False
    return all("span=" in state or (state == "selected" and parent.value) for state in child.states)


def _within(cap: int, entries: Sequence[_Entry], start: int, space: Space | None) -> tuple[list[str], int]:
    """Lines, and how many entries they hold."""
    lines: list[str] = []
    top = min((entry.element.depth for entry in entries), default=0)
    in_view = True
    for shown, entry in enumerate(entries[start:]):
        written = " " * (entry.element.depth - top) + entry.written(space)
        if (cap := cap - len(written) - 1) < 0 and shown:
            return lines, shown
        if in_view and not (in_view := entry.in_view):
            lines.append("Out of view:")
        lines.append(written)
    return lines, len(entries) - start


def _reordered(before: Sequence[Element], after: Sequence[Element]) -> set[str]:
    """The keys that stand at another place among those that stayed, as after a sort or a drag."""
    stayed = {element.key for element in before} & {element.key for element in after}
    old, new = ([element.key for element in side if element.key in stayed] for side in (before, after))
    return {key for key, former in zip(new, old, strict=False) if key != former}


def _is_news(old: _Entry | None, new: _Entry) -> bool:
    if old is None or (new.in_view and not old.in_view):
        return True
    if old.content == new.content:
        return False
    # That the focus has left is no news: it is told where it arrives.
    unfocused = replace(old.element, states=tuple(state for state in old.element.states if state != "focused"))
    return replace(old, element=unfocused).content != new.content


def _label(entry: _Entry) -> str:
    return entry.element.name or next((part.name for part in entry.folded if part.name), "")


def _clipped(text: str, longest: int = _LONGEST_TEXT) -> str:
    return quote(text) if len(text) <= longest else f"{quote(text[:longest])}… ({len(text)} characters)"
