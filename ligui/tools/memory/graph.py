"""What a memory file holds. Records stay as they were parsed, so fields that we do not know survive."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pydantic_core import from_json, to_json

from ligui.tools.memory.index import TextIndex

Record = dict[str, Any]
Link = tuple[str, str, str]
"""A relation's start, end and type."""


def link_of(relation: Record) -> Link:
    return relation["from"], relation["to"], relation["relationType"]


def line_of(record: Record) -> bytes:
    return to_json(record) + b"\n"


def public(record: Record) -> Record:
    """A copy in the shape that the tools return."""
    if record["type"] == "relation":
        return {"from": record["from"], "to": record["to"], "relationType": record["relationType"]}
    return {"name": record["name"], "entityType": record["entityType"], "observations": list(record["observations"])}


class Graph:
    def __init__(self) -> None:
        self.entities: dict[str, Record] = {}
        self.relations: dict[Link, Record] = {}
        self.index = TextIndex(self.text_of)
        self.damaged: list[int] = []
        """The numbers of the lines that could not be read."""
        self.repeats = 0
        """Lines that a rewrite would merge into others."""
        self.version: object = None
        self._links: dict[str, list[Link]] = {}
        self._foreign: list[bytes] = []
        self._lines_read = 0

    def read(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self._lines_read += 1
            try:
                record = from_json(line)
                kind = record["type"]
                if kind == "entity":
                    self._add_entity(record)
                elif kind == "relation":
                    self._add_relation(record)
                else:
                    self.version = record.get("version") if kind == "ligui" else self.version
                    self._foreign.append(line)
            except (ValueError, KeyError, TypeError):
                if line.strip():
                    self.damaged.append(self._lines_read)
                    self._foreign.append(line)

    def lines(self) -> Iterator[bytes]:
        """The whole file, with one line for each entity and each relation."""
        yield from map(line_of, self.entities.values())
        yield from map(line_of, self.relations.values())
        yield from (line.rstrip(b"\n") + b"\n" for line in self._foreign)

    def text_of(self, name: str) -> str:
        entity = self.entities[name]
        return "\n".join((name, entity["entityType"], *entity["observations"])).casefold()

    def links_of(self, names: Collection[str]) -> list[Link]:
        """The relations with either end among the names."""
        return list(dict.fromkeys(link for name in names for link in self._links.get(name, ())))

    def part(self, names: Collection[str] | None = None) -> Record:
        """These entities and their relations; by default, all."""
        links = self.relations if names is None else self.links_of(names)
        return {
            "entities": [public(self.entities[name]) for name in (self.entities if names is None else names)],
            "relations": [public(self.relations[link]) for link in links],
        }

    def _add_entity(self, record: Record) -> None:
        name, observations = record["name"], record.setdefault("observations", [])
        "".join([name, record["entityType"]] + observations)  # noqa: RUF005  The fastest check that all is text.
        known = self.entities.setdefault(name, record)
        if known is not record:
            self.repeats += 1
            merged = list(dict.fromkeys(known["observations"] + observations))
            self.entities[name] = known | record | {"entityType": known["entityType"], "observations": merged}
        self.index.touch(name)

    def _add_relation(self, record: Record) -> None:
        link = link_of(record)
        "".join(link)  # The same check.
        known = self.relations.setdefault(link, record)
        if known is record:
            self._links.setdefault(link[0], []).append(link)
            self._links.setdefault(link[1], []).append(link)
        else:
            self.repeats += 1
            known.update(record)
