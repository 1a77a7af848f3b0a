"""Files and objects as grids of cells, before anything is known of their header."""

import csv
import io
import json
import math
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ligui.batch.cell_formats import shown
from ligui.core.errors import UsageError, suggest

MAX_ROWS = 200_000
MAX_BYTES = 100_000_000

AsText = Callable[[Any], str]

_DELIMITERS = ",;\t|"
_ERROR_CELL = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0e-\x1f]")
_ROUNDED_ID = re.compile(r"\d[.,]\d{1,5}E\+1[1-9]")


class Cell(NamedTuple):
    text: str = ""
    value: Any = None
    """The date, number or list behind the text, if there is one."""
    fault: str = ""
    """Why it must not be typed."""


@dataclass
class Grid:
    name: str
    rows: list[tuple[int, list[Cell]]]
    """Each with the number that a person would find it by."""
    is_sheet: bool = False
    fault: str = ""
    """Why the rest could not be read."""


def grids_of(source: Any, as_text: AsText, sheet: str | int | None, encoding: str | None) -> Iterator[Grid]:
    """Each way to read the source: a workbook's sheets, or a text file under each delimiter."""
    if not isinstance(source, str | Path):
        yield _from_records("the table", enumerate(_records(source), 1), as_text)
        return
    path = Path(source).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB. Split it.")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            yield from _from_workbook(path, sheet, as_text)
        elif path.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".json"):
            raise UsageError(f"Cannot read {path}. Save it as xlsx, CSV, TSV or JSON Lines (.jsonl).")
        elif path.suffix.lower() in (".jsonl", ".ndjson"):
            yield _from_records(path.name, _json_lines(path.name, _text_of(path, encoding)), as_text)
        else:
            yield from _from_delimited(path.name, _text_of(path, encoding))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def _text_of(path: Path, encoding: str | None) -> str:
    try:
        return path.read_bytes().decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise UsageError(f'No encoding is named "{encoding}". Try gb18030, cp1252 or utf-16.') from None
    except UnicodeError:
        raise UsageError(
            f"{path} is not in the encoding {encoding or 'UTF-8'}. Name its encoding with --encoding (encoding=): "
            "try gb18030 for Chinese, cp1252 for Western Europe, or utf-16 for Excel's Unicode text."
        ) from None


def _from_delimited(name: str, text: str) -> Iterator[Grid]:
    if "\0" in text[:4]:
        raise UsageError(f"{name} is not in the encoding UTF-8. Try --encoding utf-16-le (encoding=).")
    csv.field_size_limit(MAX_BYTES)
    opening = text[:4000]
    first_line = opening.partition("\n")[0]
    for delimiter in sorted(_DELIMITERS, key=opening.count, reverse=True):
        grid = Grid(name, [])
        spaced = first_line.count(delimiter) == first_line.count(f"{delimiter} ") > 0  # Typed by hand as `a, "b"`.
        lines = io.StringIO(text.rstrip("\x1a"), newline="")
        reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
        line = 1
        try:
            for texts in _limited(name, reader):
                grid.rows.append((line, [_text_cell(text.replace("\r\n", "\n")) for text in texts]))
                line = reader.line_num + 1
        except csv.Error as error:
            grid.fault = f"{name}, line {line}: a quote is not closed, or text follows it ({error})."
        yield grid


def _text_cell(text: str) -> Cell:
    if _ERROR_CELL.fullmatch(text.strip()):
        return Cell(text, fault=f"holds the error {text}")
    if found := _CONTROL_CODE.search(text):
        return Cell(text, fault=f"holds the control code {found[0]!r}, which cannot be typed")
    if _ROUNDED_ID.fullmatch(text):
        return Cell(text, fault=f"holds {text}, a long number that a spreadsheet has rounded. Format it as text")
    return Cell(text)


