"""`ligui kernel`."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    kernel = typer.Typer(help="Install the Jupyter kernel.", no_args_is_help=True, rich_markup_mode=None)
    kernel.command()(install)
    app.add_typer(kernel, name="kernel")


def install(
    prefix: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The environment of a Jupyter server. Default: for this user.")
    ] = None,
) -> None:
    """Offer this environment's ligui as a kernel, also to a Jupyter that is installed elsewhere."""
    from ligui.kernel.install import install_kernel

    print(f'Installed "厉鬼 Ligui" in {install_kernel(prefix)}')
