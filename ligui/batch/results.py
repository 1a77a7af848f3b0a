"""A batch's results: the input columns, less secrets, and what became of each row."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ligui.batch.ledger import NOT_RUN
from ligui.batch.runner import Batch
from ligui.batch.table import Table, fold
from ligui.core.errors import MissingExtra, UsageError
from ligui.store.files import cannot_write, write_atomically

if TYPE_CHECKING:
    import pandas

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-?\d+([.,]\d+)*")
_LISTED_FAILURES, _LONGEST_REASON = 5, 400
_RESULTS_ARE_KEPT = "The results are kept: make room or name another file, and run the batch again. No row goes twice."


class Results:
    """A sequence of dicts, one for each row of the table. A `discreet` summary quotes no private screen."""

    def __init__(
        self, table: Table, batch: Batch, hidden: Collection[str], *, dry_run: bool = False, discreet: bool = False
    ) -> None:
        self.ran, self.skipped = len(batch.ran), batch.skipped
        self.counts = Counter(result.status for result in batch.results)
        self.ok = not batch.halted and all(r.finished or r.status == NOT_RUN for r in batch.results)
        """No row has failed or is in doubt, in this call or an earlier one."""
        self.path: Path | None = None
        outputs = list(dict.fromkeys(name for result in batch.results for name in result.outputs))
        output_columns = {
            name: f"{name} (output)" if name in ("status", "error", "run_id") else name for name in outputs
        }
        added = ["status", *output_columns.values(), "error", "run_id"]
        kept = {
            column: f"{header} (input)" if column in map(fold, added) else header
            for column, header in table.columns.items()
            if column not in hidden
        }
        self.columns = [*kept.values(), *added]
        rows = {
            row.number: {header: row.cells[column].text for column, header in kept.items()}
            | {"status": result.status}
            | {header: result.outputs.get(name, "") for name, header in output_columns.items()}
            | {"error": result.error, "run_id": result.run_id}
            for item, result in zip(batch.items, batch.results, strict=True)
            for row in item.rows
        }
        self.rows: list[dict[str, Any]] = [rows[number] for number in sorted(rows)]
        self._lines = list(_summary(batch, self.counts, dry_run=dry_run, discreet=discreet))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.rows[index]

    def __repr__(self) -> str:
        return self.summary

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """IPython has just shown the summary."""
        printer.text(f"<Results: {self._lines[0]} See .to_pandas()>")

    @property
    def summary(self) -> str:
        return "\n".join([*self._lines, *([f"Results: {self.path}"] if self.path else [])])

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise MissingExtra.named("lab", "to_pandas()") from None
        return pandas.DataFrame(self.rows, columns=self.columns)

    def save(self, path: str | Path) -> Path:
        """As xlsx, CSV, TSV or JSON Lines. If a spreadsheet program holds the file, beside it under a new name."""
        path = Path(path)
        data = _WRITERS[check_results_path(path, None)](self.columns, self.rows)
        for number in itertools.count(1):
            self.path = path if number == 1 else path.with_stem(f"{path.stem} ({number})")
            try:
                if not _is_open_elsewhere(self.path):
                    write_atomically(self.path, data)
                    return self.path
            except OSError as error:
                if not (isinstance(error, PermissionError) and self.path.exists()):
                    unwritten, self.path = self.path, None
                    raise cannot_write(unwritten, error, _RESULTS_ARE_KEPT) from error
        raise AssertionError


def check_results_path(path: Path, source: Any) -> str:
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"Cannot write results to {path}. End its name in one of: {', '.join(_WRITERS)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise UsageError(f"Cannot write results to {path}. Name a file in a folder that exists.")
    if isinstance(source, str | Path) and path.exists() and path.samefile(Path(source).expanduser()):
        raise UsageError(f"The results would overwrite the table {source}. Name another file.")
    return path.suffix.lower()


def _summary(batch: Batch, counts: Counter[str], *, dry_run: bool, discreet: bool) -> Iterator[str]:
    doing = f"Dry run: {len(batch.due)} would run" if dry_run else f"{len(batch.ran)} ran"
    tally = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
    rows = "1 row" if len(batch.items) == 1 else f"{len(batch.items)} rows"
    yield f"{doing}, {batch.skipped} skipped. Of {rows}: {tally or 'none'}."
    yield from filter(None, [batch.halted, *batch.notes])
    if not dry_run and (stale := batch.unrepeated):
        yield f"Not reached: {stale} of the rows to be run again. The same call goes on with them."
    for item, result in batch.failures[:_LISTED_FAILURES]:
        reason = "The error column says why." if discreet and result.private else " ".join(result.error.split())
        yield f"  {item.label}, {result.status.replace('_', ' ')}: {reason[:_LONGEST_REASON]}"
    if len(batch.failures) > _LISTED_FAILURES:
        yield f"  And {len(batch.failures) - _LISTED_FAILURES} more."
    unsure = [
        item.label
        for item, result in zip(batch.items, batch.results, strict=True)
        if result.acted and not result.finished and result.status != NOT_RUN
    ]
    if unsure:
        listed = ", ".join(unsure[:10]) + (f" and {len(unsure) - 10} more" if len(unsure) > 10 else "")
        yield f"May have been submitted: {listed}. Check them; only --retry (retry=True) runs them again."


def _is_open_elsewhere(path: Path) -> bool:
    """Excel and LibreOffice leave a marker, which also shows on a share where the file itself is not locked."""
    return any(path.with_name(marker).exists() for marker in (f"~${path.name}", f".~lock.{path.name}#"))


def _texts(row: dict[str, Any]) -> list[str]:
    return [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in row.values()]


def _delimited(columns: list[str], rows: list[dict[str, Any]], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    for line in [columns, *map(_texts, rows)]:
        # The apostrophe keeps a spreadsheet from running the text as a formula.
        inert = [f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell for cell in line]
        csv.writer(text, delimiter=delimiter).writerow(inert)
    return text.getvalue().encode("utf-8-sig")


def _workbook(columns: list[str], rows: list[dict[str, Any]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    page = book.create_sheet("Results")
    for line in [columns, *map(_texts, rows)]:
        cells = [WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub(lambda c: f"_x{ord(c[0]):04X}_", t)) for t in line]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"
        page.append(cells)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _json_lines(columns: list[str], rows: list[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


_WRITERS: dict[str, Any] = {
    ".xlsx": _workbook,
    ".csv": _delimited,
    ".tsv": lambda columns, rows: _delimited(columns, rows, "\t"),
    ".jsonl": _json_lines,
}
