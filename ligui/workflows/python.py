"""A workflow as a Python function that calls `Desktop` and `Browser`."""

import json
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ligui.core.elements import quote
from ligui.workflows import calls, templates
from ligui.workflows.conditions import has_wildcards
from ligui.workflows.course import unrolled
from ligui.workflows.script import TARGET_ARGUMENTS, Act, Ask, Check, Condition, ForEach, Read, Script, Simple
from ligui.workflows.templates import NUMBER, Hole

_IMPORTS = {
    "shlex.quote(": "import shlex",
    "suppress(": "from contextlib import suppress",
    "getpass(": "from getpass import getpass",
    "Locator(": "from ligui import Locator",
    "plain.": "from ligui.api import workflow_plain as plain",
    "TargetNotFound": "from ligui.core.errors import TargetNotFound",
}
_TAKEN = {"browser", "desktop", "item", "number", "output", "before", "files", "plain", "shlex", "input", "getpass"}
_INDENT = "    "


def to_python(script: Script) -> str:
    body = "\n".join(_Writer(script).function()) + "\n"
    return "\n".join(line for sign, line in _IMPORTS.items() if sign in body) + f"\n\n\n{body}"


def _identifier(name: str) -> str:
    name = re.sub(r"\W|^(?=\d)", "_", name)
    return f"{name}_" if keyword.iskeyword(name) or name in _TAKEN else name


def _string(text: str) -> str:
    """JSON's escapes are Python's too, but for pairs of surrogates."""
    return quote(text) if max(text, default="") < "\U00010000" else repr(text)


