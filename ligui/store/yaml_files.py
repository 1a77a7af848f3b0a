"""YAML that people edit: errors name the line, and saving keeps their comments."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import ConstructorError, RoundTripConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode

from ligui.core.errors import UsageError
from ligui.store.files import write_atomically

MAX_BYTES = 5_000_000

_NO_BREAK_SPACE = re.compile(r"^[ -]*([\w-]+:)?\xa0", re.MULTILINE)
_HINTS = {
    r"unhashable|got '\{": "Put quotes around a text that holds { or }.",
    r"mapping values": "Check the indentation, and put quotes around a text that holds a colon.",
    r"character '\\t'": "Indent with spaces.",
    r"unknown escape|expected escape": "Put a Windows path in single quotes.",
}


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
        return parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def parse_yaml(source: bytes | str, name: Path | str, *, as_written: bool = False) -> Any:
    """`as_written` keeps every scalar as text: 007 is not 7, and 1.10 is not 1.1."""
    try:
        return (YAML(typ="base") if as_written else _yaml()).load(source)
    except YAMLError as error:
        # The parser's own message quotes the line, which may hold a key.
        if mark := getattr(error, "problem_mark", None):
            problem = str(getattr(error, "problem", "")).partition(" with value")[0]
            hint = _hint(problem, source.decode(errors="replace") if isinstance(source, bytes) else source)
            raise UsageError(f"{name}, line {mark.line + 1}: not valid YAML: {problem}.{hint}") from None
        if getattr(error, "encoding", "") == "unicode":
            code = getattr(error, "character", 0)
            raise UsageError(f"{name} holds the control code U+{code:04X}. Remove it.") from None
        raise UsageError(f"{name} is not text in UTF-8. Save it again as UTF-8.") from None
    except RecursionError:
        raise UsageError(f"{name} is nested too deeply.") from None


def _hint(problem: str, text: str) -> str:
    if found := _NO_BREAK_SPACE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return f" Line {line} has a no-break space, as copied from a web page. Type a plain space there."
    return next((f" {hint}" for sign, hint in _HINTS.items() if re.search(sign, problem)), "")


def dump_yaml(document: Any) -> str:
    text = io.StringIO()
    _yaml().dump(document, text)
    return text.getvalue()


def write_yaml(path: Path, document: Any) -> None:
    write_atomically(path, dump_yaml(document).encode())


def line_of(document: Any, location: Sequence[str | int]) -> int:
    """The line of the deepest part of `location` that a parsed document has."""
    line = 0
    for part in location:
        if isinstance(part, str | int) and part in (getattr(getattr(document, "lc", None), "data", None) or ()):
            line, document = document.lc.data[part][0], document[part]
    return line + 1


class _Constructor(RoundTripConstructor):
    def construct_non_recursive_object(self, node: Any, tag: str | None = None) -> Any:
        try:
            return super().construct_non_recursive_object(node, tag)
        except (ValueError, LookupError, TypeError, AttributeError):
            if isinstance(node, ScalarNode):  # It only looks like a date or a number, as 2026-13-45 does.
                return node.value
            raise ConstructorError(problem="its tag does not fit it", problem_mark=node.start_mark) from None


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Constructor = _Constructor
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
