"""`ligui runs`."""

import time
from pathlib import Path
from typing import Annotated

import typer

RunId = Annotated[str, typer.Argument(metavar="ID", help='A run\'s id, a part of it, or "last".')]

_LONGEST_TASK = 60


def register(app: typer.Typer) -> None:
    runs = typer.Typer(help="List, show, report and prune past runs.", rich_markup_mode=None)
    runs.callback(invoke_without_command=True)(_list_by_default)
    runs.command("list")(list_runs)
    for command in (show, report, prune):
        runs.command()(command)
    app.add_typer(runs, name="runs")


def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_runs()


def list_runs(limit: Annotated[int, typer.Option(min=1, metavar="N")] = 20) -> None:
    """The newest runs."""
    from ligui.core.elements import printable
    from ligui.journal.record import Record, run_folders
    from ligui.views.figures import counted, duration, money

    folders = run_folders()
    for folder in reversed(folders[-limit:]):
        record = Record.load(folder.name)
        task = printable(" ".join(record.task.split())[:_LONGEST_TASK])
        figures = f"{counted(len(record.steps), 'step'):>9}  {duration(record.seconds):>11}"
        print(f"{record.id}  {record.status:<14}  {figures}  {money(record.usage.cost):>8}  {task}")
    if len(folders) > limit:
        print(f"{counted(len(folders) - limit, 'older run')} left out; see `ligui runs list --limit N`.")
    if not folders:
        print("No runs yet.")


def show(run_id: RunId) -> None:
    """A run's steps, and who approved each."""
    from ligui.core.elements import printable
    from ligui.journal.record import Record
    from ligui.views.report.parts import totals, verdict

    record = Record.load(run_id)
    lines = [f"{record.id}  {time.ctime(record.started)}  {record.model or 'no model'}", record.task, ""]
    for step in record.steps:
        facts = ", ".join(filter(None, [str(step.place or ""), verdict(step)]))
        lines.append(f"{step.numeral:>3}. {step.summary}" + (f"  ({facts})" if facts else ""))
        lines += [] if step.ok else [f"     {step.text}"]
    ending = ": ".join(filter(None, [record.status, record.answer]))
    lines += ["", ending, "; ".join(f"{k} {v}" for k, v in totals(record).items())]
    print(printable("\n".join(lines)))


def report(
    run_id: RunId,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Default: report.html in the run's folder.")] = None,
) -> None:
    """Write a run as one HTML file, and print its path."""
    from ligui.journal.record import Record, find_run
    from ligui.store.files import write_atomically
    from ligui.views.report import report_page

    out = out or find_run(run_id) / "report.html"
    write_atomically(out, report_page(Record.load(run_id)).encode())
    print(out)


def prune(
    keep_days: Annotated[float | None, typer.Option(min=0, metavar="DAYS")] = None,
    keep_megabytes: Annotated[float | None, typer.Option(min=0, metavar="MB")] = None,
) -> None:
    """Remove runs outside the retention: by default 90 days and 2,000 MB."""
    from ligui.journal import retention
    from ligui.views.figures import counted

    removed, freed = retention.prune(keep_days, keep_megabytes)
    print(f"Removed {counted(removed, 'run')}, {freed / 1e6:.1f} MB.")
