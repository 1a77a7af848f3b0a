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
        self._foreign: list[tuple[bytes, bool]] = []  # Lines that we only keep, and whether each is damaged.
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
                elif "entityType" in record or "relationType" in record:
                    raise ValueError  # Its type is misspelt, and it must not vanish without a word.
                else:
                    self.version = record.get("version") if kind == "ligui" else self.version
                    self._foreign.append((line, False))
            except (ValueError, KeyError, TypeError):
                if line.strip():
                    self.damaged.append(self._lines_read)
                    self._foreign.append((line, True))

    def lines(self) -> Iterator[bytes]:
        """The whole file, with one line for each entity and each relation."""
        yield from map(line_of, self.entities.values())
        yield from map(line_of, self.relations.values())
        yield from (line.rstrip(b"\n") + b"\n" for line, _ in self._foreign)

    def note_rewritten(self) -> None:
        """The file now is what `lines` gave."""
        records = len(self.entities) + len(self.relations)
        self.damaged = [number for number, (_, damaged) in enumerate(self._foreign, records + 1) if damaged]
        self._lines_read = records + len(self._foreign)
        self.repeats = 0

    def drop_entity(self, name: str) -> int:
        """With its relations. Like the other two, it says how many things went."""
        count = sum(map(self.drop_relation, self.links_of([name])))
        if self.entities.pop(name, None) is None:
            return count
        self.index.drop(name)
        return count + 1

    def drop_relation(self, link: Link) -> int:
        if self.relations.pop(link, None) is None:
            return 0
        self._links[link[0]].remove(link)
        self._links[link[1]].remove(link)
        return 1

    def drop_observations(self, name: str, unwanted: Collection[str]) -> int:
        if (entity := self.entities.get(name)) is None:
            return 0
        held = entity["observations"]
        entity["observations"] = [text for text in held if text not in unwanted]
        self.index.touch(name)
        return len(held) - len(entity["observations"])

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
