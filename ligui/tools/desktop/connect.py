"""Which desktop this machine can offer, and opening it."""

import os
import sys
from typing import Literal

from ligui.core.errors import SetupError
from ligui.tools.desktop.backend import DesktopBackend
from ligui.tools.desktop.settings import DesktopSettings

Kind = Literal["screen", "virtual"]

_USE_VIRTUAL = 'Use a virtual desktop: desktop="virtual", --desktop virtual or ligui.Desktop.virtual().'
_USE_BROWSER = 'The browser works here: leave "computer" out of the tools. For apps, run ligui on Linux or Windows.'


def obstacle(kind: Kind) -> str | None:
    """Why that kind of desktop cannot be had here, and what works instead."""
    if sys.platform == "win32":
        return (
            'Windows has no virtual desktop. Use desktop="screen", or run ligui in WSL.' if kind == "virtual" else None
        )
    if sys.platform != "linux":
        return (
            f"ligui cannot control a desktop on {'macOS' if sys.platform == 'darwin' else sys.platform}. {_USE_BROWSER}"
        )
    if kind == "virtual":
        return None
    if os.environ.get("WAYLAND_DISPLAY"):
        return f"ligui cannot see or control a Wayland screen. {_USE_VIRTUAL} Or log in to an X11 session."
    return None if os.environ.get("DISPLAY") else f"There is no screen here: DISPLAY is not set. {_USE_VIRTUAL}"


def automatic() -> Kind:
    return "virtual" if obstacle("screen") else "screen"


async def connect(kind: Kind, settings: DesktopSettings) -> DesktopBackend:
    if problem := obstacle(kind):
        raise SetupError(problem)
    if sys.platform == "win32":
        from ligui.tools.desktop.windows.backend import WindowsBackend

        return await WindowsBackend.connect(input=settings.input, observer=settings.observer)
    from ligui.tools.desktop.x11.backend import X11Backend

    return await (X11Backend.virtual(settings.virtual_size) if kind == "virtual" else X11Backend.connect())
