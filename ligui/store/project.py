"""Which project a folder belongs to."""

from pathlib import Path


def project_root(workspace: Path | str | None = None) -> Path:
    """The nearest folder upwards that holds `.git`, else the folder itself."""
    start = Path(workspace or ".").expanduser().resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)
