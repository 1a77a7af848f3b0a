"""What `ligui doctor` says of the Windows desktop."""

import sys

from ligui.core.checks import Check
from ligui.core.errors import SetupError

_DRIVER = "Only for apps that ignore SendInput. Read docs/windows.md first, then set INTERCEPTION_DLL."


def checks() -> list[Check]:
    return _windows_checks() if sys.platform == "win32" else []


def _windows_checks() -> list[Check]:
    from ligui.tools.desktop.windows.native import ffi, helper, reason_for
    from ligui.tools.desktop.windows.sending import route_of
    from ligui.tools.desktop.windows_mcp.server import INSTALL, find_program

    try:
        native = helper()
    except SetupError as error:
        return [Check("Windows helper", False, str(error), "python native/build.py")]
    opened = native.ligui_open(native.LIGUI_AUTO)
    route = route_of(opened)
    native.ligui_close(opened)
    obstacle, program = native.ligui_obstacle(ffi.NULL), find_program()
    return [
        Check("Windows helper", True, f"input goes through {route['backend']}"),
        Check("Screen", not obstacle, reason_for(obstacle) if obstacle else "unlocked", "Unlock it." * bool(obstacle)),
        Check("Interception", route["driverLoaded"], route["why"], _DRIVER, optional=True),
        Check("Windows-MCP", bool(program), program or "not installed", INSTALL, optional=True),
    ]
