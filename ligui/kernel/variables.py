"""`@name` in a prompt: a variable of the notebook."""

import re
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from ligui.api.agent import Agent
from ligui.api.run import Run

# Not the middle of an e-mail address. Chinese has no spaces, so its letters may touch the name on both sides.
_MENTION = re.compile(r"(?<![A-Za-z0-9_.@/])@(\w*)")
_ASCII_NAME = re.compile(r"\w*", re.ASCII)


def attachable(shell: Any) -> dict[str, Any]:
    """The user's own data: no module, function or class, and nothing of IPython's."""
    hidden = shell.user_ns_hidden
    return {
        name: value
        for name, value in shell.user_ns.items()
        if not (name.startswith("_") or (name in hidden and hidden[name] is value))
        and not (callable(value) or isinstance(value, ModuleType | Agent | Run))
    }


def mentioned(prompt: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """Any other `@word`, such as somebody's handle, is just text."""
    found = {}
    for word in _MENTION.findall(prompt):
        name = word if word in variables else _ASCII_NAME.findall(word)[0]
        if name in variables:
            found[name] = variables[name]
    return found


def completions(before: str, variables: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
    """The mention at the end of `before`, and what it could become, each with its type."""
    word = next((found[0] for found in _MENTION.finditer(before) if found.end() == len(before)), "")
    offers = {f"@{name}": type(variables[name]).__name__ for name in sorted(variables)}
    return word, {offer: kind for offer, kind in offers.items() if word and offer.startswith(word)}
