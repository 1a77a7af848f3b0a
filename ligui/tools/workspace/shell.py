"""One shell command at a time, with a timeout and bounded output."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import Delivery, ToolError
from ligui.core.excerpt import MAX_CHARACTERS
from ligui.core.secrets import Secrets, child_environment
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset
from ligui.tools.workspace.folder import workspace_folder

_KEPT = 100_000  # Bytes at each end. Far more than is shown, so that a secret is whole when it is redacted.
_DRAIN_TIMEOUT = 2.0


class Command(Arguments):
    command: str = Field(min_length=1)
    timeout: float = Field(60, gt=0, le=3600, description="Seconds")


class ShellToolset(Toolset):
    def __init__(self, workspace: Path | str | None = None) -> None:
        self.workspace = workspace_folder(workspace)
        shell = "cmd.exe" if sys.platform == "win32" else "sh"
        description = f"Run a {shell} command in the workspace. It gets no input, and nothing outlives it."
        super().__init__([Tool("shell", description, Command, self._prepare)])

    async def _prepare(self, given: Command, caller: Caller) -> Action:
        async def send(fill: Fill) -> Result:
            status, output = await _run(given, self.workspace)
            text = output.text(caller.secrets)
            if status is None:
                message = f"The command was ended after {given.timeout:g} s. Its output until then:\n{text}\n"
                raise ToolError(message, delivery=Delivery.SENT)
            return Result(f"{text}\n[exit status {status}]".lstrip("\n"), {"status": status, "output": text})

        return Action(summary=f"Run {quote(given.command)} in {self.workspace}", effect=Effect.SHELL, send=send)


class _Output(asyncio.SubprocessProtocol):
    """Keeps the start and the end, however much comes."""

    def __init__(self) -> None:
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()
        self._kept = bytearray()
        self._size = 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._size += len(data)
        self._kept += data
        del self._kept[_KEPT:-_KEPT]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()

    def text(self, secrets: Secrets) -> str:
        text = secrets.redact(self._kept.decode(errors="replace")).rstrip()
        if len(text) <= MAX_CHARACTERS:
            return text
        half = MAX_CHARACTERS // 2
        return f"{text[:half]}\n[The middle of {self._size:,} bytes is left out.]\n{text[-half:]}"


async def _run(given: Command, folder: Path) -> tuple[int | None, _Output]:
    """The exit status, which is None after a timeout, and the output."""
    process, output = await asyncio.get_running_loop().subprocess_shell(
        _Output,
        given.command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        cwd=folder,
        env=child_environment(),
        start_new_session=True,
    )
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(output.exited.wait(), given.timeout)
        return process.get_returncode(), output
    finally:
        _end_family(process)
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(output.exited.wait(), output.drained.wait()), _DRAIN_TIMEOUT)
        process.close()


def _end_family(process: asyncio.SubprocessTransport) -> None:
    import psutil

    if process.get_returncode() is None:
        with suppress(psutil.Error):
            shell = psutil.Process(process.get_pid())
            for member in (shell, *shell.children(recursive=True)):
                with suppress(psutil.Error):
                    member.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.get_pid(), signal.SIGKILL)
