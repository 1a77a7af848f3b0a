"""ligui (厉鬼): a model works a desktop and a browser while a person watches and approves."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ligui.api.agent import Agent as Agent
    from ligui.api.browser import Browser as Browser
    from ligui.api.desktop import Desktop as Desktop
    from ligui.api.memory import Memory as Memory
    from ligui.api.run import Run as Run
    from ligui.api.watch import watch as watch
    from ligui.api.workflow import Workflow as Workflow
    from ligui.core.approval import Decision as Decision
    from ligui.core.approval import Proposal as Proposal
    from ligui.core.elements import Element as Element
    from ligui.core.elements import Locator as Locator
    from ligui.core.errors import LiguiError as LiguiError
    from ligui.core.screenshot import Screenshot as Screenshot
    from ligui.core.secrets import Secret as Secret
    from ligui.dispatch.policy import Policy as Policy
    from ligui.dispatch.policy import Rule as Rule
    from ligui.tools.desktop.windows_mcp import WindowsMCP as WindowsMCP

__version__ = "0.1.0"

# Names load on first use, so that `import ligui` costs next to nothing.
_HOMES = {
    "Agent": "api.agent",
    "Browser": "api.browser",
    "Decision": "core.approval",
    "Desktop": "api.desktop",
    "Element": "core.elements",
    "LiguiError": "core.errors",
    "Locator": "core.elements",
    "Memory": "api.memory",
    "Policy": "dispatch.policy",
    "Proposal": "core.approval",
    "Rule": "dispatch.policy",
    "Run": "api.run",
    "Screenshot": "core.screenshot",
    "Secret": "core.secrets",
    "WindowsMCP": "tools.desktop.windows_mcp",
    "Workflow": "api.workflow",
    "watch": "api.watch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ligui' has no attribute {name!r}")
    return getattr(import_module(f"ligui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext ligui`."""
    import_module("ligui.kernel.magics").register(shell)
