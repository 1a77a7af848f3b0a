"""`ligui.Memory`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ligui.core.caller import Caller
from ligui.core.closing import Closing
from ligui.core.runtime import block
from ligui.dispatch.dispatcher import Dispatcher
from ligui.store.project import project_root
from ligui.tools.memory.file import default_path
from ligui.tools.memory.graph import Record
from ligui.tools.memory.toolset import MemoryToolset

if TYPE_CHECKING:
    from ligui.views.memory_graph.widget import MemoryGraph

Items = Sequence[Mapping[str, Any]]


def memory_toolset(path: Path | str | None = None, workspace: Path | str | None = None) -> MemoryToolset:
    file = Path(path or default_path()).expanduser().resolve()
    return MemoryToolset(file, project_root(workspace).name)


class Memory(Closing):
    """The graph that agents remember with. Methods take and return what the reference MCP server's tools do."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.toolset = memory_toolset(path)
        self.path = self.toolset.file.path
        self._dispatcher = Dispatcher([self.toolset], Caller())

    def create_entities(self, entities: Items) -> Record:
        """Each has `name`, `entityType` and `observations`. A name that exists is left as it is."""
        return self._call("create_entities", entities=entities)

    def create_relations(self, relations: Items) -> Record:
        """Each has `from`, `to` and `relationType`."""
        return self._call("create_relations", relations=relations)

    def add_observations(self, observations: Items) -> Record:
        """Each has `entityName` and `contents`. If an entity is missing, nothing is added."""
        return self._call("add_observations", observations=observations)

    def delete_entities(self, entityNames: Sequence[str]) -> Record:
        """Their relations go with them."""
        return self._call("delete_entities", entityNames=entityNames)

    def delete_observations(self, deletions: Items) -> Record:
        """Each has `entityName` and `observations`."""
        return self._call("delete_observations", deletions=deletions)

    def delete_relations(self, relations: Items) -> Record:
        return self._call("delete_relations", relations=relations)

    def read_graph(self) -> Record:
        """All `entities` and `relations`."""
        return self._call("read_graph")

    def search_nodes(self, query: str) -> Record:
        """The entities that hold the query, or all its words in any order, best first, and their relations."""
        return self._call("search_nodes", query=query)

    def open_nodes(self, names: Sequence[str]) -> Record:
        """These entities, and every relation with an end among them."""
        return self._call("open_nodes", names=names)

    def graph(self) -> "MemoryGraph":
        """The widget that a notebook shows for this memory."""
        from ligui.views.memory_graph.widget import MemoryGraph

        return MemoryGraph(self)

    def close(self) -> None:
        """Tidy the file. It also happens at exit, and nothing is lost without it."""
        block(self.toolset.close())

    def __repr__(self) -> str:
        return f"Memory({str(self.path)!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = self.graph()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self)}, metadata

    def _call(self, tool: str, **arguments: object) -> Record:
        value: Record = block(self._dispatcher.call(tool, arguments)).value
        return value
