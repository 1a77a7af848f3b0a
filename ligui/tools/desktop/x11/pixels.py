"""Raw pixels out of the server, through shared memory where it is on this machine."""

import ctypes
from contextlib import suppress

import xcffib
from xcffib import xproto

from ligui.core.errors import SetupError
from ligui.core.geometry import Box
from ligui.tools.desktop.x11.server import DisplayLost, Server

_ALL_PLANES = 0xFFFFFFFF
_IPC_PRIVATE, _IPC_CREATE, _IPC_REMOVE = 0, 0o1000, 0
_libc = ctypes.CDLL(None)
_libc.shmat.restype = ctypes.c_ssize_t


class _Segment:
    """Shared memory that lasts as long as anything looks at it, such as an encoder whose call was cancelled."""

    def __init__(self, address: int) -> None:
        self._address = ctypes.c_void_p(address)
        self._detach = _libc.shmdt

    def __del__(self) -> None:
        self._detach(self._address)


class Pixels:
    def __init__(self, server: Server) -> None:
        if server.screen.root_depth not in (24, 32):
            raise SetupError(f"The screen has {server.screen.root_depth}-bit colour, and ligui needs 24.")
        self._server = server
        self._segment = server.generate_id()
        self._memory = memoryview(b"")
        # Over a network or through ssh, the number of our segment would mean another one to the server.
        self.shared = server.name.startswith((":", "unix:")) and server.has("MIT-SHM")

    def grab(self, drawable: int, box: Box) -> memoryview:
        """Four bytes a pixel, blue first. The next grab overwrites them."""
        length = box.width * box.height * 4
        area = (box.left, box.top, box.width, box.height)
        if self.shared and len(self._memory) < length:
            self._share(length)
        if self.shared:
            self._server.shm.GetImage(
                drawable, *area, _ALL_PLANES, xproto.ImageFormat.ZPixmap, self._segment, 0
            ).reply()
            return self._memory[:length]
        request = self._server.core.GetImage(xproto.ImageFormat.ZPixmap, drawable, *area, _ALL_PLANES)
        return self._server.raw_reply(request)[32 : 32 + length]

    def close(self) -> None:
        if self._memory:
            with suppress(DisplayLost):
                self._server.shm.Detach(self._segment)
        self._memory = memoryview(b"")

    def _share(self, length: int) -> None:
        self.close()
        number = _libc.shmget(_IPC_PRIVATE, ctypes.c_size_t(length), _IPC_CREATE | 0o600)
        address = _libc.shmat(number, None, 0)
        # Marked for removal at once, so that not even kill -9 leaves it. Linux still lets the server attach.
        _libc.shmctl(number, _IPC_REMOVE, None)
        self.shared = address != -1
        if self.shared:
            memory = (ctypes.c_char * length).from_address(address)
            memory.segment = _Segment(address)  # type: ignore[attr-defined]
            try:
                self._server.shm.AttachChecked(self._segment, number, False).check()
                self._memory = memoryview(memory).cast("B")
            except xcffib.Error:
                self.shared = False
