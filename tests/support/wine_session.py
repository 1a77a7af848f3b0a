"""Windows CPython under Wine, on a display of its own, with the built wheel installed.

python -m tests.support.wine_session -m pytest tests/tools/desktop/windows/test_input.py
"""

import os
import shutil
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import wine_cache
from tests.support.basics import REPOSITORY, need, wait_until
from tests.support.wine_cache import CACHE, PREFIX, PYTHON, with_wine

_QUIET = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
_REPLACE = ("--force-reinstall", "--no-compile")
_SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No offer to fetch .NET or Gecko, no menu entries on the host, and a crash exits instead of opening a debugger.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
    "LANG": "C.UTF-8",
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin",
}
_SCALING = '\n[Control Panel\\\\Desktop]\n"LogPixels"=dword:{dpi:08x}\n'


class Wine:
    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment

    def run(self, *command, timeout=300, **options):
        command = with_wine(*command, shared=[self.folder])
        return subprocess.run(command, env=self.environment, cwd=self.folder, timeout=timeout, **options)

    def boot(self, dpi=96):
        self.shut_down()
        if not (PREFIX / "user.reg").exists():
            self.run("wine", "wineboot", "--init", check=True, **_QUIET)
            self.shut_down()
        with (PREFIX / "user.reg").open("a") as registry:
            registry.write(_SCALING.format(dpi=dpi))
        self.run("wineserver", "--persistent", check=True, **_QUIET)
        self.run("wine", "wineboot", check=True, **_QUIET)

    def shut_down(self):
        for option in ("--kill", "--wait"):
            self.run("wineserver", option, **_QUIET)

    def python(self, *arguments, timeout=1200):
        """Output goes to a file: Wine's services inherit it, and would hold a pipe open."""
        with tempfile.TemporaryFile() as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            done = self.run("wine", PYTHON / "python.exe", *arguments, timeout=timeout, **streams)
            log.seek(0)
            done.stdout = log.read().decode(errors="replace")
        return done


@contextmanager
def wine_session(size="1280x800"):
    """One at a time on a machine. Its folder has the tests and benchmarks, but ligui only from the wheel."""
    from filelock import FileLock

    need("x86_64-w64-mingw32-gcc")
    CACHE.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(FileLock(CACHE / "lock"))
        wine_cache.install()
        PREFIX.mkdir(exist_ok=True)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ligui-wine-")))
        environment = _SETTINGS | {"HOME": str(folder), "DISPLAY": stack.enter_context(_display(size))}
        environment["LIGUI_TEST_PERSON"] = str(stack.enter_context(_person(environment)))
        wine = Wine(folder, environment)
        stack.callback(wine.shut_down)
        wine.boot()
        _lay_out(wine)
        yield wine


def _lay_out(wine):
    from tests.support.windows import build_programs

    for name in ("tests", "benchmarks"):
        shutil.copytree(REPOSITORY / name, wine.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPOSITORY / "pyproject.toml", wine.folder)
    wine.environment["LIGUI_TEST_PROGRAMS"] = f"Z:{build_programs(wine.folder / 'programs')}"
    wine_cache.uv("build", "--wheel", "--no-build-isolation", "--python", sys.executable, "--out-dir", wine.folder)
    [wheel] = wine.folder.glob("*.whl")
    installed = wine.python("-m", "pip", "install", "--no-index", "--no-deps", *_REPLACE, wheel.name)
    assert installed.returncode == 0, installed.stdout


@contextmanager
def _started(*command, **options):
    with subprocess.Popen(command, **_QUIET | options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def _display(size):
    screen = ["-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with _started(need("Xvfb"), *screen, stdout=subprocess.PIPE) as server:
        display = f":{int(server.stdout.readline())}"
        environment = os.environ | {"DISPLAY": display}
        with _started(need("openbox"), env=environment):
            wait_until(lambda: subprocess.call([need("xdotool"), "get_num_desktops"], env=environment, **_QUIET) == 0)
            yield display


@contextmanager
def _person(environment):
    """Input from the X server reaches Wine as a real keyboard's and mouse's does. Yields the port that takes it."""

    class Hand(socketserver.StreamRequestHandler):
        def handle(self):
            verb, *words = self.rfile.readline().decode().split()
            assert verb in ("key", "keydown", "keyup", "mousemove", "click") and "exec" not in words
            subprocess.run([need("xdotool"), verb, *words], env=environment, check=True)

    with socketserver.TCPServer(("127.0.0.1", 0), Hand) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


if __name__ == "__main__":
    with wine_session() as session:
        finished = session.python(*sys.argv[1:])
    print(finished.stdout)
    sys.exit(finished.returncode)
