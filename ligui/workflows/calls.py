"""From a step and its values to a tool's call, in which each value stays data."""

import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ligui.core.elements import quote
from ligui.core.errors import BadArguments, explain, suggest
from ligui.core.secrets import Secrets
from ligui.core.tool import Tool
from ligui.workflows import templates
from ligui.workflows.script import TARGET_ARGUMENTS, Act, Script
from ligui.workflows.templates import Hole

Texts = Mapping[str, str]

_UNAIMED = {
    "desktop": {"launch", "wait", "wait_for", "clipboard", "rawmove", "keyup", "releaseall", "up"},
    "browser": set(),
}
_OWN_AIM = {"target", "title", "app", "hwnd", "x"}
_AIMS, _NAMING = TARGET_ARGUMENTS | {"focus"}, ("name", "near", "text")
_SHELL_SYNTAX = re.compile(r"""[;&|<>$`"'\\(){}\[\]*?!#~%^\n]""")
_RUNS_A_COMMAND = re.compile(r"-[a-z]*c|/[ck]|-command", re.IGNORECASE)
_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[.~]')


def arguments_for(step: Act, script: Script, values: Texts, secrets: Secrets) -> dict[str, Any]:
    inert = {name: secrets.inert(value) for name, value in values.items()}

    def filled(path: templates.Path, text: str) -> str:
        if TARGET_ARGUMENTS.intersection(path[:-1]):
            return templates.fill(text, values)
        if templates.is_address(templates.field_of(path), text):
            return templates.fill_address(text, inert)
        return templates.fill(text, inert)

    arguments: dict[str, Any] = templates.map_texts(placed(step, script, step.arguments), filled)
    return arguments


def placed(step: Act, script: Script, arguments: dict[str, Any]) -> dict[str, Any]:
    """With the step's site or app in every target. Keys with no target go to the app's window."""
    scope = script.scope_of(step)
    arguments = dict(arguments)
    is_aimed = _OWN_AIM & set(arguments) or step.action in _UNAIMED[step.surface]
    named = {key: arguments.pop(key) for key in ("role", "name", "near") if key in arguments and not is_aimed}
    if named or (scope and step.surface == "desktop" and not is_aimed):
        arguments["target"] = named
    scoped: dict[str, Any] = _scoped(arguments, scope)
    return scoped


def problem_with(step: Act, script: Script, tools: Mapping[str, Tool]) -> str | None:
    """What its tool would say against a step, whatever the values."""
    holes = {hole.name for _, text in templates.texts(step.model_dump()) for hole in templates.holes(text)}
    stand_ins = dict.fromkeys([*holes, *script.parameters], "1")
    name, arguments = step.call(arguments_for(step, script, stand_ins, Secrets()))
    if name not in tools:
        verbs = [known.replace("_", ".", 1) for known in tools]
        return f"there is no {step.verb}.{suggest(step.verb, verbs)}"
    try:
        tools[name].arguments.model_validate(arguments)
    except ValidationError as error:
        return f"{step.verb}: {explain(error)}."
    return None


def names_a_target(path: templates.Path) -> bool:
    return path[-1] in _NAMING and bool(_AIMS.intersection(path[:-1]))


def aimless(step: Act, values: Texts) -> str | None:
    """An empty value names no element: the only Delete button near "" would be just any row's."""
    for path, text in templates.texts({"focus": step.focus, **step.arguments}):
        if names_a_target(path):
            names = [hole.name for hole in templates.holes(text) if hole.name not in templates.WILDCARDS]
            if names and all(name in values and not values[name].strip() for name in names):
                return f'"{names[0]}" is empty, but it says which element is meant in {step.verb}.'
    return None


def with_keys_in(step: Act, values: Texts) -> str | None:
    """The name of a value whose line break or tab a desktop would take for Enter or Tab."""
    if step.verb != "desktop.type":
        return None
    holes = templates.holes(str(step.arguments.get("text", "")))
    return next((h.name for h in holes if h.filter != "raw" and re.search("[\t\r\n]", values[h.name])), None)


def refuse_shell_syntax(step: Act, values: Texts, *, in_terminal: bool) -> None:
    """A value that is part of a command must not become a command."""
    for command in _commands(step, in_terminal):
        for hole in templates.holes(command) if templates.literal(command).strip() else ():
            if not hole.filter and (found := _SHELL_SYNTAX.search(values[hole.name])):
                raise BadArguments(
                    f'Not sent: "{hole.name}" holds {quote(found[0])}, which a shell would act on. In the workflow, '
                    f"write {Hole(hole.name, 'shell')} to quote it, or {Hole(hole.name, 'raw')} if this is no shell."
                )


def keep_download(download: Path, template: str, values: Texts) -> Path:
    """Moves the file. A value never adds a folder to the name, and no file is replaced."""
    wanted = Path(templates.fill(template, values, lambda text: _NOT_IN_A_FILE_NAME.sub("_", text))).expanduser()
    if template.endswith("/"):
        wanted /= download.name
    wanted.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem} ({number})")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    shutil.copyfile(download, path)
    download.unlink()
    return path.absolute()


def _commands(step: Act, in_terminal: bool) -> Iterator[str]:
    if in_terminal and step.action == "type":
        yield str(step.arguments.get("text", ""))
    words = step.arguments.get("args", ())
    if isinstance(words, str):
        yield words
    else:
        yield from (str(word) for i, word in enumerate(words) if i and _RUNS_A_COMMAND.fullmatch(str(words[i - 1])))


def _scoped(node: Any, scope: dict[str, str], key: str = "") -> Any:
    if isinstance(node, list):
        return [_scoped(item, scope) for item in node]
    if not isinstance(node, dict):
        return node
    return (
        node | {k: v for k, v in scope.items() if k not in node}
        if key in TARGET_ARGUMENTS
        else {name: _scoped(item, scope, name) for name, item in node.items()}
    )
