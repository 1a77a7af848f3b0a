"""What `ligui doctor` says about the desktop."""

import sys

from ligui.core.checks import Check
from ligui.core.errors import MissingExtra
from ligui.tools.desktop import ocr
from ligui.tools.desktop.connect import obstacle


def checks() -> list[Check]:
    detail = "reads windows that have no element tree" if ocr.installed() else "not installed"
    return [*_system_checks(), Check("OCR", ocr.installed(), detail, MissingExtra.command("ocr"), optional=True)]


def _system_checks() -> list[Check]:
    if sys.platform == "win32":
        from ligui.tools.desktop.windows import health
    elif sys.platform == "linux":
        from ligui.tools.desktop.x11 import health
    else:
        return [Check("Desktop", False, obstacle("screen") or "", optional=True)]
    return health.checks()