def _from_workbook(path: Path, sheet: str | int | None, as_text: AsText) -> Iterator[Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UsageError(f"{path} unpacks to more than the limit of {MAX_BYTES // 10**6} MB. Split it.")
            # Loading that many rows would take a minute.
            pages = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
            if sheet is None and any(page.count(b"</c></row>") > MAX_ROWS for page in pages):
                raise _too_long(f"A sheet of {path}")
        with warnings.catch_warnings(action="ignore"):  # They concern styles that would be lost by saving.
            values, formulas = (openpyxl.load_workbook(path, data_only=computed) for computed in (True, False))
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise UsageError(f"{path} is not an xlsx workbook, or has a password. Save it again as xlsx.") from None
    names = [page.title for page in values.worksheets]
    if sheet is None:
        chosen = [name for name in names if values[name].sheet_state == "visible"]
    else:
        chosen = [name for position, name in enumerate(names) if sheet in (name, position)]
        if not chosen:
            raise UsageError(f'{path} has no sheet "{sheet}".{suggest(str(sheet), names)} It has: {", ".join(names)}.')
    for name in chosen:
        title = f'{path.name}, sheet "{name}"'
        yield Grid(title, _sheet_rows(title, values[name], formulas[name], as_text), is_sheet=True)


def _sheet_rows(name: str, page: Any, formulas: Any, as_text: AsText) -> list[tuple[int, list[Cell]]]:
    # Only the cells that exist: a stray style in the last row would make a million empty ones.
    found: dict[int, dict[int, Cell]] = {}
    for (row, column), cell in page._cells.items():
        if cell.value is not None:
            text = cell.value if isinstance(cell.value, str) else shown(cell.value, cell.number_format)
            fault = f"holds the error {cell.value}" if cell.data_type == "e" else ""
            found.setdefault(row, {})[column] = Cell(text or as_text(cell.value), cell.value, fault)
        elif formulas.cell(row, column).data_type == "f" and cell.data_type != "str":
            fault = "holds a formula that was never computed. Open the file in a spreadsheet program and save it"
            found.setdefault(row, {})[column] = Cell(fault=fault)
    for merged in page.merged_cells.ranges:
        if cell := found.get(merged.min_row, {}).get(merged.min_col):
            for row in (row for row in found if merged.min_row < row <= merged.max_row):
                found[row][merged.min_col] = cell
    return [
        (row, [cells.get(column, Cell()) for column in range(1, max(cells) + 1)])
        for row, cells in _limited(name, sorted(found.items()))
    ]


def _json_lines(name: str, text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            problem = f"not valid JSON: {getattr(error, 'msg', error)}"
            raise UsageError(f"{name}, line {number}: {problem}. Put one whole object on each line.") from None


def _records(source: Any) -> Iterable[Any]:
    if hasattr(source, "columns") and hasattr(source, "isna"):
        frame = source.head(MAX_ROWS + 1)
        frame = frame.reset_index() if any(frame.index.names) and frame.index.name not in frame.columns else frame
        if frame.columns.has_duplicates:
            raise UsageError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}. Rename one.")
        return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise UsageError(f"A table is a file's path, a DataFrame or a list of dicts, not a {type(source).__name__}.")
    return source


def _from_records(name: str, numbered: Iterable[tuple[int, Any]], as_text: AsText) -> Grid:
    records = list(_limited(name, numbered))
    for number, record in records:
        if not isinstance(record, Mapping):
            raise UsageError(f"{name}, row {number}: expected names with values, not a {type(record).__name__}.")

    def cell(value: Any) -> Cell:
        if isinstance(value, list | tuple | dict):
            return Cell(json.dumps(value, ensure_ascii=False, default=str), value)
        if value is None or value != value:
            return Cell()
        if value in (math.inf, -math.inf):
            return Cell(str(value), fault="holds an infinite number")
        return Cell(value if isinstance(value, str) else as_text(value), value)

    columns = list(dict.fromkeys(column for _, record in records for column in record))
    rows = [(number, [cell(record.get(column)) for column in columns]) for number, record in records]
    return Grid(name, [(0, [Cell(str(column)) for column in columns]), *rows])


def _limited(name: str, rows: Iterable[Any]) -> Iterator[Any]:
    rows = iter(rows)
    yield from islice(rows, MAX_ROWS)
    if next(rows, None) is not None:
        raise _too_long(name)


def _too_long(name: str) -> UsageError:
    return UsageError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Split it.")
