"""`ligui lab`."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import typer

from ligui.core.errors import MissingExtra
from ligui.store.shipped import shipped


def register(app: typer.Typer) -> None:
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(lab)


def lab(context: typer.Context) -> None:
    """Open JupyterLab on the quickstart. Other options go to JupyterLab."""
    if find_spec("jupyterlab") is None:
        raise MissingExtra.named("lab", "ligui lab")
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{_quickstart().as_posix()}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # So that `!ligui ...` in a cell works, though this environment was never activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call([*command, *context.args]))
    os.execv(sys.executable, [*command, *context.args])


def _quickstart() -> Path:
    """In a clone, its own notebooks. Elsewhere a copy here, which never overwrites the user's edits."""
    source = shipped("notebooks")
    folder = Path("notebooks" if source.parent == Path.cwd() else "ligui-notebooks")
    folder.mkdir(exist_ok=True)
    for notebook in source.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copy(notebook, folder)
    return folder / "quickstart.ipynb"
