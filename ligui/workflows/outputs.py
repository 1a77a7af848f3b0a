"""From the values that a run returned to steps that read them off the screen."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from ligui.core.elements import FIELD_ROLES
from ligui.core.errors import TargetError
from ligui.surface import matching
from ligui.surface.layout import Layout
from ligui.surface.protocol import Snapshot
from ligui.workflows import conditions, templates
from ligui.workflows.binding import Slot, occurrences
from ligui.workflows.drafts import Draft, target_of
from ligui.workflows.expectations import generalised
from ligui.workflows.script import Read, Reading
from ligui.workflows.templates import WANTED

_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d+)?")
_LONGEST = 300


def add_reads(output: Any, drafts: Sequence[Draft], slots: Sequence[Slot]) -> tuple[list[Slot], list[str]]:
    """Gives the values that later steps may have typed, and the names of those that are nowhere to be seen."""
    learnt, missing = [], []
    for name, value in _named_values(output):
        found = {i: hit for i, draft in enumerate(drafts) if (hit := _find(name, value, draft.after, slots))}
        if not found:
            missing.append(name)
            continue
        index = _best_moment(found, drafts)
        reading, text = found[index]
        drafts[index].reads.append(Read(read=reading))
        learnt += [Slot(name, text, known_from=index + 1)] if isinstance(text, str) else []
    return learnt, missing


def _best_moment(found: dict[int, tuple[Reading, Any]], drafts: Sequence[Draft]) -> int:
    """Where the value last came into view, before any step used it. Earlier may be chance, and later a leftover."""
    first = min(found)
    text = found[first][1]
    users = (
        index
        for index in range(first + 1, len(drafts))
        if isinstance(text, str) and any(occurrences(text, t) for _, t in templates.texts(drafts[index].arguments))
    )
    used_at = next(users, len(drafts))
    return max(index for index in found if index < used_at and index - 1 not in found)


def _named_values(output: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(output, dict):
        for key, value in output.items():
            yield from _named_values(value, f"{name}_{key}" if name else str(key))
    elif output is not None:
        yield re.sub(r"\W+|^(?=\d)", "_", name) or "result", output


def _find(name: str, value: Any, snapshot: Snapshot, slots: Sequence[Slot]) -> tuple[Reading, Any] | None:
    """The first way of reading that gives this very value."""
    values = {slot.name: slot.value for slot in slots}
    ways = _tables(name, snapshot) if isinstance(value, list) else _ways(name, value, snapshot, slots)
    for reading in ways:
        with suppress(TargetError):
            read = conditions.read(reading, snapshot, values)
            if _same_rows(value, read) if isinstance(value, list) else _is_all_of(value, read):
                return reading, read
    return None


def _ways(name: str, value: Any, snapshot: Snapshot, slots: Sequence[Slot]) -> Iterator[Reading]:
    layout = Layout(snapshot.elements)
    for index, element in enumerate(snapshot.elements):
        if element.role in FIELD_ROLES or (element.name and element.value):
            if _spans(value, element.value or ""):
                target = target_of(matching.describe(element, snapshot))
                yield Reading(into=name, target=templates.map_texts(target, lambda _, text: generalised(text, ())))
            continue
        for text in conditions.texts_of(element):
            for span in _spans(value, text) if len(text) <= _LONGEST else ():
                pattern = generalised(text, slots, {span: WANTED})
                if any(map(str.isalpha, templates.literal(pattern))):
                    yield Reading(into=name, shows=pattern)
                else:
                    labels = (layout.label(index), snapshot.elements[index - 1].name if index else None)
                    worded = (label for label in labels if label and not any(map(str.isdigit, label)))
                    yield from (Reading(into=name, beside=templates.escape(label)) for label in worded)


def _tables(name: str, snapshot: Snapshot) -> Iterator[Reading]:
    for element in snapshot.elements:
        if element.role in ("table", "grid", "columnheader"):
            yield Reading(into=name, table=templates.escape(element.name))


def _is_all_of(value: Any, text: str) -> bool:
    """But for signs around it, such as a currency's."""
    return any(not any(map(str.isalnum, text[:start] + text[end:])) for start, end in _spans(value, text))


def _same_rows(rows: list[Any], table: list[dict[str, str]]) -> bool:
    def is_shown(row: Any, cells: dict[str, str]) -> bool:
        wanted = row.values() if isinstance(row, dict) else row if isinstance(row, list) else [row]
        return all(any(_spans(value, cell) for cell in cells.values()) for value in wanted if value not in ("", None))

    return bool(rows) and len(rows) == len(table) and all(map(is_shown, rows, table))


def _spans(value: Any, text: str) -> list[tuple[int, int]]:
    """A number is also found as the screen writes it: 1234.5 as 1,234.50."""
    if type(value) in (int, float) and value >= 0:
        amounts = (found for found in _AMOUNT.finditer(text) if found.span() in occurrences(found[0], text))
        return [found.span() for found in amounts if Decimal(found[0].replace(",", "")) == Decimal(str(value))]
    return occurrences(" ".join(str(value).split()), text)
