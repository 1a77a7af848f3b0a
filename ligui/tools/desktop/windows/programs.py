"""Installed applications, and starting programs, documents and addresses."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from ligui.core.elements import quote
from ligui.core.errors import BadArguments, Delivery, ToolError, suggest
from ligui.core.secrets import child_environment
from ligui.tools.desktop.backend import App
from ligui.tools.desktop.windows.native import EXE

_START_MENU = "Microsoft/Windows/Start Menu/Programs"
_BUILT_IN = {"Notepad": "notepad", "Calculator": "calc", "Paint": "mspaint", "File Explorer": "explorer"}
_SHELL_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')
_NO_CONSOLE = 0x0800_0000
_PATIENCE = 30.0


def installed() -> list[App]:
    targets = {name: program for name, program in _BUILT_IN.items() if shutil.which(program)}
    for variable in ("PROGRAMDATA", "APPDATA"):
        if base := os.environ.get(variable):
            targets |= {link.stem: str(link) for link in Path(base, _START_MENU).rglob("*.lnk")}
    return [App(name, targets[name]) for name in sorted(targets, key=str.casefold)]


async def launch(target: str, args: Sequence[str], env: Mapping[str, str], cwd: str | None) -> int | None:
    """The helper asks the shell, because what the shell starts inherits its caller's environment, keys and all."""
    environment = child_environment({name.upper(): value for name, value in env.items()})
    folder, found = await asyncio.to_thread(_resolve, target, environment.get("PATH"), cwd)
    if found.rstrip(". ").lower().endswith((".bat", ".cmd")) and any(map(_SHELL_SYNTAX.search, args)):
        raise BadArguments(f"{quote(found)} is a batch file, which would run parts of those arguments as commands.")
    command, quiet = [str(EXE), "launch", found, subprocess.list2cmdline(args)], subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=quiet, stdout=subprocess.PIPE, env=environment, cwd=folder, creationflags=_NO_CONSOLE
        )
    except (OSError, ValueError) as error:
        raise ToolError(f"Could not start {quote(target)}: {error}") from error
    assert process.stdout
    try:
        answer = json.loads(await asyncio.wait_for(process.stdout.readline(), _PATIENCE))
    except (TimeoutError, ValueError):
        message = f"Windows has not said whether {quote(target)} started. A prompt may be waiting for the person."
        raise ToolError(message, delivery=Delivery.UNKNOWN) from None
    await process.wait()
    if not answer["ok"]:
        names = [app.name for app in await asyncio.to_thread(installed)]
        hint = suggest(target, names) or (" Pass arguments in `args`." if " " in target else "")
        raise ToolError(f"Could not start {quote(target)}: {answer['error']}.{hint} `apps` lists what is installed.")
    return int(answer["pid"]) if "pid" in answer else None


def _resolve(target: str, search_path: str | None, cwd: str | None) -> tuple[Path, str]:
    folder = Path(cwd or ".").expanduser().absolute()
    if not folder.is_dir():
        raise ToolError(f"There is no folder {quote(str(cwd))} to start {quote(target)} in.")
    if program := shutil.which(target, path=search_path) or shutil.which(str(folder / target)):
        return folder, str(Path(program).absolute())
    return folder, target
