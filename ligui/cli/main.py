"""Exit status: 0 done, 1 not done, 2 a wrong call or set-up."""

import atexit
import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

import ligui
from ligui.cli import commands
from ligui.core.errors import LiguiError, SetupError, UsageError

_OBJECTS_BETWEEN_SWEEPS = 50_000


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help=ligui.__doc__)(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    # What the model libraries make as they load lasts to the end, and sweeping it took a fifth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_SWEEPS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        build_app()(prog_name="ligui")
    except (LiguiError, OSError) as error:
        print(f"ligui: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, SetupError | UsageError) else 1)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ligui {ligui.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
