"""The one event loop that all of ligui's logic runs on, and the ways onto it from other threads."""

import asyncio
import atexit
import concurrent.futures
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from ligui.core.errors import UsageError

T = TypeVar("T")
Closer = Callable[[], Coroutine[Any, Any, None]]

_THREAD_NAME = "ligui-loop"
_IDLE_EVERY = 0.02
_CLOSE_TIMEOUT = 10.0

_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # By process id: a forked child needs its own thread.
_closers: dict[Closer, int] = {}


def loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if os.getpid() not in _loops:
            if sys.platform == "win32":
                # A kernel may set the selector policy, under which no subprocess can start.
                made = asyncio.ProactorEventLoop()
            else:
                made = asyncio.new_event_loop()
            threading.Thread(target=made.run_forever, name=_THREAD_NAME, daemon=True).start()
            _loops[os.getpid()] = made
        return _loops[os.getpid()]


def soon(function: Callable[..., object], *arguments: object) -> None:
    """Call a plain function on the loop thread, from any thread."""
    loop().call_soon_threadsafe(function, *arguments)


class Job(Generic[T]):
    """Work on the loop thread. Its `future` ends only when the work has, clean-up included."""

    def __init__(self, work: Coroutine[Any, Any, T]) -> None:
        self.future: concurrent.futures.Future[T] = concurrent.futures.Future()
        self.future.set_running_or_notify_cancel()
        soon(self._start, work)

    def cancel(self) -> None:
        soon(lambda: self._task.cancel())

    def wait(self, idle: Callable[[], None] | None = None) -> T:
        """Block, calling `idle` on this thread meanwhile. An interrupt cancels the work and waits for it."""
        try:
            # Short waits, because Windows delivers Ctrl+C only between them.
            while not concurrent.futures.wait([self.future], _IDLE_EVERY if idle else 0.2).done:
                if idle:
                    idle()
        except BaseException:
            self.cancel()
            concurrent.futures.wait([self.future], _CLOSE_TIMEOUT)
            raise
        return self.future.result()

    async def wait_async(self) -> T:
        """The same from any event loop."""
        ended = asyncio.wrap_future(self.future)
        try:
            return await asyncio.shield(ended)
        except asyncio.CancelledError:
            self.cancel()
            with suppress(BaseException):
                await asyncio.wait_for(ended, _CLOSE_TIMEOUT)
            raise

    def _start(self, work: Coroutine[Any, Any, T]) -> None:
        self._task = asyncio.ensure_future(work)
        self._task.add_done_callback(self._finish)

    def _finish(self, task: "asyncio.Future[T]") -> None:
        try:
            self.future.set_result(task.result())
        except BaseException as error:
            self.future.set_exception(error)


def block(work: Coroutine[Any, Any, T]) -> T:
    if threading.current_thread().name == _THREAD_NAME:
        work.close()
        raise UsageError("A blocking ligui call was made on ligui's own loop. Call it from a plain `def`.")
    return Job(work).wait()


def close_at_exit(closer: Closer) -> None:
    _closers[closer] = os.getpid()


def closed(closer: Closer) -> None:
    _closers.pop(closer, None)


def _close_all() -> None:
    for closer, owner in reversed(list(_closers.items())):
        if owner == os.getpid():
            with suppress(Exception):
                Job(closer()).future.result(_CLOSE_TIMEOUT)


atexit.register(_close_all)
