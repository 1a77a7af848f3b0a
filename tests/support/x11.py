"""Real programs on a virtual desktop that tell what they received, and a stand-in for a person's own devices."""

import io
import json
import struct
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.basics import lacking, need, wait_until

APPS = Path(__file__).parents[1] / "tools/desktop/x11/apps"
SYSTEM_PYTHON = "/usr/bin/python3"
_TOOLKITS = {"gtk": "gi", "gtk4": "gi; gi.require_version('Gtk', '4.0')", "qt": "PyQt5.QtWidgets", "tk": "tkinter"}


@dataclass
class App:
    window: object
    report: Path

    def state(self):
        """What the program says of itself."""
        return json.loads(self.report.read_text(encoding="utf-8")) if self.report.exists() else {}

    def holds(self, **expected):
        try:
            return wait_until(lambda: expected.items() <= self.state().items())
        except AssertionError:
            assert {name: self.state().get(name) for name in expected} == expected
            return True


@contextmanager
def launched(desktop, program, arguments, report=None, **options):
    from tests.support.desktop import end_app

    window = desktop.launch(program, arguments, timeout=90, **options)
    try:
        yield App(window, report)
    finally:
        end_app(desktop, window)


def toolkit_app(desktop, script, folder, *arguments, **options):
    """One of the programs in `APPS`, whose name starts with its toolkit's."""
    module = _TOOLKITS[script.partition("_")[0]]
    if subprocess.run([need(SYSTEM_PYTHON), "-c", f"import {module}"], capture_output=True).returncode:
        lacking(f"{module} for {SYSTEM_PYTHON}")
    report = folder / f"{script}.json"
    report.unlink(missing_ok=True)
    return launched(desktop, SYSTEM_PYTHON, ["-B", APPS / f"{script}.py", report, *arguments], report, **options)


def chromium_arguments(page, profile):
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--password-store=basic", "--test-type"]
    return ["--no-sandbox", "--disable-gpu", *quiet, *offline, f"--user-data-dir={profile}", f"--app={page.as_uri()}"]


def run_on(environment, *command, **options):
    """An X program that ends by itself. Returns its output."""
    from ligui.core.secrets import child_environment

    options.setdefault("stdout", subprocess.PIPE)
    command = [need(command[0]), *map(str, command[1:])]
    return subprocess.run(command, env=child_environment(environment), check=True, timeout=60, **options).stdout


def on_server(environment, work):
    """`work(server)` on a connection of its own."""
    from ligui.core.runtime import block
    from ligui.tools.desktop.x11.server import Server

    async def run():
        server = Server(environment)
        try:
            return work(server)
        finally:
            server.close()

    return block(run())


def processes_of(environment):
    import psutil

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if environment["XAUTHORITY"] in (*process.cmdline(), process.environ().get("XAUTHORITY")):
                found.append(process)
    return found


def keys_down(environment):
    bits = on_server(environment, lambda server: bytes(server.core.QueryKeymap().reply().keys))
    return [code for code in range(256) if bits[code // 8] >> code % 8 & 1]


def buttons_down(environment):
    return on_server(environment, lambda server: server.core.QueryPointer(server.root).reply().mask >> 8 & 0x1F)


class RealPerson:
    """Input from Xvfb's own keyboard and mouse, which the server tells from XTEST's as it does hardware."""

    _MOUSE, _KEYBOARD = 6, 7
    _KEY_DOWN, _KEY_UP, _MOTION = 1, 2, 5  # Counted from XInput's first event.

    def __init__(self, environment):
        self._environment = environment

    def move(self, dx, dy):
        def send(server):
            first = self._first_event(server)
            valuators = struct.pack("=BB4xBB6i", first, self._MOUSE, 2, 0, dx, dy, 0, 0, 0, 0)
            self._fake(server, first + self._MOTION, 1, self._MOUSE, valuators)

        on_server(self._environment, send)

    def press(self, chord):
        self.down(chord)
        self.up(chord)

    def down(self, chord):
        self._keys(self._KEY_DOWN, chord.split("+"))

    def up(self, chord):
        self._keys(self._KEY_UP, chord.split("+")[::-1])

    def _keys(self, event, keys):
        from ligui.tools.desktop.x11.keymap import Keymap

        def send(server):
            keymap = Keymap(server)
            for key in keys:
                self._fake(server, self._first_event(server) + event, keymap.stroke(key).code, self._KEYBOARD)

        on_server(self._environment, send)

    @staticmethod
    def _first_event(server):
        return server.core.QueryExtension(15, "XInputExtension").reply().first_event

    @staticmethod
    def _fake(server, event, detail, device, more=b""):
        request = struct.pack("=4xBB29xB", event, detail, device) + more
        server.xtest.send_request(2, io.BytesIO(request), is_checked=True).check()


real_person = RealPerson
