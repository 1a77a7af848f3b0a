"""YAML that people edit: errors name the line, and saving keeps their comments."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ligui.core.errors import UsageError
from ligui.store.files import write_atomically

MAX_BYTES = 5_000_000


def read_yaml(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
        return parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def parse_yaml(source: bytes | str, name: Path | str) -> Any:
    try:
        return _yaml().load(source)
    except YAMLError as error:
        # The parser's own message quotes the line, which may hold a key.
        if mark := getattr(error, "problem_mark", None):
            problem = str(getattr(error, "problem", "")).partition(" with value")[0]
            raise UsageError(f"{name}, line {mark.line + 1}: not valid YAML: {problem}.") from None
        raise UsageError(f"{name} is not text in UTF-8. Save it again as UTF-8.") from None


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


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
