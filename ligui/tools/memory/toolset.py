"""The nine memory tools, and the recall with which a task starts."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from pydantic_core import to_json

from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import BadArguments, LiguiError
from ligui.core.events import Notice
from ligui.core.runtime import close_at_exit, closed
from ligui.core.secrets import Secrets
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset
from ligui.tools.memory import arguments as takes
from ligui.tools.memory import edits
from ligui.tools.memory.capping import capped
from ligui.tools.memory.credentials import credential_in
from ligui.tools.memory.file import MemoryFile
from ligui.tools.memory.graph import Graph, Record
from ligui.tools.memory.search import recall, search

_Edit = Callable[..., Record]
_EDITS: list[tuple[_Edit, type[Arguments], Effect, str]] = [
    (edits.create_entities, takes.Entities, Effect.REMEMBER, "Remember new entities. Never store secrets."),
    (edits.add_observations, takes.Additions, Effect.REMEMBER, "Add facts to entities in memory."),
    (edits.create_relations, takes.Relations, Effect.REMEMBER, "Link entities in memory."),
    (edits.delete_entities, takes.EntityNames, Effect.FORGET, "Forget entities and their relations."),
    (edits.delete_observations, takes.Deletions, Effect.FORGET, "Forget facts, given exactly."),
    (edits.delete_relations, takes.Relations, Effect.FORGET, "Forget relations."),
]
ONLY_ADDING = frozenset(edit.__name__ for edit, _, effect, _ in _EDITS if effect is Effect.REMEMBER)


class MemoryToolset(Toolset):
    def __init__(self, path: Path, project: str) -> None:
        self.file = MemoryFile(path)
        self._project = project
        self._caller = Caller()
        tools = [
            Tool("search_nodes", "Search memory for entities with all the words.", takes.Query, self._search, True),
            Tool("open_nodes", "Read entities from memory by name.", takes.Names, self._open, True),
            Tool("read_graph", "Read all of memory.", takes.Nothing, self._read_all, True),
        ]
        for edit, arguments, effect, description in _EDITS:
            tools.append(Tool(edit.__name__, description, arguments, partial(self._edit, edit, effect)))
        super().__init__(tools)

    async def begin(self, caller: Caller) -> None:
        self._caller = caller

    async def briefing(self, task: str) -> str:
        try:
            recalled, problem = await asyncio.to_thread(self._recall, task)
        except LiguiError as error:
            recalled, problem = "", str(error)
        if problem:
            self._caller.events.emit(Notice(problem))
        return recalled and f"Notes from memory (this project is {quote(f'Project:{self._project}')}):\n{recalled}"

    async def close(self) -> None:
        closed(self.close)
        self.file.close()  # Not on a thread: none can start while the interpreter exits.

    def _recall(self, task: str) -> tuple[str, str]:
        with self.file.reading() as graph:
            return recall(graph, task, self._project), self.file.damage()

    async def _search(self, given: takes.Query, caller: Caller) -> Action:
        summary = f"Search memory for {quote(given.query)}"
        return self._look(summary, lambda graph: search(graph, given.query), caller, given.query)

    async def _open(self, given: takes.Names, caller: Caller) -> Action:
        summary = f"Recall {', '.join(map(quote, given.names))}"
        return self._look(summary, lambda graph: [n for n in dict.fromkeys(given.names) if n in graph.entities], caller)

    async def _read_all(self, given: takes.Nothing, caller: Caller) -> Action:
        return self._look("Read all of memory", lambda graph: None, caller)

    def _look(
        self, summary: str, choose: Callable[[Graph], Collection[str] | None], caller: Caller, query: str = ""
    ) -> Action:
        def look() -> Result:
            with self.file.reading() as graph:
                names = choose(graph)
                part = capped(graph, names, query) if caller.kind == "model" else graph.part(names)
                if damage := self.file.damage():
                    part["warning"] = damage
            return _result(part, caller)

        return Action(summary=summary, effect=Effect.LOOK, send=lambda _: asyncio.to_thread(look), reads_outside=False)

    async def _edit(self, edit: _Edit, effect: Effect, given: Arguments, caller: Caller) -> Action:
        (items,) = given.model_dump(by_alias=True).values()
        if effect is Effect.REMEMBER:
            _refuse_credentials(items, caller.secrets)

        async def send(fill: Fill) -> Result:
            close_at_exit(self.close)
            outcome = await asyncio.to_thread(edit, self.file, items)
            if edit is edits.create_entities and caller.kind == "model":
                outcome |= _note_on_existing(items, outcome["entities"])
            return _result(outcome, caller)

        summary = f"{effect.capitalize()} {'; '.join(map(_described, items)) or 'nothing'}"
        return Action(summary=summary, effect=effect, send=send, reads_outside=False)


def _result(value: Record, caller: Caller) -> Result:
    return Result(to_json(value).decode() if caller.kind == "model" else "", value)


def _note_on_existing(asked: list[Record], created: list[Record]) -> Record:
    existing = {entity["name"] for entity in asked} - {entity["name"] for entity in created}
    names = ", ".join(sorted(existing))
    return {"note": f"Already there, so NOT changed: {names}. Use add_observations for them."} if existing else {}


def _described(item: Record | str) -> str:
    if isinstance(item, str):
        return f"{quote(item)} with its relations"
    if "relationType" in item:
        return f"that {quote(item['from'])} {quote(item['relationType'])} {quote(item['to'])}"
    subject = f"{quote(item['name'])} ({quote(item['entityType'])})" if "name" in item else quote(item["entityName"])
    facts = ", ".join(map(quote, _facts(item)))
    return f"about {subject}: {facts}" if facts else subject


def _facts(item: Record) -> list[str]:
    return item.get("observations") or item.get("contents") or []


def _refuse_credentials(items: list[Record], secrets: Secrets) -> None:
    for number, item in enumerate(items, 1):
        for text in _statements(item):
            if kind := ("a declared secret or a provider's key" if secrets.shown_in(text) else credential_in(text)):
                raise BadArguments(
                    f"Nothing was stored: item {number} seems to hold {kind}, and memory keeps no passwords, "
                    "tokens or keys. Store where it is kept instead."
                )


def _statements(item: Record) -> Iterator[str]:
    """Each text, and the sentences that they make together, as a name "Wifi password" does with one word."""
    yield from (value for value in item.values() if isinstance(value, str))
    if "relationType" in item:
        yield f"{item['relationType']}: {item['to']}"
    for fact in _facts(item):
        yield fact if " " in fact else f"{item.get('name') or item.get('entityName')}: {fact}"
