"""The script that runs in every frame and reports facts about its document."""

import json
from functools import cache
from pathlib import Path

from ligui.tools.browser.roles import TABLES

ENTRY = "window[Symbol.for('ligui')]"
_PARTS = ("watch", "facts", "read", "reach")


@cache
def script() -> str:
    parts = [Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8") for name in _PARTS]
    return "\n".join([f"(() => {{ if ({ENTRY}) return; const ROLES = {json.dumps(TABLES)};", *parts, "})()"])
