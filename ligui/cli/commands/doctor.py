"""`ligui doctor`."""

from typing import Annotated

import typer

from ligui.core.checks import Check


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(
    self_test: Annotated[
        bool, typer.Option("--self-test", help="Also type and click in a small window on this screen.")
    ] = False,
) -> None:
    """Say what works on this machine, and how to mend what does not."""
    from ligui.api.health import checks

    found = checks()
    if self_test:
        from ligui.api.self_test import self_test as try_this_screen

        found += try_this_screen()
    width = max(len(check.name) for check in found)
    for check in found:
        typer.echo(f"{_mark(check)}  {check.name:<{width}}  {check.detail}")
        if check.mend and not check.works:
            typer.echo(f"{'':<{width + 9}}-> {check.mend}")
    raise typer.Exit(0 if all(check.works or check.optional for check in found) else 1)


def _mark(check: Check) -> str:
    word, colour = ("ok", "green") if check.works else ("off", "yellow") if check.optional else ("FAILS", "red")
    return typer.style(f"{word:<5}", fg=colour)
