"""A part of the graph, cut to the size that a model should read."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from ligui.tools.memory.graph import Graph, Record, public
from ligui.tools.memory.search import most_telling

T = TypeVar("T")

MAX_CHARACTERS = 12_000
_FOR_RELATIONS = 3_000
_PUNCTUATION = 50
_SHORTEST_PIECE = 1_000


def capped(graph: Graph, names: Collection[str] | None, query: str = "") -> Record:
    """Like `Graph.part`, with a `note` that counts what was left out."""
    wanted = graph.entities if names is None else names
    entities: list[Record] = []
    room, observations_left = MAX_CHARACTERS - _FOR_RELATIONS, 0
    for position, name in enumerate(wanted):
        entity = public(graph.entities[name])
        room -= len(name) + len(entity["entityType"]) + _PUNCTUATION
        kept = _telling_part(entity["observations"], query, room // min(len(wanted) - position, 2))
        if room < 0 or (entities and entity["observations"] and not kept and room < _FOR_RELATIONS):
            break
        room -= sum(map(len, kept)) + 3 * len(kept)
        observations_left += len(entity["observations"]) - len(kept)
        entities.append(entity | {"observations": kept})
    whole = names is None and len(entities) == len(wanted)
    links = graph.relations if whole else graph.links_of([entity["name"] for entity in entities])
    shown = _fitting(((link, sum(map(len, link)) + _PUNCTUATION) for link in links), max(room, 0) + _FOR_RELATIONS)
    part: Record = {"entities": entities, "relations": [public(graph.relations[link]) for link in shown]}
    left_out = {
        "entities": len(wanted) - len(entities),
        "observations of those shown": observations_left,
        "relations of those shown": len(links) - len(shown),
    }
    if counts := ", ".join(f"{count:,} {what}" for what, count in left_out.items() if count):
        part["note"] = f"Capped. Left out: {counts}. Use search_nodes with more exact words to reach them."
    return part


def _telling_part(observations: list[str], query: str, room: int) -> list[str]:
    if sum(map(len, observations)) + 3 * len(observations) <= room:
        return observations
    words = query.casefold().split()
    ranked = most_telling(observations, words)
    if room > _SHORTEST_PIECE and len(ranked[0]) + 3 > room:
        return [_piece_of(ranked[0], words, room - _PUNCTUATION)]
    kept = set(_fitting(((text, len(text) + 3) for text in ranked), room))
    return [text for text in observations if text in kept]


def _piece_of(text: str, words: list[str], size: int) -> str:
    start = max(0, text.casefold().find(words[0]) - size // 2) if words else 0
    return f"[A piece of {len(text):,} characters:] {text[start : start + size]}"


def _fitting(sized: Iterable[tuple[T, int]], room: int) -> list[T]:
    kept = []
    for item, size in sized:
        if size <= room:
            kept.append(item)
            room -= size
    return kept
