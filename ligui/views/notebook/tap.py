"""Hearing the page while a cell runs.

A kernel reads no shell message until the running cell ends, so a click on Approve would wait for the very
cell that waits for it. The tap stands in front of the kernel's reader and takes out the messages that are ours.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import zmq

_RESTORE_TARGET = "jupyter.widget.control"
"""A reloaded page opens a comm to this target to get its widgets back."""


class Tap:
    def __init__(self, kernel: Any) -> None:
        self.listeners: dict[str, Callable[[Any], None]] = {}
        """By comm id. They are called on one of the kernel's threads, and must not block."""
        self._session, self._comms = kernel.session, kernel.comm_manager
        self._stream = kernel.shell_stream
        self._onward = self._stream._recv_callback
        self._restoring: set[str] = set()
        self._has_own_thread = getattr(kernel, "shell_channel_thread", None) is not None
        if self._has_own_thread:
            self._stream.io_loop.add_callback(self._stream.on_recv, self._receive, copy=False)
        else:
            self._stream.on_recv(self._receive, copy=False)

    def pump(self) -> None:
        """ipykernel 6 reads on the main thread, so a blocked cell has to do the reading."""
        if not self._has_own_thread:
            self._stream.flush(zmq.POLLIN)

    def _receive(self, frames: list[zmq.Frame]) -> Any:
        # What is malformed or wrongly signed goes on to the kernel, which reports it.
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            if self.listeners and self._take(frames):
                return None
        return self._onward(frames)

    def _take(self, frames: list[zmq.Frame]) -> bool:
        identities, parts = self._session.feed_identities(frames, copy=False)
        kind = self._session.unpack(parts[1].bytes)["msg_type"]
        if kind not in ("comm_open", "comm_msg"):
            return False
        content = self._session.unpack(parts[4].bytes)
        comm_id = content["comm_id"]
        listener = self.listeners.get(comm_id)
        if listener and content["data"].get("method") == "custom":
            listener(self._verified(parts)["content"]["data"].get("content"))
        elif content.get("target_name") == _RESTORE_TARGET or comm_id in self._restoring:
            getattr(self._comms, kind)(self._stream, identities, self._verified(parts))
            self._restoring.add(comm_id)
        else:
            return False
        return True

    def _verified(self, parts: list[zmq.Frame]) -> Any:
        return self._session.deserialize(parts, copy=False)


@cache
def tap_of(kernel: Any) -> Tap | None:
    """None for a kernel that lacks the private attributes which the tap needs."""
    try:
        return Tap(kernel)
    except AttributeError:
        return None
