"""`ligui workflow` and `ligui replay`."""

import json
import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ligui.cli import options
from ligui.core.errors import UsageError

if TYPE_CHECKING:
    from ligui.views.base import View

Values = Annotated[list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="A parameter's value.")]
Lists = Annotated[
    list[str] | None, typer.Option("--list", metavar="NAME=JSON", help='A list parameter, as [{"item": "Tea"}, ...].')
]


def register(app: typer.Typer) -> None:
    app.command()(workflow)
    app.command()(replay)


def workflow(
    run_id: Annotated[str, typer.Argument(metavar="RUN_ID", help='Or a part of it, or "last".')],
    param: Values = None,
    lists: Lists = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="FLOW", help="YAML, or Python for a .py. Default: print it.")
    ] = None,
    name: Annotated[str | None, typer.Option("--name", help="Default: from the run's task.")] = None,
    steps: Annotated[
        str | None, typer.Option(metavar="RANGES", help="Keep only these steps of the run, as in 4-9,12-.")
    ] = None,
    skill: Annotated[bool, typer.Option("--skill", help="Save it as a skill, which agents get as a tool.")] = False,
) -> None:
    """Keep a run as a workflow. Give each parameter the value that the run used."""
    from ligui.api.workflow import Workflow, WorkflowWarning
    from ligui.core.elements import printable

    with warnings.catch_warnings(action="ignore", category=WorkflowWarning):
        flow = Workflow.from_run(run_id, _values(param, lists), name=name, steps=_Ranges(steps) if steps else None)
    saved = [*([flow.save(out)] if out else []), *([flow.save_skill()] if skill else [])]
    said = [*flow.bindings, *(f"Note: {note}" for note in flow.notes), *(f"Saved {path}" for path in saved)]
    print(printable("\n".join(said)), file=sys.stdout if saved else sys.stderr)
    if not saved:
        print(flow.to_yaml(), end="")


def replay(
    flow: Annotated[Path, typer.Argument(metavar="FLOW")],
    param: Values = None,
    lists: Lists = None,
    secret: options.Secret = None,
    desktop: options.Desktop = "auto",
    approval: Annotated[
        str | None, typer.Option(metavar="A", help="ask, auto or deny. Default: only a repair asks.")
    ] = None,
    heal: Annotated[bool, typer.Option("--heal", help="Let a model repair a step whose target is gone.")] = False,
    model: options.Model = None,
    from_step: Annotated[str | None, typer.Option(metavar="N", help="Start there, on the screen as it is.")] = None,
    wait: options.Wait = 10.0,
    as_json: options.Json = False,
) -> None:
    """Run a workflow, with no model."""
    from ligui.api.workflow import Workflow
    from ligui.api.workflow_run import WorkflowHalted
    from ligui.cli.ending import finish
    from ligui.core.elements import printable

    if model and not heal:
        raise UsageError("A replay uses a model only to repair a step. Add --heal, or leave out --model.")
    try:
        run = Workflow.load(flow).run(
            _values(param, lists),
            desktop=desktop,
            secrets=options.secrets_from_environment(secret),
            approval=approval,
            heal=heal and (model or True),
            from_step=from_step,
            wait=wait,
            view=terminal_view(),
        )
    except WorkflowHalted as halted:
        run = halted.run
        print(f"For a picture of the halt: ligui runs report {run.id}", file=sys.stderr)
    if run.repair:
        kept = run.repair.workflow.save(flow.with_name(f"{flow.stem}.repaired-{run.id}.yaml"))
        print(f"{printable(run.repair.diff)}To keep this repair, replace {flow} with {kept}", file=sys.stderr)
    if run.output and not as_json:
        print(printable(json.dumps(run.output, ensure_ascii=False)))
    finish(run, as_json=as_json)


def terminal_view() -> "View | None":
    """In a script a replay is silent. As a command, it shows its steps."""
    from ligui.views.terminal.view import TerminalView

    return TerminalView(show_replays=True) if sys.stdin and sys.stdin.isatty() else None


class _Ranges:
    def __init__(self, text: str) -> None:
        parts = [re.fullmatch(r"\s*(\d{1,9})(-(\d{1,9})?)?\s*", part) for part in text.split(",")]
        if not all(parts):
            raise UsageError(f'--steps takes numbers from `ligui runs show`, as in 4-9,12-, not "{text}".')
        self._ends = [(int(p[1]), int(p[3] or (sys.maxsize if p[2] else p[1]))) for p in parts if p]

    def __contains__(self, number: object) -> bool:
        return isinstance(number, int) and any(first <= number <= last for first, last in self._ends)


def _values(plain: list[str] | None, lists: list[str] | None) -> dict[str, Any]:
    items = {name: _items(name, text) for name, text in options.pairs("--list", lists).items()}
    return options.pairs("--param", plain) | items


def _items(name: str, text: str) -> Any:
    try:
        return json.loads(text, parse_float=str)
    except ValueError as error:
        raise UsageError(f"--list {name} is not valid JSON: {error}.") from None
