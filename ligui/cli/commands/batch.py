"""`ligui batch`."""

from pathlib import Path
from typing import Annotated

import typer

from ligui.cli import options


def register(app: typer.Typer) -> None:
    app.command()(batch)


def batch(
    flow: Annotated[Path, typer.Argument(metavar="FLOW")],
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="xlsx, CSV, TSV or JSON Lines.")],
    out: Annotated[
        Path | None, typer.Option(metavar="RESULTS", help="Default: TABLE-results beside the table.")
    ] = None,
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="Its value names a row for good.")] = None,
    group_by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows that share it are one run.")] = None,
    param: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="The same for every row.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME=HEADER", help="A parameter's column.")] = None,
    secret: options.Secret = None,
    secret_column: Annotated[list[str] | None, typer.Option(metavar="NAME[=HEADER]")] = None,
    profile_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="Names a browser profile.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Default: UTF-8.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Default: 1, or the cluster's workers.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the rows on Dask.")] = None,
    desktop: options.Desktop = "auto",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check every row, and run none.")] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Run at most this many rows.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Also run rows that may have been submitted.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Run every row, finished or not.")] = False,
    changed: Annotated[str, typer.Option(metavar="WHAT", help="A finished row changed: halt, skip or run.")] = "halt",
    max_failures: Annotated[int, typer.Option(metavar="N", help="Stop after this many in a row.")] = 5,
    wait: options.Wait = 10.0,
) -> None:
    """Run a workflow for each row of a table. The same command resumes."""
    from ligui.api.workflow import Workflow

    suffix = table.suffix if table.suffix.lower() in (".xlsx", ".tsv", ".jsonl") else ".csv"
    results = Workflow.load(flow).batch(
        table,
        out=out or table.with_name(f"{table.stem}-results{suffix}"),
        parameters=options.pairs("--param", param),
        columns=options.pairs("--column", column),
        secrets=options.secrets_from_environment(secret),
        secret_columns=options.pairs("--secret-column", [s if "=" in s else f"{s}={s}" for s in secret_column or ()]),
        key=key,
        group_by=group_by,
        profile_column=profile_column,
        sheet=sheet,
        encoding=encoding,
        workers=workers,
        scheduler=scheduler,
        desktop=desktop,
        dry_run=dry_run,
        limit=limit,
        retry=retry,
        again=again,
        changed=changed,
        max_failures=max_failures,
        wait=wait,
    )
    raise typer.Exit(0 if results.ok or dry_run else 1)
