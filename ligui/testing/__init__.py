"""Stand-ins for a model, for tests of code that uses ligui. None of them is ever a default."""

from typing import TYPE_CHECKING, Any

from ligui.testing.script import Request, call, cut_off, http_error, thinking

if TYPE_CHECKING:
    from ligui.testing.scripted import ScriptedModel
    from ligui.testing.server import ModelServer

__all__ = ["ModelServer", "Request", "ScriptedModel", "call", "cut_off", "http_error", "thinking"]


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if module := {"ScriptedModel": "scripted", "ModelServer": "server"}.get(name):
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
