"""`ligui.yml`. Each part of ligui reads its own section, with its own type."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ligui.core.errors import UsageError, explain, suggest
from ligui.store.files import lock_for
from ligui.store.home import home
from ligui.store.versions import check_version
from ligui.store.yaml_files import MAX_BYTES, line_of, read_yaml, write_yaml

T = TypeVar("T")

VERSION = 1
SECTIONS = (
    *("version", "model", "effort", "providers", "models", "space"),
    *("policy", "desktop", "browser", "mcp_servers", "skills", "runs", "notebook"),
)


def settings_path() -> Path:
    return home() / "ligui.yml"


def read_setting(section: str, default: T, kind: Any = None) -> T:
    """The section as `kind` (by default, the type of `default`), or `default` where it is absent."""
    path = settings_path()
    is_readable = path.is_file() and path.stat().st_size <= MAX_BYTES
    document = _cached(path, path.read_bytes()) if is_readable else _read(path)
    if document.get(section) is None:
        return default
    try:
        return TypeAdapter[T](kind or type(default)).validate_python(deepcopy(document[section]))
    except ValidationError as error:
        line = line_of(document, (section, *error.errors()[0]["loc"]))
        raise UsageError(f"{settings_path()}, line {line}, in {section}: {explain(error)}.") from None


def save_setting(section: str, value: object) -> None:
    with lock_for(settings_path()):
        document = _read(settings_path()) or {"version": VERSION}
        document[section] = value
        write_yaml(settings_path(), document)


@lru_cache(maxsize=1)
def _cached(path: Path, content: bytes) -> dict[str, Any]:
    """Parsing costs far more than reading, and one run asks for a dozen sections."""
    return _read(path)


def _read(path: Path) -> dict[str, Any]:
    document = read_yaml(path) if path.exists() else None
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise UsageError(f"{path} must hold settings such as `model: route/model`, one on each line.")
    check_version(document.get("version"), VERSION, path)
    for section in document:
        if section not in SECTIONS:
            hint = suggest(str(section), SECTIONS) or f" The settings are: {', '.join(SECTIONS)}."
            raise UsageError(f'{path}, line {line_of(document, [section])}: no setting "{section}".{hint}')
    return document
