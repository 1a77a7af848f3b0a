"""A workflow's YAML file: reading it with errors by line, and writing it so that it is easy to read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ligui.core.errors import UsageError, explain, suggest
from ligui.store.versions import check_version
from ligui.store.yaml_files import MAX_BYTES, dump_yaml, line_of, parse_yaml
from ligui.workflows import templates
from ligui.workflows.script import Act, Ask, Check, ForEach, Look, Read, Script, Simple, Step
from ligui.workflows.templates import NUMBER, WILDCARDS

M = TypeVar("M", bound=BaseModel)

VERSION = 1
TEXT_FIELDS = {"text", "value", "values", "name", "near", "window", "title", "url", "args", "paths", "promptText"}
"""Arguments that are text even where they spell a number."""

_KINDS: dict[str, type[Simple]] = {"check": Check, "read": Read, "ask": Ask}
_VERB = re.compile(r"(browser|desktop)\.\w+")
_SWITCHES = {"true": True, "false": False}
_KEYS = {"key", "keys"}
_MAX_NODES = 200_000
_MAX_MARKS = 30_000


def read_source(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def parse_script(source: bytes | str, name: Path | str) -> Script:
    if len(source) > MAX_BYTES:
        raise UsageError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    text = source.decode(errors="replace") if isinstance(source, bytes) else source
    if sum(map(text.count, "\n,{[")) > _MAX_MARKS:  # Before parsing, which would take minutes.
        raise UsageError(f"{name} is past the limit of {_MAX_MARKS:,} lines, commas and brackets. Use for_each.")
    return _Reader(source, name).script()


def write_script(script: Script) -> str:
    document = {"version": VERSION, "name": script.name, **script.model_dump(exclude_defaults=True, exclude={"steps"})}
    for section in document.keys() & {"parameters", "secrets"}:
        document[section] = {name: _inline(entry) for name, entry in document[section].items()}
    return dump_yaml(document | {"steps": list(map(_written, script.steps))})


def _written(step: Simple | ForEach) -> dict[str, Any]:
    if isinstance(step, ForEach):
        return {"for_each": step.for_each, "steps": list(map(_written, step.steps))}
    entries = step.model_dump(exclude_defaults=True, exclude={"verb", "arguments"})
    head = {step.verb: step.arguments} if isinstance(step, Act) else {k: entries[k] for k in entries if k in _KINDS}
    return {key: _inline(value) for key, value in (head | entries).items()}


def _inline(node: Any) -> Any:
    if isinstance(node, str):
        return node if re.fullmatch(r"[^\W\d][\w .-]*", node) else DoubleQuotedScalarString(node)
    if isinstance(node, dict | list | tuple):
        flat = (
            CommentedMap({key: _inline(item) for key, item in node.items()})
            if isinstance(node, dict)
            else CommentedSeq(map(_inline, node))
        )
        flat.fa.set_flow_style()
        return flat
    return node


class _Reader:
    def __init__(self, source: bytes | str, name: Path | str) -> None:
        self._name = name
        self._with_lines = parse_yaml(source, name)
        self._document = parse_yaml(source, name, as_written=True)

    def script(self) -> Script:
        document = self._document
        if not isinstance(document, dict) or not isinstance(document.get("steps"), list):
            raise UsageError(f"{self._name} is not a workflow: it needs `steps:` with a list under it.")
        if any(count > _MAX_NODES for count, _ in enumerate(_nodes(document))):
            raise UsageError(f"{self._name} holds more than the limit of {_MAX_NODES:,} entries.")
        check_version(document.pop("version", None), VERSION, self._name)
        for section in ("parameters", "secrets"):
            entries = document.get(section) or {}
            if isinstance(entries, dict):
                document[section] = {name: entry or {} for name, entry in entries.items()}
            elif isinstance(entries, list):
                document[section] = {str(name): {} for name in entries}
        steps = [self._step(entry, ("steps", index)) for index, entry in enumerate(document["steps"])]
        script = self._build(Script, {"name": Path(self._name).stem} | document | {"steps": steps}, ())
        for step, problem in _problems(script):
            raise UsageError(f"{self._name}, line {step.line}: {problem}")
        return script

    def _step(self, entry: Any, at: templates.Path) -> Simple | ForEach:
        entry = dict(entry) if isinstance(entry, dict) else {str(entry): ""}
        heads = [key for key in entry if key in (*_KINDS, "for_each") or _VERB.fullmatch(str(key))]
        if len(heads) != 1:
            hint = suggest(str(next(iter(entry), "")), [*_KINDS, "for_each"]) if not heads else ""
            raise self._error(
                at, f"a step does one thing: browser.ACTION, desktop.ACTION, check, read, ask or for_each.{hint}"
            )
        head, entry["line"] = heads[0], line_of(self._with_lines, at)
        if head in _KINDS:
            return self._build(_KINDS[head], entry, at)
        if head == "for_each":
            if len(at) > 2 or not isinstance(entry.get("steps"), list) or len(entry) > 3:
                raise self._error(
                    at, "for_each takes only `steps:` with a list under it, and cannot be inside another."
                )
            entry["steps"] = [self._step(inner, (*at, "steps", i)) for i, inner in enumerate(entry["steps"])]
            return self._build(ForEach, entry, at)
        arguments = entry.pop(head) or {}
        if not isinstance(arguments, dict):
            raise self._error(at, f"{head} takes named arguments, as in {{url: ...}} or {{text: ...}}.")
        return self._build(Act, entry | {"verb": head, "arguments": templates.map_texts(arguments, _typed)}, at)

    def _build(self, kind: type[M], entry: dict[str, Any], at: templates.Path) -> M:
        try:
            return kind.model_validate(entry)
        except ValidationError as error:
            raise self._error((*at, *error.errors()[0]["loc"]), f"{explain(error)}.") from None

    def _error(self, at: templates.Path, problem: str) -> UsageError:
        return UsageError(f"{self._name}, line {line_of(self._with_lines, at)}: {problem}")


def _typed(path: templates.Path, text: str) -> Any:
    if templates.field_of(path) in TEXT_FIELDS | _KEYS or "env" in path:
        return text
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text) else _SWITCHES.get(text, text)


def _nodes(document: Any) -> Iterator[Any]:
    """Without recursion, since an alias can hold itself."""
    waiting = [document]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()


def _problems(script: Script) -> Iterator[tuple[Step, str]]:
    """Names that nothing defines, and holes where none may stand."""
    known = {name for name, parameter in script.parameters.items() if parameter.fields is None}
    has_surface = False
    for step, loop in script.walk():
        local: set[str] = set()
        if loop is not None:
            item_fields = script.parameters[loop].fields if loop in script.parameters else None
            if item_fields is None:
                yield step, f'for_each needs "{loop}" to be a list. Declare it with `fields: [...]` in parameters.'
            local = {NUMBER, *([f"{loop}.{field}" for field in item_fields] if item_fields else [loop])}
        has_surface |= isinstance(step, Act | Look) and step.surface is not None
        if isinstance(step, Look) and not has_surface:
            yield step, "this comes before any action, so add `surface: browser` or `surface: desktop`."
        written = step.model_dump() | (script.scope_of(step) if isinstance(step, Act) else {})
        for path, text in templates.texts(written):
            yield from ((step, problem) for problem in _hole_problems(path, text, known | local))
        if isinstance(step, Read) and step.read.table is None:
            known.add(step.read.into)
        elif isinstance(step, Ask) and not step.ask.hidden:
            known.add(step.ask.into)


def _hole_problems(path: templates.Path, text: str, known: set[str]) -> Iterator[str]:
    is_pattern = len(path) == 2 and path[0] in ("check", "expect", "read") and path[1] not in ("beside", "table")
    is_pattern |= path == ("arguments", "target", "name")
    for hole in templates.holes(text):
        if hole.name not in known and not (is_pattern and hole.name in WILDCARDS):
            hint = suggest(hole.name, known) or " Declare it in parameters, or write ${$}{ for a plain ${."
            yield f"{hole} is not known here.{hint}"
        if hole.filter and hole.filter not in templates.FILTERS:
            yield f"{hole} names no filter. There are: {', '.join(templates.FILTERS)}."
        if templates.field_of(path) in _KEYS:
            yield f"{hole} cannot stand in a key, since a value is only ever text. Use a type step."
