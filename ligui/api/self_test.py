"""`ligui doctor --self-test`: real input into a small window of our own, which says what it received."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from ligui.api.desktop import Desktop
from ligui.core.checks import Check
from ligui.core.elements import quote
from ligui.core.errors import LiguiError, ToolError
from ligui.core.secrets import child_environment
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.connect import automatic

_ANY_SCRIPT = "厉鬼 Éü a😀b"
_BY_KEYS = "nihao MiXed a/b#+@{}\\!zy"
"""An input method that saw these keys would turn the first word into 你好."""
_PATIENCE, _POLL = 10.0, 0.02
_MEND = "Keep your hands off the mouse and keyboard, and run it again. If it still fails, report this output."

_HOLDER = """
import sys, ligui
desktop = ligui.Desktop()
desktop.keydown("shift", hwnd=int(sys.argv[1]))
sys.stdin.read()
"""


def self_test() -> list[Check]:
    try:
        with (Desktop if automatic() == "screen" else Desktop.virtual)() as desktop, _test_window(desktop) as trial:
            return [_outcome(name, attempt) for name, attempt in trial.attempts().items()]
    except (LiguiError, OSError) as error:
        return [Check("Self-test", False, str(error), _MEND)]


def _outcome(name: str, attempt: Callable[[], str]) -> Check:
    try:
        return Check(f"Self-test: {name}", True, attempt())
    except LiguiError as error:
        return Check(f"Self-test: {name}", False, str(error), _MEND)


class _Trial:
    def __init__(self, desktop: Desktop, window: Window, heard: dict[str, Any]) -> None:
        self._desktop, self._window, self._heard = desktop, window, heard

    def attempts(self) -> dict[str, Callable[[], str]]:
        # On X11 the window is Tk's, which offers no tree.
        tree = {"tree": self._tree} if sys.platform == "win32" else {}
        return {
            "typing": lambda: self._type(_ANY_SCRIPT, "unicode"),
            "typing by keys": lambda: self._type(_BY_KEYS, "scan"),
            **tree,
            "clicking": self._click,
            "release": self._release,
            "release after a kill": self._release_after_kill,
        }

    def _type(self, text: str, mode: Any) -> str:
        before = self._heard.get("text", "")
        self._desktop.type(text, mode=mode, hwnd=self._window.id)
        self._expect("text", before + text)
        return f"{len(text)} characters arrived exactly"

    def _tree(self) -> str:
        self._desktop.wait_for(role="button", name="Press", hwnd=self._window.id)
        values = [e.value for e in self._desktop.snapshot(self._window).elements if e.role == "textbox"]
        if values != [self._heard.get("text", "")]:
            raise ToolError(f"The tree shows the field as {values}, which is not what it holds.")
        return "the button and the field's text were read"

    def _click(self) -> str:
        self._desktop.focus(self._window)
        x, y = self._heard["button"]
        self._desktop.click(x, y)
        self._expect("clicked", True)
        return f"the button at ({x}, {y}) fired"

    def _release(self) -> str:
        self._desktop.keydown("shift", hwnd=self._window.id)
        try:
            self._expect("shift", True)
        finally:
            self._desktop.releaseall()
        self._expect("shift", False)
        return "Shift went down and came up"

    def _release_after_kill(self) -> str:
        command = [sys.executable, "-c", _HOLDER, str(self._window.id)]
        with _running(command, self._desktop, stdin=subprocess.PIPE):
            self._expect("shift", True, 6 * _PATIENCE)
        self._expect("shift", False)
        return "the watchdog let go of Shift"

    def _expect(self, name: str, wanted: object, patience: float = _PATIENCE) -> None:
        deadline = time.monotonic() + patience
        while (found := self._heard.get(name)) != wanted:
            if time.monotonic() > deadline:
                raise ToolError(f"The window reports {name} as {quote(str(found))}, not {quote(str(wanted))}.")
            time.sleep(_POLL)


@contextmanager
def _test_window(desktop: Desktop) -> Iterator[_Trial]:
    title = f"ligui self-test {uuid4().hex[:6]}"
    heard: dict[str, Any] = {}
    with _running([*_window_command(), title], desktop, stdout=subprocess.PIPE) as process:
        lines = process.stdout
        assert lines
        if not (ready := lines.readline()):
            raise ToolError("The test window did not open. On Linux it needs Tk: sudo apt install python3-tk")
        heard.update(json.loads(ready))
        threading.Thread(target=_listen, args=(lines, heard), daemon=True).start()
        desktop.wait_for(title=title, timeout=_PATIENCE)
        yield _Trial(desktop, desktop.focus(title), heard)


def _listen(lines: Iterator[bytes], heard: dict[str, Any]) -> None:
    for line in lines:
        heard.update(json.loads(line))


def _window_command() -> list[str]:
    if sys.platform == "win32":
        from ligui.tools.desktop.windows.native import EXE

        return [str(EXE), "test-window"]
    return [sys.executable, "-P", str(Path(__file__).with_name("self_test_window.py"))]


@contextmanager
def _running(command: list[str], desktop: Desktop, **streams: Any) -> Iterator["subprocess.Popen[bytes]"]:
    environment = child_environment(desktop.environment)
    if desktop.environment:
        environment.pop("WAYLAND_DISPLAY", None)
    process = subprocess.Popen(command, env=environment, **streams)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
