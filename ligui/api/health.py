"""Every area's checks, for `ligui doctor`."""

import os
import platform
from collections.abc import Callable
from importlib.util import find_spec

import ligui
from ligui.core.checks import Check
from ligui.core.errors import LiguiError, MissingExtra
from ligui.dispatch.approvers import policy_for
from ligui.models import health as models
from ligui.store.home import home
from ligui.store.settings import settings_path
from ligui.tools.browser import health as browser
from ligui.tools.desktop import health as desktop
from ligui.tools.memory import health as memory
from ligui.tools.skills import health as skills

_EXTRAS = {
    "lab": ("jupyterlab", "JupyterLab"),
    "dsh": ("deepseek_harness", "DeepSeek Harness"),
    "cluster": ("distributed", "Batches on Dask"),
}


def checks() -> list[Check]:
    found = [Check("ligui", True, f"{ligui.__version__} on Python {platform.python_version()}, {platform.system()}")]
    areas: dict[str, Callable[[], list[Check]]] = {
        "Home": _home,
        "Models": models.checks,
        "Desktop": desktop.checks,
        "Browser": browser.checks,
        "Memory": memory.checks,
        "Skills": skills.checks,
    }
    for name, area in areas.items():
        try:
            found += area()
        except (LiguiError, OSError) as error:
            found.append(Check(name, False, str(error)))
    for extra, (module, name) in _EXTRAS.items():
        present = find_spec(module) is not None
        detail = "installed" if present else "not installed"
        found.append(Check(name, present, detail, MissingExtra.command(extra), optional=True))
    return found


def _home() -> list[Check]:
    existing = next(folder for folder in (home(), *home().parents) if folder.exists())
    policy_for("ask")  # Reads the settings, which raises if they are wrong.
    return [
        Check("Home", os.access(existing, os.W_OK), str(home()), "Set DSH_HOME to a folder that you can write to."),
        Check("Settings", True, str(settings_path()) if settings_path().exists() else "the defaults"),
    ]
