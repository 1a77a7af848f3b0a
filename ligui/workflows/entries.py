"""Fields that were filled in must still hold their values when the form is sent."""

import re
from dataclasses import replace

from ligui.core.elements import FIELD_ROLES, Element, quote
from ligui.core.errors import ToolError
from ligui.surface.protocol import Snapshot, in_one_document

FILLING = frozenset({"type", "set_value", "select_option", "fill_form"})


class Entries:
    """An app may overwrite one field when another changes, as a product's default quantity does."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Element, str | None]] = {}

    def filled(self, field: Element) -> None:
        """The tool reads it back. What it shows at the next look is what it must keep."""
        for key, (earlier, held) in self._held.items():
            if earlier.name == field.name:  # The name now belongs to this one.
                self._held[key] = replace(earlier, name=""), held
        self._held[field.key] = field, None

    def clear(self) -> None:
        self._held.clear()

    def verify(self, snapshot: Snapshot) -> None:
        for key, (filled, held) in self._held.items():
            if (field := same_field(filled, snapshot)) and field.value is not None:
                if held is None:
                    self._held[key] = filled, field.value
                elif not same_entry(held, field.value):
                    raise ToolError(
                        f"Not sent: {field} was filled with {quote(held)}, and now holds {quote(field.value)}. "
                        "If the app is meant to change it, add `may_change: true` to the step that fills it."
                    )


def same_field(field: Element, snapshot: Snapshot) -> Element | None:
    """Itself, or else the only one of its name in the same web page, which may draw its fields anew."""
    itself = next((other for other in snapshot.elements if other.key == field.key), None)
    if itself or not (field.name and snapshot.place.url):
        return itself
    namesakes = [other for other in snapshot.elements if (other.role, other.name) == (field.role, field.name)]
    return namesakes[0] if len(namesakes) == 1 and in_one_document(namesakes[0], field) else None


def stays_in_form(element: Element | None) -> bool:
    """Whether an action on it only goes on filling in, and so leaves the other fields as they are."""
    return element is not None and element.role in FIELD_ROLES


def same_entry(one: str, other: str) -> bool:
    """But for spacing, case and the zeros that end a fraction."""
    one, other = ("".join(text.split()).casefold() for text in (one, other))
    return one == other or bool(re.fullmatch(rf"{re.escape(one)}{'0*' if '.' in one else '[.,]0+'}", other))
