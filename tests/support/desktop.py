"""Virtual desktops with real apps on them."""

import json
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

import ligui
from ligui.core.geometry import Box
from ligui.surface.imaging import decode
from tests.support.basics import REPOSITORY, lacking, need, wait_until

pytest.register_assert_rewrite("tests.tools.desktop.conformance")

SIZE = (1600, 900)


@dataclass
class Editor:
    """Mousepad on a file."""

    desktop: object
    window: object
    path: Path

    def text(self):
        """What its text area holds now."""
        elements = self.desktop.snapshot(self.window).elements
        return next((e.value or "" for e in elements if e.role == "textbox" and "multiline" in e.states), None)

    def saved(self, expected):
        """Waits until the file holds this."""
        return wait_until(lambda: self.path.read_text(encoding="utf-8") == expected)


def open_editor(desktop, path):
    path.touch()
    settings = {"GSETTINGS_BACKEND": "memory"}
    settings |= {f"XDG_{kind}_HOME": str(path.parent / f".{path.name}.xdg") for kind in ("CONFIG", "DATA")}
    window = desktop.launch(need("mousepad"), ["--disable-server", path], env=settings, timeout=60)
    editor = Editor(desktop, window, path)
    wait_until(lambda: editor.text() is not None)
    return editor


def end_app(desktop, window):
    """Ends the process behind a window that the test has launched."""
    import psutil

    assert window.pid, f"{window} names no process"
    with suppress(psutil.NoSuchProcess):
        psutil.Process(window.pid).kill()
    wait_until(lambda: window.id not in [other.id for other in desktop.windows()])


def is_blank(shot, box):
    inside = Box(box.left + 8, box.top + 8, box.right - 8, box.bottom - 8)
    darkest, lightest = decode(shot).convert("L").crop(shot.from_screen(inside)).getextrema()
    return lightest - darkest < 30 and lightest < 80


class Model:
    """Calls the computer tool as a model does. Each `run` is one reply, in a run of its own."""

    def __init__(self, desktop, approval="auto", secrets=None, sees=True):
        from ligui.core.caller import Caller
        from ligui.core.secrets import Secrets
        from ligui.dispatch.approvers import approver_for, policy_for
        from ligui.dispatch.dispatcher import Dispatcher

        self.caller = Caller.model(secrets=Secrets(secrets), records=True)
        self.caller.sees = sees
        self.dispatcher = Dispatcher([desktop.toolset], self.caller, policy_for(approval), approver_for(approval, None))

    def start(self, *calls):
        from ligui.core.runtime import Job
        from ligui.core.tool import Call

        async def reply():
            async with self.dispatcher.session():
                return await self.dispatcher.run([Call("computer", call) for call in calls])

        return Job(reply())

    def run(self, *calls):
        return self.start(*calls).wait()

    def do(self, **call):
        return self.run(call)[0]

    @contextmanager
    def in_one_run(self):
        """Gives a function like `do`, whose calls all belong to one run."""
        from ligui.core.runtime import block
        from ligui.core.tool import Call

        session = self.dispatcher.session()
        block(session.__aenter__())
        try:
            yield lambda **call: block(self.dispatcher.run([Call("computer", call)]))[0]
        finally:
            block(session.__aexit__(None, None, None))


as_model = Model


def as_workflow(desktop, call):
    from ligui.core.caller import Caller
    from ligui.core.runtime import block
    from ligui.dispatch.dispatcher import Dispatcher

    return block(Dispatcher([desktop.toolset], Caller(kind="workflow")).call("computer", call))


class Probe:
    """A GTK app that writes down what happens to it. `kind` is form, notes or game."""

    PYTHON = "/usr/bin/python3"
    SCRIPT = REPOSITORY / "tests/tools/desktop/probe_app.py"

    def __init__(self, folder, kind, name=None):
        self.log = folder / f"{name or kind}.jsonl"
        self.log.touch()
        self.args = [str(self.SCRIPT), kind, name or kind, str(self.log)]

    def open(self, desktop):
        self.window = desktop.launch(self.PYTHON, self.args, timeout=60)
        wait_until(lambda: desktop.snapshot(self.window).elements)
        return self

    def heard(self, what):
        lines = self.log.read_text(encoding="utf-8").split("\n")[:-1]
        return [value for name, value in map(json.loads, lines) if name == what]

    def last(self, what):
        return (self.heard(what) or [None])[-1]


@pytest.fixture(scope="session")
def gtk_for_python():
    check = [need(Probe.PYTHON), "-c", "import gi; gi.require_version('Gtk', '3.0')"]
    if subprocess.run(check, capture_output=True).returncode:
        lacking("python3-gi with gir1.2-gtk-3.0")


@pytest.fixture
def probe(gtk_for_python, virtual_desktop, tmp_path):
    """Opens a `Probe` on `virtual_desktop`."""
    opened = []

    def open_probe(kind, name=None):
        opened.append(Probe(tmp_path, kind, name).open(virtual_desktop))
        return opened[-1]

    yield open_probe
    virtual_desktop.releaseall()
    for app in opened:
        end_app(virtual_desktop, app.window)


@pytest.fixture(scope="module")
def virtual_desktop():
    """A `ligui.Desktop` of 1600x900, shared by a module's tests."""
    need("Xvfb")
    with ligui.Desktop.virtual(SIZE) as desktop:
        yield desktop


@pytest.fixture
def own_screen(virtual_desktop, monkeypatch):
    """Opens `ligui.Desktop(**settings)` with `virtual_desktop` standing in for the user's own screen."""
    for name, value in virtual_desktop.environment.items():
        monkeypatch.setenv(name, value)
    with ExitStack() as opened:
        yield lambda **settings: opened.enter_context(ligui.Desktop(**settings))


@pytest.fixture
def editor(virtual_desktop, tmp_path):
    """Mousepad in front on `virtual_desktop`, with an empty file."""
    editor = open_editor(virtual_desktop, tmp_path / "note.txt")
    yield editor
    virtual_desktop.releaseall()
    end_app(virtual_desktop, editor.window)
