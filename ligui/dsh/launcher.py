"""`ligui dsh open`: dsh on a free loopback port, in a window of its own."""

import html
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from ligui.core.errors import MissingExtra, SetupError
from ligui.dsh.profile import Profile
from ligui.export.routes import header_variables
from ligui.export.skin import TITLE
from ligui.models.keys import guard_all_keys
from ligui.store.files import lock_for, write_atomically
from ligui.store.home import home, private_folder
from ligui.tools.browser.chromium import launch_options
from ligui.tools.browser.finder import find_browser
from ligui.tools.browser.settings import BrowserSettings

BOOT_SECONDS = 120.0
_ENDING_SECONDS = 15.0
_ADDRESS = re.compile(r"(http://127\.0\.0\.1:\d+)/\?(token=\S+)")


def dsh_command() -> list[str]:
    """The pinned dsh of the extra, else one on PATH."""
    with suppress(ImportError, FileNotFoundError):
        from deepseek_harness_runtime import resolve_bundled_launch_args  # type: ignore[import-untyped]

        return list(resolve_bundled_launch_args())
    if program := shutil.which("dsh"):
        return [program]
    raise MissingExtra.named("dsh", "ligui dsh open")


def open_window(profile: Profile) -> None:
    """Returns when the window has closed and dsh has ended."""
    if profile.template != "web":
        raise SetupError(f'The profile "{profile.name}" has no web UI. Name another with --profile.')
    if not BrowserSettings().shows_window:
        raise SetupError(f"There is no screen here. Run: DSH_HOME={home()} dsh --profile {profile.name} --no-open")
    guard_all_keys()
    browser = find_browser()
    folder = private_folder(home() / f"ligui-window-{profile.name}")
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_for(folder / "window", timeout=0))
        except TimeoutError:
            raise SetupError(f'The profile "{profile.name}" is already open in a window.') from None
        dsh, origin, token = stack.enter_context(running_dsh(profile.name))
        # Any user can read a command line, so the token waits in a private file.
        entrance = folder / "entrance.html"
        write_atomically(entrance, _entrance(f"{origin}/ligui/enter#{token}"))
        stack.callback(entrance.unlink, missing_ok=True)
        window = stack.enter_context(_ending(_start_window(browser, folder, entrance)))
        while window.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                raise SetupError(f"dsh ended by itself, with status {dsh.wait(0.2)}.")
        if window.returncode:
            raise SetupError(f"The browser {browser} ended with status {window.returncode}.")


@contextmanager
def running_dsh(profile: str, options: Sequence[str] = ()) -> Iterator[tuple["subprocess.Popen[bytes]", str, str]]:
    """The process, its origin, and the query that signs in."""
    command = [*dsh_command(), "--profile", profile, *options, "--port", "0", "--no-open"]
    environment = header_variables() | os.environ | {"DSH_HOME": str(home()), "DSH_TELEMETRY_DISABLED": "1"}
    with _ending(subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)) as dsh:
        address: Future[re.Match[str] | None] = Future()
        threading.Thread(target=_relay, args=(dsh.stdout, address), daemon=True).start()
        try:
            found = address.result(BOOT_SECONDS)
        except TimeoutError:
            raise SetupError(f"dsh did not start within {BOOT_SECONDS:g} s.") from None
        if not found:
            raise SetupError("dsh ended before it served its page. Its own messages are above.")
        yield dsh, found[1], found[2]


def _relay(output: IO[bytes], address: "Future[re.Match[str] | None]") -> None:
    """Passes on all that dsh says, but its token."""
    for line in (raw.decode(errors="replace") for raw in output):
        if not (found := _ADDRESS.search(line)):
            print(line, end="", file=sys.stderr)
        elif not address.done():
            address.set_result(found)
    if not address.done():
        address.set_result(None)


def _entrance(url: str) -> bytes:
    refresh = f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">'
    return f'<!doctype html><meta charset="utf-8"><title>{TITLE}</title>{refresh}'.encode()


def _start_window(browser: Path, folder: Path, page: Path) -> "subprocess.Popen[bytes]":
    options = launch_options(BrowserSettings.saved())
    switches = [*options["args"], "--no-first-run", "--no-default-browser-check", "--disable-background-mode"]
    switches += [] if options["chromium_sandbox"] else ["--no-sandbox", "--test-type"]
    window = [f"--app={page.as_uri()}", f"--user-data-dir={folder}", "--class=ligui", "--window-size=1280,860"]
    quiet = subprocess.DEVNULL
    return subprocess.Popen([browser, *switches, *window], env=options["env"], stdin=quiet, stdout=quiet, stderr=quiet)


@contextmanager
def _ending(process: "subprocess.Popen[bytes]") -> Iterator["subprocess.Popen[bytes]"]:
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(_ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
