"""How a command that made a run ends."""

import json
import sys
from dataclasses import asdict
from typing import NoReturn

import typer
from pydantic_core import to_jsonable_python

from ligui.api.run import Run
from ligui.core.elements import printable
from ligui.core.events import Status


def finish(run: Run, *, as_json: bool) -> NoReturn:
    done = run.status is Status.DONE
    if as_json:
        summary = {"id": run.id, "status": run.status, "answer": run.answer}
        print(json.dumps(summary | {"output": to_jsonable_python(run.output), "usage": asdict(run.usage)}))
    elif not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):  # Else the terminal view has shown it.
        print(printable(run.answer if done else f"{run.status}: {run.answer}"))
        print(f"Run {run.id}", file=sys.stderr)
    raise typer.Exit(0 if done else 1)
