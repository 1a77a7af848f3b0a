"""A real terminal, which is tmux, and a front that keeps what commands show."""

import os
import shlex
import subprocess
import sys
import time
from uuid import uuid4

import pytest

from tests.support.basics import REPOSITORY, need

LIGUI = f"{shlex.quote(sys.executable)} -m ligui"
PATIENCE = 45


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder, columns=100, rows=40):
        self.folder = folder
        self._tmux = [need("tmux"), "-u", "-f", os.devnull, "-L", f"ligui-{uuid4().hex[:12]}"]
        environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "LC_ALL": "C.UTF-8", "COLORTERM": "truecolor"}
        for name in ("NO_COLOR", "COLUMNS", "LINES"):
            environment.pop(name, None)
        start = ["new-session", "-d", "-x", str(columns), "-y", str(rows), "-c", str(folder), "PS1='$ ' sh"]
        subprocess.run([*self._tmux, *start], env=environment, check=True)

    def tmux(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], check=True, capture_output=True, encoding="utf-8").stdout

    def start(self, command):
        """Its exit status follows it on the screen."""
        self.see("$")
        self.enter(f'{command}; echo "exit=$?"')

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, text):
        self.type(text)
        self.press("Enter")

    def text(self, *options):
        """The scrollback and the screen."""
        return self.tmux("capture-pane", "-p", "-S", "-", *options).rstrip()

    def show(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def see(self, *expected):
        """Wait until these stand on the screen in this order."""
        deadline = time.monotonic() + PATIENCE
        while not _in_order(text := self.text(), expected):
            assert time.monotonic() < deadline, f"{expected} never appeared in:\n{text}"
            time.sleep(0.05)
        return text

    def close(self):
        self.tmux("kill-server")


def _in_order(text, expected):
    for piece in expected:
        _, found, text = text.partition(piece)
        if not found:
            return False
    return True


@pytest.fixture
def open_terminal(tmp_path):
    """`open_terminal(command)` runs it in a new terminal, in `tmp_path`."""
    terminals = []

    def open_one(command, **size):
        terminals.append(terminal := Terminal(tmp_path, **size))
        terminal.start(command)
        return terminal

    yield open_one
    for terminal in terminals:
        terminal.close()


class KeptFront:
    tips = ()

    def __init__(self):
        self.lines, self.answers, self.draft = [], [], None

    @property
    def text(self):
        return "\n".join(self.lines)

    def say(self, text):
        self.lines.append(text)

    def table(self, rows):
        self.lines += [" | ".join(row) for row in rows]

    def choose(self, title, options, current=None):
        answer = self.answers.pop(0)
        return options[answer] if isinstance(answer, int) else answer

    def confirm(self, question):
        answer = self.answers.pop(0)
        return answer() if callable(answer) else answer

    def recap(self, turns):
        self.lines += [turn.task for turn in turns]

    def refill(self, prompt):
        self.draft = prompt


@pytest.fixture
def make_chat(tmp_path):
    """`make_chat(script)` is a chat over `tmp_path` whose actions need no approval."""
    from ligui import Agent
    from ligui.chat.chat import Chat
    from ligui.testing import ScriptedModel
    from ligui.views.base import View

    agents = []

    def make(script=(), **options):
        defaults = {"model": ScriptedModel(script), "tools": ["files", "shell"], "approval": "auto"}
        agents.append(agent := Agent(**defaults | options, workspace=tmp_path, view=View()))
        return Chat(KeptFront(), lambda: agent)

    yield make
    for agent in agents:
        agent.close()
