"""What a scripted solver has: the model's tools, and the text that they return."""

import json
import re
from dataclasses import dataclass

from ligui.core.caller import Caller
from ligui.core.geometry import Box
from ligui.core.runtime import block
from ligui.core.tool import Call, Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.policy import Policy, Rule

NO_SCRIPTS = Policy((Rule("deny", tool="browser_evaluate"),), default="allow")
"""The reward is a variable of the page."""

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NAME = rf"(?: ({_QUOTED})(?:… \(\d+ characters\))?)?"
_LINE = re.compile(rf"^( *)- (\w+){_NAME}((?: \[[^]]*\])*)(?:: ({_QUOTED}))?", re.MULTILINE)


class Stumped(Exception):
    pass


@dataclass
class Line:
    depth: int
    role: str
    name: str
    marks: list[str]
    value: str

    def mark(self, kind: str) -> str:
        return next((mark.partition("=")[2] for mark in self.marks if mark.startswith(f"{kind}=")), "")

    @property
    def box(self) -> Box:
        return Box(*map(int, self.mark("box").split(",")))


def parse(text: str) -> list[Line]:
    return [
        Line(len(indent), role, json.loads(name or '""'), re.findall(r"\[(.*?)\]", marks), json.loads(value or '""'))
        for indent, role, name, marks, value in _LINE.findall(text)
    ]


class Player:
    def __init__(self, toolset: Toolset, task: str) -> None:
        self.task = task
        self.quoted = re.findall(r'"(.*?)"', task)
        self.calls = 0
        self._dispatcher = Dispatcher([toolset], Caller(kind="model", observes=True, sees=False, wait=1.0), NO_SCRIPTS)

    def do(self, tool: str, on: Line | None = None, **arguments: object) -> str:
        self.calls += 1
        aim = {"target": on.mark("ref")} if on else {}
        (step,) = block(self._dispatcher.run([Call(f"browser_{tool}", arguments | aim)]))
        if not step.ok:
            raise Stumped(f"{step.summary}: {step.text}")
        return step.text

    def look(self, on: Line | None = None, **options: object) -> list[Line]:
        return parse(self.do("snapshot", on, **options))

    def all(self, role: str | None = None, name: str | None = None, **options: object) -> list[Line]:
        return [line for line in self.look(**options) if role in (None, line.role) and name in (None, line.name)]

    def one(self, role: str | None = None, name: str | None = None, **options: object) -> Line:
        found = self.all(role, name, **options)
        if not found:
            raise Stumped(f"No {role} {name!r} in the snapshot.")
        return found[0]

    def asked(self, pattern: str) -> tuple[str, ...]:
        found = re.search(pattern, self.task)
        if not found:
            raise Stumped(f"The task does not read {pattern!r}.")
        return found.groups()

    def click(self, line: Line, **options: object) -> str:
        return self.do("click", line, **options)

    def submit(self) -> None:
        self.click(self.all(name="Submit")[-1])

    def answer(self, text: object) -> None:
        """In the last field."""
        self.do("type", self.all("textbox")[-1], text=text)
        self.submit()
