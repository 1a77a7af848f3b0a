"""Which of a table's items the ledger knows, though the table was sorted, grew or gained a column."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ligui.batch.items import Item
from ligui.batch.ledger import Entry
from ligui.core.elements import quote

_DATE = re.compile(r"(\d{4}|\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)")
_NUMBER = re.compile(r"\+?(-?)(\d+)(?:[.,](\d+))?")


@dataclass
class Known:
    entries: dict[int, Entry] = field(default_factory=dict)
    """By the item's position."""
    changes: dict[int, str] = field(default_factory=dict)
    """How a finished item now differs from what was entered."""


def recognise(items: Sequence[Item], entries: Sequence[Entry], key: str | None, used: set[str], source: str) -> Known:
    """`used` are the columns that get typed. A change in any other is no change to what was entered."""
    known = Known()
    if key:
        by_key = {entry.values[key].strip(): entry for entry in entries if key in entry.values}
        known.entries = {n: by_key[item.identity[key]] for n, item in enumerate(items) if item.identity[key] in by_key}
        for position, entry in known.entries.items():
            if entry.finished and (change := _difference(items[position], entry, used)):
                known.changes[position] = change
        taken = {entry.id for entry in known.entries.values()}
        gone = {_loosely(written): entry for written, entry in by_key.items() if entry.id not in taken}
        for position, item in enumerate(items if gone else ()):
            if position not in known.entries and (alike := gone.pop(_loosely(item.identity[key]), None)):
                known.entries[position], known.changes[position] = alike, _difference(item, alike, used | {key})
    # Of rows that are alike, the finished ones are matched first.
    keyless = sorted((entry for entry in entries if key not in entry.values), key=lambda entry: not entry.finished)
    _match(items, keyless, known, leave_one_out=False)
    resaved = _match(items, keyless, known, leave_one_out=False, form=_loosely)
    is_same_table = bool(known.entries)
    edited = [entry for entry in keyless if is_same_table or (source and entry.source == source)]
    for position in [*resaved, *_match(items, edited, known, leave_one_out=True, form=_loosely)]:
        known.changes[position] = _difference(items[position], known.entries[position], set(items[0].identity))
    return known


def _match(
    items: Sequence[Item],
    entries: Sequence[Entry],
    known: Known,
    *,
    leave_one_out: bool,
    form: Callable[[str], str] = str.strip,
) -> list[int]:
    """Pair items and entries that agree in the columns that both have, each one once."""
    taken = {entry.id for entry in known.entries.values()}
    waiting: dict[tuple[str, ...], dict[tuple[str, ...], list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in reversed(entries if items else []):
        if entry.id not in taken:
            shared = tuple(sorted(entry.values.keys() & items[0].identity.keys()))
            for columns in filter(None, _all_but_one(shared) if leave_one_out else [shared]):
                waiting[columns][tuple(form(entry.values[column]) for column in columns)].append(entry)
    matched = []
    for position, item in enumerate(items):
        for columns, by_values in waiting.items():
            alike = by_values.get(tuple(form(item.identity[column]) for column in columns), [])
            while alike and position not in known.entries:
                if (entry := alike.pop()).id not in taken:
                    known.entries[position] = entry
                    taken.add(entry.id)
                    matched.append(position)
    return matched


@lru_cache(maxsize=4096)
def _loosely(text: str) -> str:
    """The same after a spreadsheet has opened and saved it: 007 as 7, 1.50 as 1.5, 2026-03-04 as 3/4/26."""
    text = text.strip().casefold()
    if date := _DATE.fullmatch(text):
        return "/".join(sorted(f"{int(part) % 100}" for part in date.groups()))
    if number := _NUMBER.fullmatch(text):
        return f"{number[1]}{number[2].lstrip('0')}.{(number[3] or '').rstrip('0')}"
    return text


def _all_but_one(columns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (columns[:left_out] + columns[left_out + 1 :] for left_out in range(len(columns)))


def _difference(item: Item, entry: Entry, columns: set[str]) -> str:
    changed = [
        f"{column} was {quote(was)} and is now {quote(item.identity[column])}"
        for column, was in entry.values.items()
        if column in columns and _lines(item.identity.get(column, was)) != _lines(was)
    ]
    return f"{item.label}: {'; '.join(changed)}" if changed else ""


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]
