"""Making recorded actions fit another day and another row."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ligui.core.errors import TargetError
from ligui.surface import matching
from ligui.surface.layout import Layout
from ligui.surface.outline import index_of
from ligui.workflows import conditions, templates
from ligui.workflows.binding import Slot, occurrences, with_holes
from ligui.workflows.drafts import Draft
from ligui.workflows.script import Target
from ligui.workflows.templates import ANYTHING, CODE, Hole

_SWITCHES = ("checkbox", "switch")
_ID = re.compile(r"#(\d+)\b|\((?!(?:19|20)\d\d\))([A-Z-]*\d+)\)")
"""Such as #17, (3) or (C-204), but no year."""


def set_ticks(drafts: Sequence[Draft]) -> None:
    """A click on a check box becomes the state that it made, since tomorrow the box may begin ticked."""
    for draft in drafts:
        target = draft.arguments.get("target")
        is_plain_press = draft.action in ("click", "invoke") and draft.arguments.keys() == {"target"}
        if not (is_plain_press and isinstance(target, dict) and target.get("role") in _SWITCHES):
            continue
        with suppress(TargetError):
            locator = conditions.locator_for(templates.map_texts(target, lambda _, text: templates.escape(text)), {})
            was, now = ("checked" in matching.find(locator, seen).states for seen in (draft.before, draft.after))
            if was != now:
                entry = {"target": target, "value": str(now).lower()}
                is_web = draft.surface == "browser"
                draft.action, draft.arguments = ("fill_form", {"fields": [entry]}) if is_web else ("set_value", entry)


def loosen_names(drafts: Sequence[Draft], slots: Sequence[Slot]) -> None:
    """Where a parameter picks the target, the rest of its name may be that record's too: "Ada (#17)"."""
    values = {slot.name: slot.value for slot in slots if slot.item is None}
    for draft in drafts:
        target = draft.arguments.get("target")
        if not (isinstance(target, dict) and target.get("name")) or "nth" in target:
            continue
        holes = {hole.name for _, text in templates.texts(target) for hole in templates.holes(text)}
        if holes and holes <= values.keys():
            with suppress(TargetError):
                draft.arguments["target"] = _loosened(target, draft, values)


def _loosened(target: Target, draft: Draft, values: Mapping[str, str]) -> Target:
    """Only ids and the row's other cells give way. Raises `TargetError` if it could then not be told from others."""
    elements = draft.before.elements
    element = matching.find(conditions.locator_for(target, values), draft.before)
    cells = Layout(elements).beside(index_of(elements, element)) if "near" in target else []

    def loosen(words: str) -> str:
        holes = {found.span(found.lastindex or 0): CODE for found in _ID.finditer(words)}
        for cell in sorted(cells, key=len, reverse=True):
            for start, end in occurrences(cell, words) if cell != element.name else ():
                if not any(left < end and start < right for left, right in holes):
                    holes[start, end] = ANYTHING
        return with_holes(words, holes)

    parts = templates.parts(target["name"])
    looser = target | {"name": "".join(str(part) if isinstance(part, Hole) else loosen(part) for part in parts)}
    is_worded = templates.holes(target["name"]) or any(map(str.isalpha, templates.literal(looser["name"])))
    return looser if is_worded and conditions.find(looser, values, draft.before) is element else target
