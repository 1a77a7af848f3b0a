"""Finding entities: for a query, and for the recall with which a task starts."""

import math
import re
from collections import defaultdict
from itertools import islice

from ligui.core.elements import quote
from ligui.tools.memory.graph import Graph, Record

RECALL_CHARACTERS = 2_400

_RECALLED = 5
_RECALLED_RELATIONS = 5
_LONGEST_RECALLED = 400
_MOST_TERMS = 40
_TOO_COMMON = 300
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Kana and Han, which put no space between words.
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]{{3,}})")
_FILLER = re.compile(
    "the|and|for|with|that|this|from|into|then|than|what|which|when|where|who|how|are|was|were|has|have|had"
    "|you|your|our|its|not|but|all|any|can|please|will|would|should|there|them|they|about|does|use|get"
)


def search(graph: Graph, query: str) -> list[str]:
    """The names of the entities that hold the query as it stands, then of those that hold all its words."""
    phrase = query.casefold()
    words = list(dict.fromkeys(phrase.split())) or [phrase]

    def rank(name: str) -> tuple[bool, bool, int, int]:
        folded, text = name.casefold(), graph.text_of(name)
        return phrase in text, folded == phrase, sum(word in folded for word in words), sum(map(text.count, words))

    found = graph.index.holding(words)
    return sorted(found, key=rank, reverse=True) if phrase else list(found)


def most_telling(observations: list[str], words: list[str]) -> list[str]:
    """Those with the most of the words first; among equals, the newest."""
    newest_first = observations[::-1]
    return sorted(newest_first, key=lambda text: -sum(map(text.casefold().__contains__, words)))


def recall(graph: Graph, task: str, project: str) -> str:
    """What is known of the user, the project and the task's rarer words, as a few lines of quoted text."""
    terms = _terms(task)
    standing = [name for name in ("User", f"Project:{project}", "Project") if name in graph.entities]
    names = list(dict.fromkeys(standing + _best_matches(graph, terms)))
    lines, room = [], RECALL_CHARACTERS
    for position, name in enumerate(names):
        share = room // min(len(names) - position, 3)
        if (entry := _entry(graph, graph.entities[name], terms, share)) and len(entry) <= room:
            lines.append(entry)
            room -= len(entry)
    return "\n".join(lines)


def _terms(task: str) -> list[str]:
    found = (pair or word for pair, word in _TERM.findall(task.casefold()))
    stems = (term.removesuffix("s") if len(term) > 4 else term for term in found if not _FILLER.fullmatch(term))
    return list(dict.fromkeys(stems))[:_MOST_TERMS]


def _best_matches(graph: Graph, terms: list[str]) -> list[str]:
    scores: dict[str, float] = defaultdict(float)
    for term in terms:
        names = list(islice(graph.index.holding([term]), _TOO_COMMON))
        if len(names) < _TOO_COMMON:
            starts_a_word = re.compile(("(?<![a-z])" if term.isascii() else "") + re.escape(term)).search
            for name in names:
                if starts_a_word(graph.text_of(name)):
                    scores[name] += math.log(1 + len(graph.entities) / len(names)) * (1 + (term in name.casefold()))
    return sorted(scores, key=lambda name: -scores[name])[:_RECALLED]


def _entry(graph: Graph, entity: Record, terms: list[str], room: int) -> str:
    links = graph.links_of([entity["name"]])[-_RECALLED_RELATIONS:]
    facts = most_telling(entity["observations"], terms) + [f"{start} {kind} {end}" for start, end, kind in links]
    shown = []
    for fact in map(quote, facts):
        if len(fact) <= min(room, _LONGEST_RECALLED):
            shown.append(fact)
            room -= len(fact) + 2
    more = f" ({len(facts) - len(shown)} more: open_nodes)" if len(shown) < len(facts) else ""
    return f"- {quote(entity['name'])}: {'; '.join(shown)}{more}"
