"""One skill file: YAML front matter between two `---` lines, then instructions."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ligui.core.errors import UsageError
from ligui.store.changes import read_text
from ligui.store.yaml_files import dump_yaml, parse_yaml

FILE_NAME = "SKILL.md"

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_LONGEST_NAME = 128
_PARTS = re.compile(r"(---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_SWITCHES = {"userInvocable": "user-invocable", "disableModelInvocation": "disable-model-invocation"}
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str = field(repr=False)
    path: Path
    when_to_use: str = ""
    for_model: bool = True
    for_user: bool = True
    front_matter: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def folder(self) -> Path | None:
        """None for a skill that is a lone file."""
        return self.path.parent if self.path.name == FILE_NAME else None


def check_name(name: str) -> None:
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        raise UsageError(
            f"A skill cannot be named {name!r}. Use up to {_LONGEST_NAME} lowercase letters and digits, "
            "joined by single hyphens, as in enter-order."
        )


def read_skill(path: Path) -> Skill:
    text = re.sub(r"\r\n?", "\n", (read_text(path) or "").removeprefix("\ufeff"))
    if not (parts := _PARTS.fullmatch(text)):
        raise UsageError(f"{path}: line 1 must be ---, followed by name and description, and then --- again.")
    front = parse_yaml(parts[1], path)
    try:
        return _skill(front if isinstance(front, dict) else {}, parts[2].strip(), path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def skill_text(front_matter: dict[str, Any], body: str) -> str:
    return f"---\n{dump_yaml(front_matter)}---\n\n{body.strip()}\n"


def _skill(front: dict[str, Any], body: str, path: Path) -> Skill:
    for required in ("name", "description"):
        if not isinstance(front.get(required), str) or not front[required].strip():
            raise UsageError(f"The front matter needs a {required}, as text.")
    check_name(front["name"])
    for wrong, right in _SWITCHES.items():
        if wrong in front:
            raise UsageError(f"Write {right} in place of {wrong}.")
    return Skill(
        name=str(front["name"]),
        description=" ".join(front["description"].split()),
        body=body,
        path=path,
        when_to_use=" ".join(str(front.get("whenToUse") or "").split()),
        for_model=not _switch(front, "disable-model-invocation", default=False),
        for_user=_switch(front, "user-invocable", default=True),
        front_matter=front,
    )


def _switch(front: dict[str, Any], key: str, *, default: bool) -> bool:
    written = str(front.get(key, default)).lower()
    if written not in _TRUTH:
        raise UsageError(f"{key} must be true or false, not {front[key]!r}.")
    return _TRUTH[written]
