"""The folder that the files and shell tools work in."""

from pathlib import Path

from ligui.core.errors import UsageError


def workspace_folder(workspace: Path | str | None) -> Path:
    folder = Path(workspace or ".").expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"The workspace {folder} is not a folder. Create it, or name another.")
    return folder
