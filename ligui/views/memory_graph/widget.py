"""The widget's Python side. Memories travel as messages, never as state, so a saved notebook holds none."""

from pathlib import Path
from typing import Any, Protocol

import anywidget

from ligui.core import theme
from ligui.core.errors import LiguiError, UsageError

MOST_ENTITIES = 30
_MOST_RELATIONS = 400
_HERE = Path(__file__).parent

Record = dict[str, Any]


class Memories(Protocol):
    def read_graph(self) -> Record: ...
    def search_nodes(self, query: str) -> Record: ...
    def open_nodes(self, names: list[str]) -> Record: ...
    def add_observations(self, observations: list[Record]) -> Record: ...
    def delete_observations(self, deletions: list[Record]) -> Record: ...
    def delete_entities(self, entityNames: list[str]) -> Record: ...
    def delete_relations(self, relations: list[Record]) -> Record: ...


def _source(*names: str) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


class MemoryGraph(anywidget.AnyWidget):
    _esm = _source("layout.js", "graph.js")
    _css = theme.css_variables(".ligui-memory") + _source("graph.css")

    def __init__(self, memories: Memories) -> None:
        super().__init__()
        self._memories = memories
        self.on_msg(lambda _, request, buffers: self.send(self._answer(request)))

    def _answer(self, request: Record) -> Record:
        answer = {"id": request["id"]}
        try:
            if change := request.get("change"):
                self._make(change)
            return answer | self._picture(request["query"].strip(), request.get("selected"))
        except LiguiError as error:
            return answer | {"error": str(error)}

    def _make(self, change: Record) -> None:
        match change:
            case {"entity": name, "old": old, "new": new} if old != new:
                if old and old not in self._facts_of(name):
                    raise UsageError("That fact has been changed elsewhere. Refresh, and try again.")
                # In this order, so that a refusal or a crash loses nothing.
                if new:
                    self._memories.add_observations([{"entityName": name, "contents": [new]}])
                if old:
                    self._memories.delete_observations([{"entityName": name, "observations": [old]}])
            case {"forget": name}:
                self._memories.delete_entities([name])
            case {"unlink": relation}:
                self._memories.delete_relations([relation])

    def _facts_of(self, name: str) -> list[str]:
        return [fact for entity in self._memories.open_nodes([name])["entities"] for fact in entity["observations"]]

    def _picture(self, query: str, selected: str | None) -> Record:
        """The best matches or, with no query, the newest entities; and all about the selected one."""
        found = self._memories.search_nodes(query) if query else self._memories.read_graph()
        entities = found["entities"][:MOST_ENTITIES] if query else found["entities"][-MOST_ENTITIES:]
        names = {entity["name"] for entity in entities}
        touching = [relation for relation in found["relations"] if names & {relation["from"], relation["to"]}]
        return {
            "nodes": [{"name": entity["name"], "facts": len(entity["observations"])} for entity in entities],
            "relations": touching[:_MOST_RELATIONS],
            "total": len(found["entities"]),
            "opened": None if selected is None else self._memories.open_nodes([selected]),
            "warning": found.get("warning"),
        }
