"""Text on the clipboard. These calls can wait on the clipboard's owner, so they run off the loop."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ligui.core.errors import Delivery, ToolError
from ligui.tools.desktop.windows.native import ffi, handle, system, user32

_UNICODE_TEXT, _MOVEABLE = 13, 2
_MESSAGES_ONLY = -3
_PATIENCE, _POLL = 2.0, 0.01


def read() -> str:
    kernel = system("kernel32")
    with _opened():
        if not (memory := user32().GetClipboardData(_UNICODE_TEXT)):
            return ""
        data = bytes(ffi.buffer(kernel.GlobalLock(memory), kernel.GlobalSize(memory)))
        kernel.GlobalUnlock(memory)
    return data.decode("utf-16-le", "replace").partition("\0")[0].replace("\r\n", "\n")


def write(text: str) -> None:
    kernel = system("kernel32")
    data = (with_windows_newlines(text) + "\0").encode("utf-16-le", "surrogatepass")
    with _opened():
        memory = kernel.GlobalAlloc(_MOVEABLE, len(data))
        ffi.memmove(kernel.GlobalLock(memory), data, len(data))
        kernel.GlobalUnlock(memory)
        if not (user32().EmptyClipboard() and user32().SetClipboardData(_UNICODE_TEXT, memory)):
            kernel.GlobalFree(memory)
            raise ToolError("Windows did not take the text for the clipboard.", delivery=Delivery.UNKNOWN)


def with_windows_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")


@contextmanager
def _opened() -> Iterator[None]:
    api, nothing = user32(), ffi.NULL
    owner = api.CreateWindowExW(0, "Static", "", 0, 0, 0, 0, 0, handle(_MESSAGES_ONLY), nothing, nothing, nothing)
    deadline = time.monotonic() + _PATIENCE
    try:
        while not api.OpenClipboard(owner):
            if time.monotonic() > deadline:
                raise ToolError("Another program holds the clipboard open. Try again.")
            time.sleep(_POLL)
        yield
    finally:
        api.CloseClipboard()
        api.DestroyWindow(owner)
