"""Text with `${holes}`. Filling is one pass, so a value is never expanded again."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

Path = tuple[str | int, ...]

CODE, ANYTHING, WANTED, NUMBER = "*", "...", "?", "#"
WILDCARDS = {CODE: r"[^\s\d]*\d\S*", ANYTHING: r".*?", WANTED: r"(\S.*?)"}
"""A code has a digit in it, so that "Order ${*} saved" does not fit "Order not saved"."""
FILTERS: dict[str, Callable[[str], str]] = {"shell": shlex.quote, "raw": str}
LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\U0002ffff]"
"""A character that continues a word. Scripts that are written without spaces have none."""
EDGE = rf"(?!(?<={LETTER}){LETTER})(?!(?<=\d)[.,]\d)(?!(?<=\d[.,])\d)"
"""A place that is neither inside a word nor inside a number."""

_HOLE = re.compile(r"\$\{([^{}]*)\}")
_COUNTED = re.compile(rf"({re.escape(WILDCARDS[CODE])}\\s\*[a-z]{{2,}}?)s?(?![a-z])")
"""In a pattern's source, the word after a number, which may be singular or plural."""
_DOLLAR = "$"


class Hole(NamedTuple):
    name: str
    filter: str = ""

    def __str__(self) -> str:
        return "${" + self.name + (f"|{self.filter}" if self.filter else "") + "}"


def escape(text: str) -> str:
    """A template that fills to exactly this text."""
    return text.replace("${", "${$}{")


def parts(template: str) -> list[str | Hole]:
    found: list[str | Hole] = []
    for index, piece in enumerate(_HOLE.split(template)):
        if index % 2 and piece != _DOLLAR:
            name, _, style = piece.partition("|")
            found.append(Hole(name.strip(), style.strip()))
        elif piece:
            found.append(piece)
    return found


def holes(template: str) -> list[Hole]:
    return [part for part in parts(template) if isinstance(part, Hole)]


def literal(template: str) -> str:
    """All of it but the holes."""
    return "".join(part for part in parts(template) if isinstance(part, str))


def fill(template: str, values: Mapping[str, str], encode: Callable[[str], str] = str) -> str:
    """`encode` treats each value whose hole names no filter. Wildcards stay as they are written."""

    def text_of(part: str | Hole) -> str:
        if isinstance(part, str) or part.name in WILDCARDS:
            return str(part)
        return FILTERS.get(part.filter, encode)(values[part.name])

    return "".join(map(text_of, parts(template)))


def fill_address(template: str, values: Mapping[str, str]) -> str:
    """Values are percent-encoded, but for one that opens the address and so names the site."""
    opening = _HOLE.match(template)
    cut = opening.end() if opening else 0
    return fill(template[:cut], values) + fill(template[cut:], values, lambda value: quote(value, safe=""))


def pattern(template: str, values: Mapping[str, str]) -> re.Pattern[str]:
    """Finds the filled text as whole words, however it is spaced."""
    pieces = parts(template)
    source = "".join(
        WILDCARDS.get(part.name) or _spaced(values[part.name]) if isinstance(part, Hole) else _spaced(part)
        for part in pieces
    )
    source = _COUNTED.sub(lambda counted: f"{counted[1]}s?", source)
    source = re.sub(r"(?:\\s\*){2,}", lambda _: r"\s*", source)
    is_open = bool(pieces) and pieces[-1] in (Hole(WANTED), Hole(ANYTHING))
    return re.compile(f"{EDGE}{source}{'$' if is_open else EDGE}")


def texts(node: Any, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Every string in nested arguments, with the way to it."""
    if isinstance(node, str):
        yield path, node
    elif isinstance(node, dict | list | tuple):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from texts(item, (*path, key))


def map_texts(node: Any, change: Callable[[Path, str], Any], path: Path = ()) -> Any:
    if isinstance(node, str):
        return change(path, node)
    if isinstance(node, dict):
        return {key: map_texts(item, change, (*path, key)) for key, item in node.items()}
    if isinstance(node, list | tuple):
        return [map_texts(item, change, (*path, index)) for index, item in enumerate(node)]
    return node


def field_of(path: Path) -> str:
    """The name of the argument that a string is, or is an item of."""
    return next((part for part in reversed(path) if isinstance(part, str)), "")


def is_address(field: str, text: str) -> bool:
    return field == "url" or (field in ("target", "args") and text.startswith(("http://", "https://")))


def _spaced(text: str) -> str:
    return r"\s*".join(map(re.escape, re.split(r"\s+", text)))
