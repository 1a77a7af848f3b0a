"""The six changes. Each takes and returns what the reference server's tool of the same name does."""

from ligui.core.elements import quote
from ligui.core.errors import BadArguments
from ligui.tools.memory.file import MemoryFile
from ligui.tools.memory.graph import Record, link_of, public


def create_entities(file: MemoryFile, entities: list[Record]) -> Record:
    with file.writing() as graph:
        new: dict[str, Record] = {}
        for entity in entities:
            if entity["name"] not in graph.entities:
                record = new.setdefault(entity["name"], {"type": "entity", **entity})
                record["observations"] = list(dict.fromkeys(record["observations"] + entity["observations"]))
        file.append(list(new.values()))
    return {"entities": list(map(public, new.values()))}


def create_relations(file: MemoryFile, relations: list[Record]) -> Record:
    with file.writing() as graph:
        given = {link_of(relation): {"type": "relation", **relation} for relation in relations}
        new = [record for link, record in given.items() if link not in graph.relations]
        file.append(new)
    return {"relations": list(map(public, new))}


def add_observations(file: MemoryFile, observations: list[Record]) -> Record:
    results, records = [], []
    with file.writing() as graph:
        held: dict[str, set[str]] = {}
        for addition in observations:
            name = addition["entityName"]
            if (entity := graph.entities.get(name)) is None:
                raise BadArguments(f"No entity is named {quote(name)}, so nothing was added. Use create_entities.")
            known = held.setdefault(name, set(entity["observations"]))
            new = [text for text in dict.fromkeys(addition["contents"]) if text not in known]
            known.update(new)
            results.append({"entityName": name, "addedObservations": new})
            if new:
                records.append(
                    {"type": "entity", "name": name, "entityType": entity["entityType"], "observations": new}
                )
        file.append(records)
    return {"results": results}


def delete_entities(file: MemoryFile, names: list[str]) -> Record:
    with file.writing() as graph:
        return _erase(file, sum(map(graph.drop_entity, names)), "Entities")


def delete_observations(file: MemoryFile, deletions: list[Record]) -> Record:
    with file.writing() as graph:
        count = sum(graph.drop_observations(item["entityName"], set(item["observations"])) for item in deletions)
        return _erase(file, count, "Observations")


def delete_relations(file: MemoryFile, relations: list[Record]) -> Record:
    with file.writing() as graph:
        return _erase(file, sum(map(graph.drop_relation, map(link_of, relations))), "Relations")


def _erase(file: MemoryFile, count: int, kind: str) -> Record:
    if not count:
        return {"success": True, "message": "Nothing matched exactly, so nothing was deleted"}
    file.rewrite()
    return {"success": True, "message": f"{kind} deleted successfully"}
