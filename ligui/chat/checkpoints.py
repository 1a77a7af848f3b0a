"""What one turn's file and shell tools changed, and the way back."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ligui.api.toolsets import Toolbox
from ligui.chat.snapshots import Reader, Snapshot, State, TooManyFiles, state_of
from ligui.core.caller import Caller
from ligui.core.tool import Action, Effect, Fill, Result, Tool
from ligui.store.files import write_atomically
from ligui.tools.workspace.files import FilesToolset
from ligui.tools.workspace.shell import ShellToolset

_CLOCK_LAG = 100_000_000
"""Nanoseconds by which a file's time may trail the clock."""


@dataclass
class Alteration:
    path: Path
    before: State | None
    after: State | None
    mixed: bool = False
    """Somebody else changed it between two steps of the turn."""
    moved_in: State | None = None
    """Content that is older than the step which put it here."""

    @property
    def is_folder(self) -> bool:
        return all(state.kind == "folder" for state in (self.before, self.after) if state)

    def obstacle(self) -> str | None:
        """Why it has to stay as it is."""
        if self.mixed or self.path.parent.resolve() != self.path.parent or state_of(self.path) != self.after:
            return "changed since"
        return "too large or unreadable" if self.before and self.before.kind == "unread" else None

    def clear_away(self) -> None:
        """A file that stays a file is replaced in one step instead. A folder goes only if it is empty."""
        if self.after and not (self.before and self.before.kind == "file" and self.after.kind in ("file", "unread")):
            (self.path.rmdir if self.after.kind == "folder" else self.path.unlink)()

    def put_back(self) -> None:
        if self.before is None:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.before.kind == "folder":
            self.path.mkdir(exist_ok=True)
        elif self.before.kind == "link":
            self.path.symlink_to(os.fsdecode(self.before.content))
        else:
            write_atomically(self.path, self.before.content)
            self.path.chmod(self.before.mode)


class Checkpoint:
    """Looks just before and just after each step, so what the person edits meanwhile is never put down to it."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.missed_commands = False
        """The workspace had too many files to follow a shell command."""
        self._altered: dict[Path, Alteration] = {}

    @property
    def alterations(self) -> list[Alteration]:
        return [altered for _, altered in sorted(self._altered.items()) if altered.before != altered.after]

    @contextmanager
    def watching(self, toolbox: Toolbox) -> Iterator[None]:
        reader = Reader()
        originals = {kit: kit.tools for kit in toolbox.toolsets if isinstance(kit, FilesToolset | ShellToolset)}
        for kit, tools in originals.items():
            kit.tools = [replace(tool, prepare=partial(self._prepare, tool, kit.workspace, reader)) for tool in tools]
        try:
            yield
        finally:
            for kit, tools in originals.items():
                kit.tools = tools

    def obstacles(self) -> dict[Path, str]:
        """What has to stay as it is, with the reason."""
        alterations = self.alterations
        found = {altered.path: reason for altered in alterations if (reason := altered.obstacle())}
        returning = {altered.before.content for altered in alterations if altered.before and altered.path not in found}
        for altered in alterations:
            if (moved := altered.moved_in) and (moved.kind == "unread" or moved.content not in returning):
                found.setdefault(altered.path, "moved here, and may be the only copy")
        return found

    def restore(self) -> dict[Path, str]:
        """Returns what was left as it is, with the reason."""
        alterations, left = self.alterations, self.obstacles()
        steps = [(altered.path, altered.clear_away) for altered in reversed(alterations)]
        for path, step in [*steps, *((altered.path, altered.put_back) for altered in alterations)]:
            try:
                if path not in left:
                    step()
            except OSError as error:
                left[path] = error.strerror or str(error)
        return {path: reason for path, reason in left.items() if not self._altered[path].is_folder}

    async def _prepare(self, tool: Tool, folder: Path, reader: Reader, given: Any, caller: Caller) -> Action:
        action = await tool.prepare(given, caller)
        if action.effect is Effect.SHELL:
            action.send = partial(self._send, action.send, partial(reader.read_folder, folder))
        elif action.effect is Effect.WRITE:
            path = (folder / Path(given.path).expanduser()).resolve()
            action.send = partial(self._send, action.send, partial(reader.read, [path, *path.parents]))
        return action

    async def _send(
        self, send: Callable[[Fill], Awaitable[Result]], look: Callable[[], Snapshot], fill: Fill
    ) -> Result:
        before, started = await self._snapshot(look), time.time_ns() - _CLOCK_LAG
        try:
            return await send(fill)
        finally:
            if before is not None and (after := await self._snapshot(look)) is not None:
                self._note(before, after, started)

    async def _snapshot(self, look: Callable[[], Snapshot]) -> Snapshot | None:
        with suppress(TooManyFiles):
            return await asyncio.to_thread(look)
        self.missed_commands = True
        return None

    def _note(self, before: Snapshot, after: Snapshot, started: int) -> None:
        for path in before.keys() | after.keys():
            old, new = before.get(path), after.get(path)
            if old != new:
                altered = self._altered.setdefault(path, Alteration(path, old, old))
                altered.mixed |= altered.after != old
                altered.after = new
                if new and new.written is not None and new.written < started and not _holds(old, new):
                    altered.moved_in = new


def _holds(old: State | None, new: State) -> bool:
    return old is not None and old.kind == new.kind == "file" and old.content == new.content
