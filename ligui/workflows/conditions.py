"""Whether a snapshot shows what a workflow expects, and the values that it reads there."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from pydantic import TypeAdapter, ValidationError

from ligui.core.elements import FIELD_ROLES, Element, Locator, quote
from ligui.core.errors import AmbiguousTarget, BadArguments, TargetError, TargetNotFound, explain
from ligui.surface import matching
from ligui.surface.layout import TICKS, Layout, plain
from ligui.surface.outline import index_of, subtree
from ligui.surface.protocol import Snapshot
from ligui.workflows import templates
from ligui.workflows.script import Condition, Reading, Target

Texts = Mapping[str, str]

_TABLES = ("table", "grid", "treegrid")
_BUSY = re.compile(
    r"(?i)^(saving|sending|loading|submitting|processing|uploading|working)\W*$|^(please wait|正在)"
    r"|(^\w+ing\b.*|中)(…|\.\.\.)$"
)
_LOCATOR = TypeAdapter(Locator)


def locator_for(target: Target, values: Texts) -> Locator:
    try:
        return _LOCATOR.validate_python(templates.map_texts(target, lambda _, text: templates.fill(text, values)))
    except ValidationError as error:
        raise BadArguments(f"Wrong target: {explain(error)}.") from None


def has_wildcards(target: Any) -> bool:
    name = target.get("name") if isinstance(target, dict) else None
    return isinstance(name, str) and any(hole.name in templates.WILDCARDS for hole in templates.holes(name))


def find(target: Target, values: Texts, snapshot: Snapshot) -> Element:
    """The one element that fits a target whose name may have wildcards."""
    locator = locator_for(target, values)
    if not (has_wildcards(target) and matching.is_at(locator, snapshot.place)):
        return matching.find(locator, snapshot)
    fits = templates.pattern(target["name"], values).fullmatch
    names = dict.fromkeys(e.name for e in snapshot.elements if locator.role in (None, e.role) and fits(e.name))
    fitting = [named for name in names if matching.matches(named := replace(locator, name=name), snapshot.elements)]
    if len(fitting) > 1:
        raise AmbiguousTarget(f"More than one element fits {locator}: {', '.join(map(str, fitting[:5]))}.")
    return matching.find(fitting[0] if fitting else locator, snapshot)


def is_busy(text: str) -> bool:
    """It says that the app is at work, and so nothing of the outcome."""
    return bool(_BUSY.search(text))


def evidence(condition: Condition, snapshot: Snapshot, values: Texts) -> list[str]:
    """The texts that make the condition true. Empty when it is false."""
    clauses = list(_clauses(condition, snapshot, values))
    return [text for clause in clauses for text in clause] if all(clauses) else []


def wording(condition: Condition, values: Texts) -> str:
    """The condition as a sentence's end: `it shows "Saved"`."""
    openings = {"says": "it says", "shows": "it shows", "gone": "it no longer shows"}
    openings |= {"title": "the title is", "url": "the address has"}
    said = [
        f"{opening} {quote(templates.fill(template, values))}"
        for key, opening in openings.items()
        if (template := getattr(condition, key))
    ]
    if condition.target is not None:
        holds = "is there" if condition.value is None else f"holds {quote(templates.fill(condition.value, values))}"
        said.append(f"{locator_for(condition.target, values)} {holds}")
    return " and ".join(said)


def read(reading: Reading, snapshot: Snapshot, values: Texts) -> Any:
    """Raises `TargetError` unless there is exactly one answer."""
    if reading.target is not None:
        return content(matching.find(locator_for(reading.target, values), snapshot), snapshot)
    if reading.table is not None:
        return _table(templates.fill(reading.table, values), snapshot)
    if reading.beside is not None:
        label, layout = templates.fill(reading.beside, values), Layout(snapshot.elements)
        labels = [i for i, e in enumerate(snapshot.elements) if e.role not in FIELD_ROLES and _named(e, label)]
        found = [content(value, snapshot) for i in labels if (value := layout.following(i))]
        return _only(found, f"a value beside {quote(label)}")
    pattern = templates.pattern(reading.shows or "", values)
    found = [hit[1] for text in shown_texts(snapshot) if (hit := pattern.search(text))]
    return _only(found, quote(templates.fill(reading.shows or "", values)))


