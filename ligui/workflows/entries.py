"""Fields that were filled in must still hold their values when the form is sent."""

import re

from ligui.core.elements import FIELD_ROLES, Element, quote
from ligui.core.errors import ToolError
from ligui.surface.protocol import Snapshot

FILLING = frozenset({"type", "set_value", "select_option", "fill_form"})


class Entries:
    """An app may overwrite one field when another changes, as a product's default quantity does."""

    def __init__(self) -> None:
        self._held: dict[str, str | None] = {}

    def filled(self, field: Element) -> None:
        """The tool reads it back. What it shows at the next look is what it must keep."""
        self._held[field.key] = None

    def clear(self) -> None:
        self._held.clear()

    def verify(self, snapshot: Snapshot) -> None:
        for field in snapshot.elements if self._held else ():
            if field.key in self._held and field.value is not None:
                held = self._held[field.key]
                if held is None:
                    self._held[field.key] = field.value
                elif not same_entry(held, field.value):
                    raise ToolError(
                        f"Not sent: {field} was filled with {quote(held)}, and now holds {quote(field.value)}. "
                        "If the app is meant to change it, add `may_change: true` to the step that fills it."
                    )


def stays_in_form(element: Element | None) -> bool:
    """Whether an action on it only goes on filling in, and so leaves the other fields as they are."""
    return element is not None and element.role in FIELD_ROLES


def same_entry(one: str, other: str) -> bool:
    """But for spacing, case and the zeros that end a fraction."""
    one, other = ("".join(text.split()).casefold() for text in (one, other))
    return one == other or bool(re.fullmatch(rf"{re.escape(one)}{'0*' if '.' in one else '[.,]0+'}", other))
