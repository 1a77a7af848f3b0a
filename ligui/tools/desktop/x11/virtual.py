"""A private desktop: Xvfb, a window manager and a D-Bus, run by a keeper process."""

import asyncio
import json
import shutil

from ligui.core.errors import SetupError, UsageError
from ligui.core.secrets import child_environment
from ligui.tools.desktop.x11 import companion

PACKAGES = {"Xvfb": "xvfb", "openbox": "openbox", "dbus-daemon": "dbus"}
_SIDES = range(64, 8193)
_START_TIMEOUT = 60.0
_OF_THE_USERS_SESSION = frozenset(
    {"DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"}
    | {"WAYLAND_DISPLAY", "SESSION_MANAGER", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y", "XDG_CURRENT_DESKTOP"}
    | {"XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE", "GDK_SCALE", "QT_SCALE_FACTOR", "DESKTOP_STARTUP_ID"}
)


def environment_apart() -> dict[str, str]:
    """For a program on a virtual desktop, which must not find its way to the user's own."""
    return {name: value for name, value in child_environment().items() if name not in _OF_THE_USERS_SESSION}


def missing_packages() -> list[str]:
    return [package for program, package in PACKAGES.items() if not shutil.which(program)]


class VirtualSession:
    def __init__(self, size: tuple[int, int]) -> None:
        if len(size) != 2 or not all(isinstance(side, int) and side in _SIDES for side in size):
            raise UsageError(f"A desktop's size is (width, height), each from 64 to 8192 pixels, not {size!r}.")
        if missing := missing_packages():
            raise SetupError(f"A virtual desktop needs more programs. Run: sudo apt install {' '.join(missing)}")
        self._keeper = companion.start("keeper", environment_apart(), "{}x{}".format(*size))

    async def environment(self) -> dict[str, str]:
        """Once the servers are up."""
        assert self._keeper.stdout
        try:
            line = await asyncio.wait_for(asyncio.to_thread(self._keeper.stdout.readline), _START_TIMEOUT)
        except TimeoutError:
            line = b""
        answer: dict[str, str] = json.loads(line) if line else {"error": "it gave no answer"}
        if "error" in answer:
            raise SetupError(f"The virtual desktop did not start: {answer['error'].strip()}")
        return answer

    async def close(self) -> None:
        self._keeper.terminate()
        # No thread, since none can start while the interpreter exits.
        while self._keeper.poll() is None:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        self._keeper.communicate()
