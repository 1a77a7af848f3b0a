"""Where ligui keeps things. The folder is shared with DeepSeek Harness."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def private_folder(path: Path) -> Path:
    """Make the folder, and any missing parent, readable by its owner alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path
