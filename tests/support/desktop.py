"""Virtual desktops with real apps on them."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import ligui
from tests.support.basics import need, wait_until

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

    if psutil.pid_exists(window.pid):
        psutil.Process(window.pid).kill()
    wait_until(lambda: window.id not in [other.id for other in desktop.windows()])


@pytest.fixture(scope="module")
def virtual_desktop():
    """A `ligui.Desktop` of 1600x900, shared by a module's tests."""
    need("Xvfb")
    with ligui.Desktop.virtual(SIZE) as desktop:
        yield desktop


@pytest.fixture
def editor(virtual_desktop, tmp_path):
    """Mousepad in front on `virtual_desktop`, with an empty file."""
    editor = open_editor(virtual_desktop, tmp_path / "note.txt")
    yield editor
    virtual_desktop.releaseall()
    end_app(virtual_desktop, editor.window)
