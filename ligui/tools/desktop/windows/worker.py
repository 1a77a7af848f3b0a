"""Threads for calls that block, so that the loop thread never waits for another program."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from ligui.core.errors import ToolError
from ligui.tools.desktop.windows.native import helper

T = TypeVar("T")


class Worker:
    """Makes calls in order, in physical pixels.

    An executor would not do: it takes no work once Python is exiting, and it holds the exit up for a hung call.
    """

    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._closed = False
        threading.Thread(target=self._serve, name=f"ligui-{name}", daemon=True).start()

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        if self._closed:
            raise ToolError("The desktop is closed.")
        future: Future[T] = Future()
        self._calls.put((future, lambda: function(*arguments)))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._closed = True
        self._calls.put(None)

    def _serve(self) -> None:
        helper().ligui_use_physical_pixels()
        for future, call in iter(self._calls.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except Exception as error:
                    future.set_exception(error)


async def within(seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """Raises `TimeoutError` and leaves the call behind, since Windows cannot end one that hangs in another app."""
    worker = Worker("errand")
    try:
        return await asyncio.wait_for(worker.run(function, *arguments), seconds)
    finally:
        worker.close()
