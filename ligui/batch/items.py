"""A table's rows as the items of a batch, all checked before the first one starts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ligui.batch.grids import Cell
from ligui.batch.table import Row, Table, fold
from ligui.core.errors import UsageError

_LISTED_PROBLEMS = 20


@dataclass(frozen=True)
class Field:
    """A value that each row supplies."""

    name: str
    column: str
    required: bool = True
    formatted: bool = False
    """It has a format of its own, so it takes the date or number behind a cell's text."""
    in_list: str | None = None
    """The list parameter whose items have this field."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    fields: list[Field]
    check: Callable[[dict[str, Any]], object]
    """Raises `UsageError` for values that could not be run."""
    secrets: Mapping[str, str] = field(default_factory=dict)
    """Each secret's column."""
    key: str | None = None
    group_by: str | None = None
    profile: str | None = None

    @property
    def columns(self) -> list[str]:
        """Those that the table must have."""
        named = [*self.secrets.values(), self.key, self.group_by, self.profile]
        return list(dict.fromkeys([f.column for f in self.fields if f.required] + list(filter(None, named))))

    @property
    def key_column(self) -> str | None:
        return fold(name) if (name := self.key or self.group_by) else None


@dataclass
class Item:
    rows: list[Row]
    label: str
    values: dict[str, Any]
    identity: dict[str, str]
    """Its text in every column but the secret ones."""
    secrets: dict[str, str] = field(repr=False)
    profile: str | None = None


def items_of(table: Table, layout: Layout) -> list[Item]:
    items: list[Item] = []
    problems: list[str] = []
    if any(fold(column) == layout.key_column for column in layout.secrets.values()):
        raise UsageError("A secret column cannot be the key, because keys are written to the ledger.")
    for rows in _groups(table, layout):
        try:
            items.append(_item(table, rows, layout))
        except UsageError as problem:
            problems.append(str(problem))
    if key := layout.key_column:
        first_with: dict[str, Item] = {}
        for item in items:
            if (first := first_with.setdefault(item.identity[key], item)) is not item:
                problems.append(f"{table.address(item.rows[0], key)} repeats the key of {first.label}.")
    if problems:
        more = [f"And {len(problems) - _LISTED_PROBLEMS} more."] if len(problems) > _LISTED_PROBLEMS else []
        raise UsageError("\n".join(["No row was run. Mend these first:", *problems[:_LISTED_PROBLEMS], *more]))
    return items


def _groups(table: Table, layout: Layout) -> list[list[Row]]:
    if not layout.group_by:
        return [[row] for row in table.rows]
    column, groups, name = fold(layout.group_by), dict[str, list[Row]](), ""
    shared = [fold(f.column) for f in layout.fields if not f.in_list and fold(f.column) in table.columns]
    for row in table.rows:
        # Merged cells that were saved as CSV leave the rows below the first one blank.
        if row.cells[column].text.strip() or any(row.cells[other].text for other in shared):
            name = row.cells[column].text.strip()
        groups.setdefault(name, []).append(row)
    return list(groups.values())


def _item(table: Table, rows: list[Row], layout: Layout) -> Item:
    def filled(name: str) -> str:
        if not (text := _shared_cell(table, rows, fold(name)).text).strip():
            raise UsageError(f"{table.address(rows[0], fold(name))} is empty.")
        return text

    hidden = {fold(column) for column in layout.secrets.values()}
    identity = _identity(rows, [column for column in table.columns if column not in hidden], layout)
    label = f"row {rows[0].number}"
    if key := layout.key_column:
        identity[key] = filled(key).strip()
        label += f" ({identity[key]})"
    values = _values(table, rows, layout)
    try:
        layout.check(values)
    except UsageError as problem:
        raise UsageError(f"{table.name}, {label}: {problem}") from None
    secrets = {name: filled(column) for name, column in layout.secrets.items()}
    return Item(rows, label, values, identity, secrets, filled(layout.profile).strip() if layout.profile else None)


def _identity(rows: list[Row], columns: list[str], layout: Layout) -> dict[str, str]:
    """A group stays the same when its lines are sorted anew or its cells merged, but not when lines trade values."""
    listed = sorted({fold(wanted.column) for wanted in layout.fields if wanted.in_list}.intersection(columns))
    lines = sorted(rows, key=lambda row: [row.cells[column].text.strip() for column in listed])
    texts = {column: [row.cells[column].text for row in lines] for column in columns}
    return {
        column: "\n".join(cells if column in listed else sorted(set(filter(None, cells))))
        for column, cells in texts.items()
    }


def _values(table: Table, rows: list[Row], layout: Layout) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for wanted in layout.fields:
        column = fold(wanted.column)
        if column not in table.columns:
            continue
        if wanted.in_list is None:
            cell = _shared_cell(table, rows, column)
            if cell.text or wanted.required:
                values[wanted.name] = _value(cell, wanted)
            continue
        listed = [_value(_sound(table, row, column), wanted) for row in rows]
        if wanted.name == wanted.in_list:
            values[wanted.name] = listed[0] if isinstance(listed[0], list | tuple) else listed
        else:
            for entry, value in zip(values.setdefault(wanted.in_list, [{} for _ in rows]), listed, strict=True):
                entry[wanted.name] = value
    return values


def _value(cell: Cell, wanted: Field) -> Any:
    behind = cell.value is not None and (wanted.formatted or isinstance(cell.value, list | tuple | dict))
    return cell.value if behind else cell.text


def _shared_cell(table: Table, rows: list[Row], column: str) -> Cell:
    """The one value that a group's rows have in a column."""
    filled = [(row, cell) for row in rows if (cell := _sound(table, row, column)).text]
    for row, cell in filled:
        if cell.text.strip() != filled[0][1].text.strip():
            raise UsageError(f"{table.address(row, column)} differs from row {filled[0][0].number} of its group.")
    return filled[0][1] if filled else Cell()


def _sound(table: Table, row: Row, column: str) -> Cell:
    if fault := row.cells[column].fault:
        raise UsageError(f"{table.address(row, column)} {fault}.")
    return row.cells[column]
