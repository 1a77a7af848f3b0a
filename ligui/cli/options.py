"""Options that several commands share."""

import os
from typing import Annotated

import typer

from ligui.core.errors import UsageError

Model = Annotated[str | None, typer.Option("--model", metavar="ROUTE/MODEL", help="Default: the saved choice.")]
Tools = Annotated[
    str | None,
    typer.Option("--tools", metavar="A,B", help="Of computer, browser, memory, skills, files and shell."),
]
Desktop = Annotated[str, typer.Option("--desktop", metavar="D", help="auto, screen or virtual.")]
Approval = Annotated[str, typer.Option("--approval", metavar="A", help="ask, auto, deny or read-only.")]
Secret = Annotated[
    list[str] | None,
    typer.Option("--secret", metavar="NAME", help="An environment variable whose value is typed as {{NAME}}."),
]
Wait = Annotated[float, typer.Option(metavar="SECONDS", min=0, help="For a target or a check.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def tool_names(option: str | None) -> list[str] | None:
    return None if option is None else [name.strip() for name in option.split(",") if name.strip()]


def secrets_from_environment(names: list[str] | None) -> dict[str, str]:
    for name in names or ():
        if not os.environ.get(name):
            raise UsageError(f"--secret {name}: the environment variable {name} is not set. Set it first.")
    return {name: os.environ[name] for name in names or ()}


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    for pair in given or ():
        if "=" not in pair:
            raise UsageError(f"{option} takes NAME=VALUE, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in given or ())
