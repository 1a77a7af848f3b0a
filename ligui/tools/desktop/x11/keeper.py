"""The process that runs a virtual desktop's servers, and removes all of it when its owner ends."""

import ctypes
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ligui.tools.desktop.x11.companion import messages_until_owner_ends

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_GRACE = 2.0
_LONGEST_SOCKET_FOLDER = 60
_BUS_SERVICE = Path("/usr/share/dbus-1/services/org.a11y.Bus.service")
_SETTINGS = Path(__file__).with_name("session")
_prctl = ctypes.CDLL(None).prctl


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _prctl(_SET_CHILD_SUBREAPER, 1)
    short_enough = len(tempfile.gettempdir()) < _LONGEST_SOCKET_FOLDER
    folder = Path(tempfile.mkdtemp(prefix="ligui-desktop-", dir=None if short_enough else "/tmp"))
    try:
        print(json.dumps(_start(folder, size=sys.argv[2])), flush=True)
        for _ in messages_until_owner_ends():
            pass
    except ChildProcessError:
        print(json.dumps({"error": (folder / "log").read_text("utf-8", "replace")[-1000:]}), flush=True)
    except BrokenPipeError:
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_processes(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _start(folder: Path, size: str) -> dict[str, str]:
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16))  # For any host and any display number.
    (folder / "cookie").write_bytes(b"\xff\xff" + b"".join(len(field).to_bytes(2) + field for field in fields))
    environment = {
        "DISPLAY": _start_x(folder, size),
        "XAUTHORITY": str(folder / "cookie"),
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
        "XDG_RUNTIME_DIR": str(folder),
        "XDG_CONFIG_DIRS": f"{_SETTINGS}:{os.environ.get('XDG_CONFIG_DIRS') or '/etc/xdg'}",
        "XDG_SESSION_TYPE": "x11",
        "GDK_BACKEND": "x11",
        "QT_QPA_PLATFORM": "xcb",
        "GSETTINGS_BACKEND": "memory",
        "ACCESSIBILITY_ENABLED": "1",
        "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    }
    os.environ.update(environment)
    openbox = ["openbox", "--sm-disable", "--config-file", str(_SETTINGS / "openbox.xml")]
    # Without an empty compose table, openbox parses thousands of sequences at every change of the keymap.
    _spawn(folder, openbox, XDG_CACHE_HOME=str(folder), XCOMPOSEFILE=os.devnull)
    _start_bus(folder)
    return environment


def _start_x(folder: Path, size: str) -> str:
    # Left to choose, Xvfb starts at :0, and can take over the socket of the user's own server.
    for number in random.sample(range(100, 30000), 5):
        if not Path(f"/tmp/.X11-unix/X{number}").exists():
            options = ["-screen", "0", f"{size}x24", "-auth", str(folder / "cookie"), "-nolisten", "tcp", "-noreset"]
            if _spawn(folder, ["Xvfb", f":{number}", *options, "-s", "0", "-displayfd", "1"], ready_line=True):
                return f":{number}"
    raise ChildProcessError


def _start_bus(folder: Path) -> None:
    """It can start the accessibility bus and nothing else: no keyring, portal or settings of the user's."""
    (folder / "services").mkdir()
    if _BUS_SERVICE.exists():
        shutil.copy(_BUS_SERVICE, folder / "services")
    configuration = shutil.copy(_SETTINGS / "bus.xml", folder)
    options = [f"--config-file={configuration}", f"--address={os.environ['DBUS_SESSION_BUS_ADDRESS']}"]
    if not _spawn(folder, ["dbus-daemon", *options, "--nofork", "--print-address"], ready_line=True):
        raise ChildProcessError


def _spawn(folder: Path, command: list[str], *, ready_line: bool = False, **extra: str) -> bool:
    with (folder / "log").open("ab") as log:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if ready_line else log,
            stderr=log,
            env=os.environ | extra,
            cwd=Path.home() if Path.home().is_dir() else folder,
            preexec_fn=lambda: _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM),
        )
    _started.append(process)
    return process.stdout is None or bool(process.stdout.readline())


_started: list["subprocess.Popen[bytes]"] = []


def _end_processes(folder: Path) -> None:
    deadline = time.monotonic() + _GRACE
    asked: set[int] = set()
    while (remaining := _processes(folder)) and time.monotonic() < deadline + _GRACE:
        late = time.monotonic() > deadline
        for pid in remaining if late else remaining - asked:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
                os.kill(pid, signal.SIGCONT)
        asked |= remaining
        time.sleep(0.01)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _processes(folder: Path) -> set[int]:
    """The keeper's children, and whatever was started with this desktop's own cookie."""
    mark = f"XAUTHORITY={folder}/cookie\0".encode()
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((process / "stat").read_bytes().rpartition(b")")[2].split()[1])
            if parent == os.getpid() or mark in (process / "environ").read_bytes():
                found.add(int(process.name))
    return found


if __name__ == "__main__":
    main()
