"""A table: its header found under any title, and its rows."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ligui.batch.grids import Cell, Grid
from ligui.core.errors import UsageError, suggest

_HEADER_WITHIN = 50
_DIGIT = re.compile(r"\d")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|合计|总计|小计)[:：]?", re.IGNORECASE)


def fold(name: str) -> str:
    """`Order No.`, `order_no` and `ORDER NO` name one column."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold() or name.strip()


class Row(NamedTuple):
    number: int
    cells: dict[str, Cell]
    """By folded name."""


@dataclass
class Table:
    name: str
    columns: dict[str, str]
    """Each header as written, by its folded name."""
    rows: list[Row]
    letters: dict[str, str]
    """A sheet's column letters."""

    def address(self, row: Row, column: str) -> str:
        if self.letters:
            return f"{self.name}, cell {self.letters[column]}{row.number}"
        return f'{self.name}, row {row.number}, column "{self.columns[column]}"'


def find_table(grids: Iterable[Grid], wanted: Collection[str]) -> Table:
    """The grid whose header has every wanted column. Two such sheets are an error, not a guess."""
    needed = {fold(name) for name in wanted}
    tables: list[Table] = []
    nearest: tuple[int, int, str, list[str]] = (-1, 0, "The table", [])
    for grid in grids:
        rows = [(number, cells) for number, cells in grid.rows if any(c.text.strip() or c.fault for c in cells)]
        headers = [[cell.text.strip() for cell in cells] for _, cells in rows[:_HEADER_WITHIN]]
        scores = [(len(needed & set(map(fold, names))), sum(map(bool, names))) for names in headers]
        # With no column to look for, a title is told from a header by being narrower.
        fits = [i for i, (found, width) in enumerate(scores) if found == len(needed) and (needed or width > 1)]
        if grid.fault and (fits or not headers):
            raise UsageError(grid.fault)
        if fits or (rows and not needed):
            tables.append(_table(grid, rows[min(fits, default=0) :], needed))
            if not grid.is_sheet:
                break
        nearest = max(
            [nearest, *((*score, grid.name, names) for score, names in zip(scores, headers, strict=True))],
            key=lambda candidate: candidate[:2],
        )
    if len(tables) > 1:
        raise UsageError(f"These all fit: {'; '.join(table.name for table in tables)}. Name one with --sheet (sheet=).")
    if not tables:
        raise UsageError(_no_header(nearest[2], nearest[3], wanted))
    return tables[0]


def _no_header(name: str, header: list[str], wanted: Collection[str]) -> str:
    if not header:
        return f"{name} is empty."
    missing = [column for column in wanted if fold(column) not in map(fold, header)]
    # With none found, that row may be data, which can hold a password.
    present = f" It has: {', '.join(filter(None, header))}." if len(missing) < len(wanted) else ""
    return (
        f"{name} has no column named {', '.join(missing)}.{suggest(missing[0], header)}{present} "
        "Rename a column, map it with --column NAME=HEADER (columns=), or give a constant with --param."
    )


def _table(grid: Grid, rows: list[tuple[int, list[Cell]]], needed: set[str]) -> Table:
    (_, header), *body = rows
    # Where the header is padded, so is the whole file, and the padding is no part of a value.
    padded = sum(cell.text != cell.text.strip() for cell in header) >= max(len(header) - 1, 1)
    width = max(len(cells) for _, cells in rows)
    if not grid.is_sheet:
        _require_even(grid.name, header, body)
    columns, positions = {}, {}
    for position in range(width):
        written = header[position].text.strip() if position < len(header) else ""
        if not written and not any(cell.text for _, cells in body for cell in cells[position : position + 1]):
            continue
        if fold(written) in needed and fold(written) in columns:
            raise UsageError(f'{grid.name} has two columns named "{written}". Rename one.')
        if not written or fold(written) in columns:
            written = f"{written or 'column'} {position + 1}"
        columns[fold(written)], positions[fold(written)] = written, position
    table = Table(grid.name, columns, [], {c: _letter(p) for c, p in positions.items()} if grid.is_sheet else {})
    for number, cells in body:
        cells = [cell._replace(text=cell.text.strip()) if padded else cell for cell in cells]
        if [cell.text.strip() for cell in cells] != [cell.text.strip() for cell in header]:
            cells += [Cell()] * (width - len(cells))
            table.rows.append(Row(number, {column: cells[position] for column, position in positions.items()}))
    _refuse_footer(table, needed)
    _refuse_units(table)
    return table


def _require_even(name: str, header: list[Cell], body: list[tuple[int, list[Cell]]]) -> None:
    named = max(position for position, cell in enumerate(header, 1) if cell.text.strip())
    for number, cells in body:
        if any(cell.text.strip() for cell in cells[len(header) :]) or len(cells) == 1 < named:
            raise UsageError(
                f"{name}, row {number} has {len(cells)} cells, and the header has {len(header)}. "
                "Put quotes around a value that holds the separator, or remove the row if it is a note."
            )


def _refuse_footer(table: Table, needed: set[str]) -> None:
    for row in table.rows:
        texts = [cell.text.strip() for cell in row.cells.values()]
        if _TOTAL.fullmatch(next(filter(None, texts), "")) and not all(texts):
            raise UsageError(f"{table.name}, row {row.number} is a total, not a row to enter. Remove it.")
        is_note = row is table.rows[-1] and len(texts) > 2 and not any(texts[1:])
        blank = needed and not any(row.cells[column].text.strip() or row.cells[column].fault for column in needed)
        if blank or (is_note and len(needed) > 1):
            raise UsageError(f"{table.name}, row {row.number} has no values to enter. Remove it if it is a note.")


def _refuse_units(table: Table) -> None:
    """A first row that has nothing but words, and those only above numbers, is the header's second line."""
    if len(table.rows) < 3:
        return
    first, *rest = table.rows
    filled = [column for column, cell in first.cells.items() if cell.text.strip()]
    above_numbers = all(_DIGIT.search(row.cells[column].text) for column in filled for row in rest[:20])
    if (
        len(filled) < len(first.cells)
        and above_numbers
        and not any(_DIGIT.search(c.text) for c in first.cells.values())
    ):
        raise UsageError(f"{table.name}, row {first.number} holds units or a second header, not values. Remove it.")


def _letter(position: int) -> str:
    return (_letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
