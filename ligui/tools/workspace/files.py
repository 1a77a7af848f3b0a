"""Read, list, write and edit text files inside the workspace."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import BadArguments
from ligui.core.excerpt import MAX_CHARACTERS, excerpt
from ligui.core.secrets import Secrets
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset
from ligui.store.changes import Change, read_text
from ligui.store.home import home
from ligui.tools.workspace.folder import workspace_folder

_PLACEHOLDER = re.compile(r"\{\{[\w-]+\}\}")
_LINE = re.compile(r".*\n|.+")


class Read(Arguments):
    path: str
    line: int = Field(1, ge=1, description="The first line to read")


class List(Arguments):
    path: str = "."
    pattern: str = Field("*", description="Such as **/*.csv")


class Write(Arguments):
    path: str
    content: str


class Edit(Arguments):
    path: str
    old: str = Field(min_length=1, description="Exact text that occurs once")
    new: str
    all: bool = Field(False, description="Replace every occurrence")


class FilesToolset(Toolset):
    def __init__(self, workspace: Path | str | None = None) -> None:
        self.workspace = workspace_folder(workspace)
        super().__init__(
            [
                Tool("read_file", "Read a text file in the workspace.", Read, self._read, read_only=True),
                Tool("list_files", "List a folder in the workspace.", List, self._list, read_only=True),
                Tool("write_file", "Create or replace a text file in the workspace.", Write, self._write),
                Tool("edit_file", "Replace a piece of a text file in the workspace.", Edit, self._edit),
            ]
        )

    async def _read(self, given: Read, caller: Caller) -> Action:
        path = self._inside(given.path)

        def read() -> Result:
            text = self._existing(path).removeprefix("\ufeff")
            lines = _LINE.findall(caller.secrets.redact(text))
            if given.line > max(len(lines), 1):
                raise BadArguments(f"{self._shown(path)} has only {len(lines):,} lines.")
            page = _first_page(lines[given.line - 1 :])
            following = given.line + len(page)
            more = (
                f"[The file has {len(lines):,} lines. Go on with line={following}.]" if lines[following - 1 :] else ""
            )
            return Result(excerpt("".join(page), caller.secrets) + more or "The file is empty.", text)

        return _look(f"Read {self._shown(path)}", read)

    async def _list(self, given: List, caller: Caller) -> Action:
        folder = self._inside(given.path)
        pattern = Path(given.pattern)
        if not folder.is_dir():
            raise BadArguments(f"{self._shown(folder)} is not a folder.")
        if pattern.anchor or ".." in pattern.parts or not pattern.parts:
            raise BadArguments(f"The pattern {quote(given.pattern)} must stay inside the folder, as *.csv does.")

        def list_folder() -> Result:
            paths = sorted(path for path in folder.glob(given.pattern) if self._may_use(path.parent.resolve()))
            names = [path.relative_to(self.workspace).as_posix() + "/" * path.is_dir() for path in paths]
            page = _first_page([f"{name if name.isprintable() else quote(name)}\n" for name in names])
            more = f"[{len(names) - len(page):,} more. Use a narrower pattern.]" if len(page) < len(names) else ""
            return Result("".join(page) + more or "Nothing matches.", names)

        return _look(f"List {quote(given.pattern)} in {self._shown(folder)}", list_folder)

    async def _write(self, given: Write, caller: Caller) -> Action:
        path = self._inside(given.path)
        before = await asyncio.to_thread(read_text, path)
        return await self._proposed(
            "Create" if before is None else "Replace", Change(path, before, given.content), caller
        )

    async def _edit(self, given: Edit, caller: Caller) -> Action:
        path = self._inside(given.path)
        before = await asyncio.to_thread(self._existing, path)
        old, new = given.old, given.new
        if 0 < before.count("\n") == before.count("\r\n"):
            old, new = (re.sub(r"\r?\n", "\r\n", text) for text in (old, new))
        count = before.count(old)
        if count == 0:
            raise BadArguments(f"{self._shown(path)} does not hold that text. Read it, and copy the text exactly.")
        if count > 1 and not given.all:
            raise BadArguments(f"That text occurs {count} times in {self._shown(path)}. Give more of it, or set all.")
        return await self._proposed("Edit", Change(path, before, before.replace(old, new)), caller)

    async def _proposed(self, verb: str, change: Change, caller: Caller) -> Action:
        _keep_hidden_secrets(change, caller.secrets)

        async def send(fill: Fill) -> Result:
            await asyncio.to_thread(change.make)
            return Result(f"Wrote {self._shown(change.path)}.", change.path)

        diff = await asyncio.to_thread(lambda: change.diff)
        summary = f"{verb} the file {self._shown(change.path)}"
        return Action(summary=summary, effect=Effect.WRITE, send=send, diff=diff, reads_outside=False)

    def _inside(self, name: str) -> Path:
        try:
            path = (self.workspace / Path(name).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise BadArguments(f"{quote(name)} is not a usable path: {error}.") from None
        if not path.is_relative_to(self.workspace):
            raise BadArguments(f"{quote(name)} leads outside the workspace, {self.workspace}.")
        if not self._may_use(path):
            raise BadArguments(f"{quote(name)} is in ligui's own folder, which holds keys and the policy.")
        return path

    def _may_use(self, path: Path) -> bool:
        own = home().resolve()
        chosen_inside_it = self.workspace != own and self.workspace.is_relative_to(own)
        is_ours = path.is_relative_to(own) and not path.is_relative_to(own / "skills") and not chosen_inside_it
        return path.is_relative_to(self.workspace) and not is_ours

    def _existing(self, path: Path) -> str:
        if (text := read_text(path)) is None:
            raise BadArguments(f"There is no file {self._shown(path)}. Use list_files to see what there is.")
        return text

    def _shown(self, path: Path) -> str:
        return quote(path.relative_to(self.workspace).as_posix())


def _look(summary: str, look: Callable[[], Result]) -> Action:
    return Action(summary=summary, effect=Effect.LOOK, send=lambda fill: asyncio.to_thread(look))


def _first_page(lines: list[str]) -> list[str]:
    size = 0
    for count, line in enumerate(lines):
        size += len(line)
        if size > MAX_CHARACTERS:
            return lines[: max(count, 1)]
    return lines


def _keep_hidden_secrets(change: Change, secrets: Secrets) -> None:
    """A model reads a placeholder where the file has a secret. Writing that back would destroy the secret."""
    before = change.before or ""
    hidden = set(_PLACEHOLDER.findall(secrets.redact(before))) - set(_PLACEHOLDER.findall(before))
    if lost := sorted(name for name in hidden if name in change.after):
        raise BadArguments(f"{lost[0]} stands for a secret in this file. Use edit_file on the text around it.")
