"""What `ligui doctor` says about X11. Each check tries the thing itself."""

import sys

from ligui.core.checks import Check
from ligui.core.errors import LiguiError
from ligui.core.runtime import block
from ligui.tools.desktop.connect import Kind, connect, obstacle
from ligui.tools.desktop.settings import DesktopSettings
from ligui.tools.desktop.x11.virtual import missing_packages

_INSTALL = "sudo apt install "


def checks() -> list[Check]:
    if sys.platform != "linux":
        return []
    return [*block(_try("screen", "This screen")), *block(_try("virtual", "Virtual desktop"))]


async def _try(kind: Kind, name: str) -> list[Check]:
    optional = kind == "screen" or not obstacle("screen")
    try:
        backend = await connect(kind, DesktopSettings())
    except OSError as error:
        return [Check(name, False, f"libxcb does not load: {error}", _INSTALL + "libxcb1", optional)]
    except LiguiError as error:
        missing = missing_packages() if kind == "virtual" else []
        return [Check(name, False, str(error), _INSTALL + " ".join(missing) if missing else "", optional)]
    try:
        bounds, status = await backend.bounds(), await backend.status()
    finally:
        await backend.close()
    readable = status["accessibility"] == "AT-SPI"
    mend = "" if readable else _INSTALL + "at-spi2-core"
    return [
        Check(name, True, f"X11, {bounds.width}x{bounds.height}, captured through {status['capture']}"),
        Check(f"{name}: elements", readable, status["accessibility"], mend, optional=True),
    ]