class _Writer:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._surfaces = {id(step): surface for step, surface in unrolled(script)}
        hidden = [step.ask.into for step, _ in script.walk() if isinstance(step, Ask) and step.ask.hidden]
        self._secrets = [*script.secrets, *hidden]
        self._asked = hidden
        self._loop: str | None = None
        self._has_looked = False

    def function(self) -> Iterator[str]:
        script = self._script
        named = [
            _identifier(name) + ("" if parameter.default is None else f"={_string(parameter.default)}")
            for name, parameter in script.parameters.items()
        ]
        named += [_identifier(name) for name in script.secrets if name not in self._asked]
        signature = ", ".join([*sorted(script.surfaces), *(["*", *named] if named else [])])
        yield f"def {_identifier(script.name)}({signature}):"
        yield from _indented(self._body())

    def _body(self) -> Iterator[str]:
        steps = self._script.steps
        if self._script.description:
            yield f'""{json.dumps(self._script.description, ensure_ascii=False)}""'
        for name, parameter in self._script.parameters.items():
            declared = parameter.model_dump(include={"format", "fields", "formats"}, exclude_defaults=True)
            options = "".join(f", {key}={value!r}" for key, value in declared.items())
            yield f"{_identifier(name)} = plain.text({_string(name)}, {_identifier(name)}{options})"
        yield "output = {}"
        acting = [step for step in steps if isinstance(step, Act | ForEach) and not step.optional]
        for step in steps:
            if acting and step is acting[-1] and any(isinstance(later, Check) for later in steps[steps.index(step) :]):
                self._has_looked = True
                yield f"before = {self._surfaces[id(step.steps[-1] if isinstance(step, ForEach) else step)]}.snapshot()"
            yield from self._for_each(step) if isinstance(step, ForEach) else self._step(step)
        yield "return output"

    def _for_each(self, loop: ForEach) -> Iterator[str]:
        yield f"for number, item in enumerate({_identifier(loop.for_each)}, 1):"
        self._loop = loop.for_each
        yield from _indented(line for step in loop.steps for line in self._step(step))
        self._loop = None

    def _step(self, step: Simple) -> Iterator[str]:
        lines = self._lines(step, self._surfaces[id(step)])
        lines = iter(["with suppress(TargetNotFound):", *_indented(lines)]) if step.optional else lines
        yield from ["if number > 1:", *_indented(lines)] if step.skip_first and self._loop else lines

    def _lines(self, step: Simple, surface: str) -> Iterator[str]:
        wait = {} if step.wait is None else {"wait": f"{step.wait:g}"}
        match step:
            case Act():
                yield from self._act(step)
                yield from [self._check(surface, step.expect, wait)] if step.expect else ()
            case Check():
                since = {"since": "before"} if self._has_looked and not self._loop else {}
                self._has_looked &= not since
                yield self._check(surface, step.check, wait | since)
            case Read():
                name, key = _identifier(step.read.into), _string(step.read.into)
                how = step.read.model_dump(exclude_none=True, exclude={"into"})
                yield f"{name} = {self._looking('read', surface, how, wait)}"
                yield f"output.setdefault({key}, []).append({name})" if self._loop else f"output[{key}] = {name}"
            case Ask():
                asking = "getpass" if step.ask.hidden else "input"
                yield f"{_identifier(step.ask.into)} = {asking}({self._text(step.ask.question + ' ')})"

    def _act(self, step: Act) -> Iterator[str]:
        arguments = calls.placed(step, self._script, step.arguments | _aim_at_focus(step))
        written = {key: self._value(value, (key,), step) for key, value in arguments.items()}
        call = _call(step.verb, written)
        if step.save_as is None:
            yield call
        else:
            yield f"files = {call}"
            yield f"output['downloads'] = plain.keep(files, {_string(step.save_as)}, {self._values(step.save_as)})"

    def _check(self, surface: str, condition: Condition, options: Mapping[str, str]) -> str:
        return self._looking("check", surface, condition.model_dump(exclude_none=True), options)

    def _looking(self, helper: str, surface: str, how: dict[str, Any], options: Mapping[str, str]) -> str:
        written = {key: _string(value) if isinstance(value, str) else repr(value) for key, value in how.items()}
        values = {} if (needed := self._values(how)) == "{}" else {"values": needed}
        return _call(f"plain.{helper}", written | values | dict(options), surface)

    def _values(self, node: Any) -> str:
        holes = (hole.name for _, text in templates.texts(node) for hole in templates.holes(text))
        names = dict.fromkeys(name for name in holes if name not in templates.WILDCARDS)
        return "{" + ", ".join(f"{_string(name)}: {self._variable(name)}" for name in names) + "}"

    def _value(self, node: Any, path: templates.Path, step: Act) -> str:
        if isinstance(node, dict):
            if path == ("target",) and has_wildcards(node):
                return f"plain.target({step.surface}, {node!r}, {self._values(node)})"
            entries = {key: self._value(item, (*path, key), step) for key, item in node.items()}
            if path[-1] in TARGET_ARGUMENTS:
                return _call("Locator", entries)
            return "{" + ", ".join(f"{_string(key)}: {item}" for key, item in entries.items()) + "}"
        if isinstance(node, list | tuple):
            return "[" + ", ".join(self._value(item, (*path, i), step) for i, item in enumerate(node)) + "]"
        if not isinstance(node, str):
            return repr(node)
        if node == str(Hole(NUMBER)) and "nth" in path:
            return "number"
        if calls.names_a_target(path):
            return self._text(node, "plain.naming({})")
        if templates.is_address(templates.field_of(path), node):
            return self._text(node, "plain.in_address({})", but_first=True)
        return self._text(node, "plain.one_line({})" if (step.verb, path) == ("desktop.type", ("text",)) else "{}")

    def _text(self, template: str, form: str = "{}", *, but_first: bool = False) -> str:
        pieces = []
        for index, part in enumerate(templates.parts(template)):
            if isinstance(part, Hole):
                own = {"shell": "shlex.quote({})", "raw": "{}"}.get(
                    part.filter, "{}" if but_first and not index else form
                )
                pieces.append(own.format(self._variable(part.name)))
            else:
                names = "|".join(map(re.escape, self._secrets)) or "(?!)"
                split = re.split(rf"\{{\{{({names})\}}\}}", part)
                pieces += [_identifier(text) if i % 2 else _string(text) for i, text in enumerate(split) if text]
        return " + ".join(pieces) or '""'

    def _variable(self, name: str) -> str:
        if name == NUMBER:
            return "str(number)"
        if name.partition(".")[0] == self._loop:
            return f"item[{_string(name.partition('.')[2])}]" if "." in name else "item"
        return _identifier(name)


def _aim_at_focus(step: Act) -> dict[str, Any]:
    return {"target": step.focus} if step.focus and step.action == "type" else {}


def _call(function: str, arguments: Mapping[str, str], *first: str) -> str:
    odd = {key: value for key, value in arguments.items() if not key.isidentifier() or keyword.iskeyword(key)}
    written = [f"{key}={value}" for key, value in arguments.items() if key not in odd]
    written += [f"**{{{_string(key)}: {value}}}" for key, value in odd.items()]
    return f"{function}({', '.join([*first, *written])})"


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)
