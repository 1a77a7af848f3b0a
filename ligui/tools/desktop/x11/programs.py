"""Installed applications, and starting programs, documents and addresses."""

import configparser
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from ligui.core.elements import quote
from ligui.core.errors import ToolError, suggest
from ligui.tools.desktop.backend import App

ACCESSIBLE = {"ACCESSIBILITY_ENABLED": "1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
"""Chromium and Qt offer no tree unless they are asked to."""
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:")
_FIELD_CODE = re.compile(r"%[a-zA-Z]|@@u?")


def installed() -> list[App]:
    return sorted((App(name, entry) for entry, (name, _) in _entries().items()), key=lambda app: app.name.casefold())


def launch(target: str, args: Sequence[str], environment: Mapping[str, str], cwd: str | None) -> int:
    folder = Path(cwd or ".").expanduser().absolute()
    if not folder.is_dir():
        raise ToolError(f"There is no folder {quote(str(cwd))} to start {quote(target)} in.")
    quiet = subprocess.DEVNULL
    try:
        command = [*_command(target, environment.get("PATH"), folder), *args]
        process = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, cwd=folder, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise ToolError(f"Could not start {quote(target)}: {error}") from error
    threading.Thread(target=process.wait, name="ligui-reaper", daemon=True).start()
    return process.pid


def _command(target: str, search_path: str | None, folder: Path) -> list[str]:
    path = folder / os.path.expanduser(target)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if program := shutil.which(path if "/" in target else target, path=search_path):
        return [str(program)]
    entries = _entries()
    for entry, (name, command) in entries.items():
        if target.casefold() in (entry.casefold(), name.casefold()):
            return [word.replace("%%", "%") for word in shlex.split(command) if not _FIELD_CODE.fullmatch(word)]
    if _ADDRESS.match(target) or (target and path.exists()):
        if not (opener := shutil.which("xdg-open", path=search_path)):
            raise ToolError(f"Opening {quote(target)} needs xdg-open. Run: sudo apt install xdg-utils")
        return [opener, target if _ADDRESS.match(target) else str(path)]
    hint = " Pass arguments in `args`." if " " in target else suggest(target, entries)
    raise ToolError(f"No program, application or file is named {quote(target)}.{hint} `apps` lists what is installed.")


def _entries() -> dict[str, tuple[str, str]]:
    """The name and command of each desktop entry that a menu would show."""
    own = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    files = {file.stem: file for base in (*shared[::-1], own) for file in Path(base, "applications").rglob("*.desktop")}
    entries = {}
    for entry, file in files.items():
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
        try:
            parser.read_string(file.read_text("utf-8", "replace"))
            fields = parser["Desktop Entry"]
            if "true" not in (fields.get("NoDisplay"), fields.get("Hidden"), fields.get("Terminal")):
                entries[entry] = fields["Name"], fields["Exec"]
        except (OSError, KeyError, configparser.Error):
            continue
    return entries
