"""`skill` and `save_skill`, and the catalogue that a model is told of."""

import asyncio
import re
from itertools import islice
from pathlib import Path

from pydantic import Field

from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import BadArguments
from ligui.core.events import Notice
from ligui.core.excerpt import excerpt
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset
from ligui.store.changes import read_text
from ligui.tools.skills.catalogue import Catalogue
from ligui.tools.skills.skill import Skill

_CATALOGUE_CHARACTERS = 6_000
_LONGEST_ENTRY = 500
_LONGEST_SKILL = 60_000
_MOST_FILES = 50


class Load(Arguments):
    name: str
    file: str | None = Field(None, description="Another file of the skill")


class Save(Arguments):
    name: str = Field(description="like-this")
    description: str = Field(description="When to use it")
    body: str = Field(description="The steps, in Markdown")


class SkillsToolset(Toolset):
    def __init__(self, workspace: Path | str | None = None) -> None:
        self.catalogue = Catalogue(workspace)
        self._caller = Caller()
        load = Tool("skill", "Load a skill's instructions.", Load, self._load, read_only=True)
        super().__init__([load, Tool("save_skill", "Write or replace a skill for later tasks.", Save, self._save)])

    async def begin(self, caller: Caller) -> None:
        self._caller = caller

    async def briefing(self, task: str) -> str:
        listing = await asyncio.to_thread(self.catalogue.scan)
        for problem in listing.problems:
            self._caller.events.emit(Notice(f"Skipped a skill. {problem}"))
        entries = _entries([skill for skill in listing.skills.values() if skill.for_model], task)
        return entries and f"Skills. When one fits the task, load it with the skill tool first:\n{entries}"

    async def _load(self, given: Load, caller: Caller) -> Action:
        skill = await asyncio.to_thread(self.catalogue.find, given.name)
        if caller.kind == "model" and not skill.for_model:
            raise BadArguments(f'Only the person may start the skill "{skill.name}".')

        async def send(fill: Fill) -> Result:
            text = _file_of(skill, given.file) if given.file else skill.body + _other_files(skill)
            return Result(excerpt(text, caller.secrets, _LONGEST_SKILL), text)

        summary = f"Load {f'{quote(given.file)} of ' if given.file else ''}the skill {quote(skill.name)}"
        return Action(summary=summary, effect=Effect.LOOK, send=send, reads_outside=False)

    async def _save(self, given: Save, caller: Caller) -> Action:
        if any(map(caller.secrets.shown_in, (given.name, given.description, given.body))):
            raise BadArguments("Nothing was saved: the skill holds a secret. Write its {{placeholder}} instead.")
        change = await asyncio.to_thread(self.catalogue.change_for, given.name, given.description, given.body)

        async def send(fill: Fill) -> Result:
            await asyncio.to_thread(change.make, private=True)
            return Result(f"Saved to {change.path}.", change.path)

        summary = f"{'Save' if change.before is None else 'Change'} the skill {quote(given.name)}"
        return Action(summary=summary, effect=Effect.WRITE, send=send, diff=change.diff, reads_outside=False)


def _entries(skills: list[Skill], task: str) -> str:
    """Where there are too many, those nearest to the task keep their descriptions and the rest are named."""
    lines = {skill.name: f"- {skill.name}: {skill.description} {skill.when_to_use}".rstrip() for skill in skills}
    words = set(re.findall(r"\w{4,}", task.casefold()))
    described, room = set(), _CATALOGUE_CHARACTERS
    for name in sorted(lines, key=lambda name: -sum(word in lines[name].casefold() for word in words)):
        room -= min(len(lines[name]), _LONGEST_ENTRY)
        if room >= 0:
            described.add(name)
    entries = [line[:_LONGEST_ENTRY] for name, line in lines.items() if name in described]
    if rest := [name for name in lines if name not in described]:
        entries.append(f"And {len(rest)} more: {', '.join(rest)}"[:_CATALOGUE_CHARACTERS])
    return "\n".join(entries)


def _other_files(skill: Skill) -> str:
    if not (folder := skill.folder):
        return ""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path != skill.path)
    names = sorted(islice((file.as_posix() for file in files if not _is_hidden(file)), _MOST_FILES))
    return f"\n\nIts other files, in {folder}: {', '.join(names)}" if names else ""


def _file_of(skill: Skill, name: str) -> str:
    if skill.folder:
        folder = skill.folder.resolve()
        path = (folder / name).resolve()
        if path.is_relative_to(folder) and not _is_hidden(path.relative_to(folder)) and path.is_file():
            return read_text(path) or ""
    raise BadArguments(f'The skill "{skill.name}" has no file {quote(name)}.{_other_files(skill)}')


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)
