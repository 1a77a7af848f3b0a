"""One connection to an X server, with its events delivered on the running loop."""

import asyncio
import io
import os
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import xcffib

# xcffib knows only the extensions that were imported before it connects.
from xcffib import composite, damage, randr, res, shape, shm, xfixes, xinput, xkb, xproto, xtest
from xcffib.ffi import ffi

from ligui.core.errors import Delivery, SetupError, ToolError
from ligui.core.geometry import Box

COOKIE_KIND = b"MIT-MAGIC-COOKIE-1"
WHOLE_PROPERTY = 2**28
# Besides news of windows, this brings the answers to pings: GTK's by the first mask, Qt's by the second.
_ROOT_EVENTS = xproto.EventMask.SubstructureNotify | xproto.EventMask.StructureNotify | xproto.EventMask.PropertyChange
_TO_WINDOW_MANAGER = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify


class DisplayLost(ToolError):
    pass


class Server(xcffib.Connection):
    """Requests are flushed, and events read, at the loop's next turn."""

    core: Any
    setup: Any

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.name = environment["DISPLAY"]
        self._loop = asyncio.get_running_loop()
        self._listeners: dict[type, list[Callable[[Any], None]]] = defaultdict(list)
        self._atoms: dict[str, int] = {}
        self._pump_due = False
        try:
            super().__init__(self.name, auth=_cookie(environment))  # type: ignore[no-untyped-call]
        except DisplayLost:
            raise SetupError(
                f"Cannot open the X display {self.name!r}. Check DISPLAY and XAUTHORITY, or use a virtual desktop."
            ) from None
        self.screen = self.setup.roots[self.pref_screen]
        self.root: int = self.screen.root
        self._load_extensions()
        self.core.ChangeWindowAttributes(self.root, xproto.CW.EventMask, [_ROOT_EVENTS])
        self._descriptor = self.get_file_descriptor()
        self._loop.add_reader(self._descriptor, self.pump)

    def _load_extensions(self) -> None:
        if missing := [name for name in ("XTEST", "XKEYBOARD", "DAMAGE", "XFIXES", "RANDR") if not self.has(name)]:
            self.disconnect()  # type: ignore[no-untyped-call]
            raise SetupError(f"The X server {self.name} lacks {', '.join(missing)}. Use a virtual desktop.")
        self.xtest, self.xkb, self.damage = self(xtest.key), self(xkb.key), self(damage.key)
        self.xfixes, self.randr, self.res = self(xfixes.key), self(randr.key), self(res.key)
        self.shm, self.shape = self(shm.key), self(shape.key)
        self.composite, self.xinput = self(composite.key), self(xinput.key)
        self.xkb.UseExtension(1, 0).reply()
        self.xfixes.QueryVersion(5, 0).reply()
        self.damage.QueryVersion(1, 1).reply()
        self.randr.QueryVersion(1, 5).reply()

    def has(self, extension: str) -> bool:
        return bool(self.core.QueryExtension(len(extension), extension).reply().present)

    def responds(self) -> bool:
        with suppress(DisplayLost):
            self.sync()
            return True
        return False

    def invalid(self) -> None:
        """xcffib calls this around every operation, which makes it the one place where a dead server shows."""
        if self._conn is None or self.has_error():  # type: ignore[no-untyped-call]
            raise DisplayLost(
                f"The X server {self.name} is gone: it stopped, or this desktop was closed. Open a new desktop.",
                delivery=Delivery.UNKNOWN,
            )

    def send_request(self, flags: int, parts: Any, request: Any) -> int:
        if not self._pump_due:
            # Waiting for a reply can take events off the socket, after which it would not wake the loop.
            self._pump_due = True
            self._loop.call_soon(self.pump)
        return int(super().send_request(flags, parts, request))

    def pump(self) -> None:
        self._pump_due = False
        try:
            self.flush()
            while event := self._next_event():
                for listener in list(self._listeners[type(event)]):
                    with suppress(xcffib.Error):
                        listener(event)
        except DisplayLost:
            if self._conn is not None:
                self._loop.remove_reader(self._descriptor)

    def _next_event(self) -> Any:
        while True:
            # Errors of requests that nobody waits for, about windows that have closed; and unknown events.
            with suppress(xcffib.Error, LookupError):
                return self.poll_for_event()

    def listen(self, kind: type, listener: Callable[[Any], None]) -> Callable[[], None]:
        """Returns the function that ends it."""
        self._listeners[kind].append(listener)
        return lambda: self._listeners[kind].remove(listener)

    @contextmanager
    def events(self, kind: type) -> Iterator["asyncio.Queue[Any]"]:
        queue: asyncio.Queue[Any] = asyncio.Queue()
        stop = self.listen(kind, queue.put_nowait)
        try:
            yield queue
        finally:
            stop()

    @contextmanager
    def grabbed(self) -> Iterator[None]:
        """No other client is served meanwhile."""
        self.core.GrabServer()
        try:
            yield
        finally:
            self.core.UngrabServer()
            self.flush()

    def sync(self) -> None:
        self.core.GetInputFocus().reply()

    def raw_reply(self, request: Any) -> memoryview:
        """For long replies, where xcffib would make a Python object of every item."""
        reply = self.wait_for_reply(request.sequence)
        return memoryview(ffi.buffer(reply.cdata, reply.known_max))

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self.core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def box(self, window: int) -> Box:
        """Within its parent."""
        at = self.core.GetGeometry(window).reply()
        return Box.of_size(at.x, at.y, at.width + 2 * at.border_width, at.height + 2 * at.border_width)

    def property(self, window: int, name: str, *, delete: bool = False) -> tuple[int, int, bytes]:
        """Type, bits for each item, and data. Empty if it is not set or the window has closed."""
        request = self.core.GetProperty(delete, window, self.atom(name), xproto.Atom.Any, 0, WHOLE_PROPERTY)
        try:
            raw = self.raw_reply(request)
        except xproto.WindowError:
            return 0, 8, b""
        bits, kind, count = struct.unpack_from("=xB6xI4xI", raw)
        return kind, bits, bytes(raw[32 : 32 + count * bits // 8])

    def numbers(self, window: int, name: str) -> list[int]:
        _, bits, data = self.property(window, name)
        return memoryview(data).cast("I").tolist() if bits == 32 else []

    def text(self, window: int, name: str) -> str:
        kind, _, data = self.property(window, name)
        return data.decode("latin-1" if kind == xproto.Atom.STRING else "utf-8", "replace")

    def set_property(self, window: int, name: int, kind: int, bits: int, data: bytes) -> None:
        header = struct.pack("=xB2xIIIB3xI", xproto.PropMode.Replace, window, name, kind, bits, len(data) * 8 // bits)
        self.core.send_request(18, io.BytesIO(header + data))  # ChangeProperty, without xcffib's loop over bytes.

    def tell(self, window: int, message: str, *values: int, directly: bool = False) -> None:
        """A client message about the window, to the window manager or `directly` to its program."""
        padded = [value & 0xFFFFFFFF for value in (*values, 0, 0, 0, 0, 0)[:5]]
        event = struct.pack("=BBxxII5I", 33, 32, window, self.atom(message), *padded)
        self.core.SendEvent(False, *((window, 0) if directly else (self.root, _TO_WINDOW_MANAGER)), event)

    def new_window(self, box: Box, events: int = 0) -> int:
        """Unmapped, and out of the window manager's hands."""
        window: int = self.generate_id()
        attributes = xproto.CW.OverrideRedirect | xproto.CW.EventMask
        kind = xproto.WindowClass.InputOutput
        self.core.CreateWindow(
            0, window, self.root, *box[:2], box.width, box.height, 0, kind, 0, attributes, [1, events]
        )
        return window

    def set_background(self, colour: str) -> None:
        self.core.ChangeWindowAttributes(self.root, xproto.CW.BackPixel, [int(colour.removeprefix("#"), 16)])
        self.core.ClearArea(False, self.root, 0, 0, 0, 0)

    def close(self) -> None:
        if self._conn is not None:
            with suppress(DisplayLost):
                self.sync()
            self._loop.remove_reader(self._descriptor)
            self.disconnect()  # type: ignore[no-untyped-call]


def _cookie(environment: Mapping[str, str]) -> bytes | None:
    """libxcb reads only this process's own XAUTHORITY, so another file is read here."""
    path = environment.get("XAUTHORITY")
    if not path or path == os.environ.get("XAUTHORITY") or not Path(path).is_file():
        return None
    wanted = environment["DISPLAY"].rpartition(":")[2].partition(".")[0].encode()
    entries = io.BytesIO(Path(path).read_bytes())
    while entries.read(2):
        _, number, kind, secret = (entries.read(int.from_bytes(entries.read(2))) for _ in range(4))
        if kind == COOKIE_KIND and number in (wanted, b""):
            return kind + b":" + secret
    return None