def shown_texts(snapshot: Snapshot) -> Iterator[str]:
    for element in snapshot.elements:
        yield from texts_of(element)


def texts_of(element: Element) -> list[str]:
    """Its lines, as the app wrote them. What was typed into a field is no evidence of anything."""
    editable = element.role in FIELD_ROLES and "readonly" not in element.states
    lines = [*element.name.splitlines(), *("" if editable else element.value or "").splitlines()]
    return [" ".join(line.split()) for line in lines if line.strip()]


def content(element: Element, snapshot: Snapshot) -> str:
    if element.role in TICKS:
        return str("checked" in element.states).lower()
    if element.value is not None or element.role in FIELD_ROLES:
        return element.value or ""
    inside = subtree(snapshot.elements, index_of(snapshot.elements, element))
    return " ".join(other.name for other in inside[1:] if other.role == "text") or element.name


def _clauses(condition: Condition, snapshot: Snapshot, values: Texts) -> Iterator[list[str]]:
    def pattern(template: str) -> re.Pattern[str]:
        return templates.pattern(template, values)

    for template, fits in ((condition.says, re.Pattern.fullmatch), (condition.shows, re.Pattern.search)):
        if template and not templates.fill(template, values).strip():
            yield [""]  # An empty value cannot be seen. It holds at all times, and so vouches for nothing.
        elif template:
            yield list(filter(partial(fits, pattern(template)), shown_texts(snapshot)))
    if condition.gone:
        yield [] if any(map(pattern(condition.gone).search, shown_texts(snapshot))) else ["gone"]
    if condition.title:
        yield list(filter(pattern(condition.title).fullmatch, [snapshot.place.title]))
    if condition.url:
        address = snapshot.place.url
        yield [address] if any(map(pattern(condition.url).search, (address, unquote_plus(address)))) else []
    if condition.target is not None:
        yield _target_clause(condition.target, condition.value, snapshot, values)


def _target_clause(target: Target, value: str | None, snapshot: Snapshot, values: Texts) -> list[str]:
    with suppress(TargetError):
        element = matching.find(locator_for(target, values), snapshot)
        if value is None:
            return [str(element)]
        held = content(element, snapshot)
        if any(hole.name in templates.WILDCARDS for hole in templates.holes(value)):
            return [held] if templates.pattern(value, values).fullmatch(" ".join(held.split())) else []
        return [held] if held.splitlines() == templates.fill(value, values).splitlines() else []
    return []


def _table(name: str, snapshot: Snapshot) -> list[dict[str, str]]:
    layout, found = Layout(snapshot.elements), []
    for index, element in enumerate(snapshot.elements):
        if element.role in _TABLES and (rows := layout.rows(index)):
            headed = all(snapshot.elements[cell].role == "columnheader" for cell in rows[0])
            texts = [[_cell_text(cell, snapshot) for cell in row] for row in rows]
            if not name or _named(element, name) or (headed and plain(name) in map(plain, texts[0])):
                found.append(_by_column(texts[0], texts[1:]) if headed else _by_column([], texts))
    if len(found) != 1:
        raise (AmbiguousTarget if found else TargetNotFound)(f"{len(found)} tables match {quote(name)}.")
    return found[0]


def _cell_text(cell: int, snapshot: Snapshot) -> str:
    head, *inside = subtree(snapshot.elements, cell)
    return head.name or " ".join(filter(None, (e.value if e.role in FIELD_ROLES else e.name for e in inside)))


def _by_column(headings: list[str], rows: list[list[str]]) -> list[dict[str, str]]:
    """A column with no heading of its own goes by its number."""
    names = {i: text for i, text in enumerate(headings) if text and headings.index(text) == i}
    return [{names.get(i, str(i + 1)): text for i, text in enumerate(row)} for row in rows]


def _named(element: Element, name: str) -> bool:
    return plain(element.name) == plain(name)


def _only(found: list[str], what: str) -> str:
    if not found:
        raise TargetNotFound(f"Cannot find {what}.")
    if len(different := list(dict.fromkeys(found))) > 1:
        raise AmbiguousTarget(f"More than one text fits {what}: {', '.join(map(quote, different[:5]))}.")
    return found[0]
