"""Playwright's objects live on ligui's loop. These stand-ins let any other thread use them, with no `await`."""

import asyncio
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from ligui.core.runtime import block

_TAKE_HANDLERS = {"on", "once", "route", "expose_function", "expose_binding", "add_locator_handler"}
_DROP_HANDLERS = {"remove_listener", "unroute"}
_handlers: dict[Callable[..., Any], Callable[..., Any]] = {}


class Blocking:
    """Has the methods of Playwright's sync API, which itself refuses to run in a notebook."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._inner, name)
        if not callable(found):
            return _on_loop(lambda: found) if inspect.isawaitable(found) else _outward(found)

        @wraps(found)
        def call(*arguments: Any, **options: Any) -> Any:
            given = [_inward(argument, name) for argument in arguments]
            return _on_loop(lambda: found(*given, **{key: _inward(value, name) for key, value in options.items()}))

        return call

    def __enter__(self) -> Any:
        return _on_loop(self._inner.__aenter__)

    def __exit__(self, *failure: object) -> None:
        _on_loop(lambda: self._inner.__aexit__(*failure))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blocking) and other._inner is self._inner

    def __hash__(self) -> int:
        return id(self._inner)

    def __dir__(self) -> list[str]:
        return dir(self._inner)

    def __repr__(self) -> str:
        return repr(self._inner)


def _on_loop(call: Callable[[], Any]) -> Any:
    async def run() -> Any:
        result = call()
        return await result if inspect.isawaitable(result) else result

    return _outward(block(run()))


def _outward(value: Any) -> Any:
    if type(value) is list:
        return [_outward(item) for item in value]
    return Blocking(value) if type(value).__module__.startswith("playwright.") else value


def _inward(value: Any, method: str) -> Any:
    if type(value) is list:
        return [_inward(item, method) for item in value]
    if isinstance(value, Blocking):
        return value._inner
    if callable(value) and method in _TAKE_HANDLERS | _DROP_HANDLERS:
        return _handlers.setdefault(value, _in_a_thread(value))
    return value


def _in_a_thread(handler: Callable[..., Any]) -> Callable[..., Any]:
    """A handler makes blocking calls too, which it could not do on the loop."""

    @wraps(handler)
    async def handle(*arguments: Any) -> Any:
        return await asyncio.to_thread(handler, *map(_outward, arguments))

    return handle
