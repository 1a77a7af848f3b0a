"""The CLIPBOARD selection. X keeps no copy: whoever owns it hands it to each program that asks."""

import asyncio
import os
import pickle
import struct
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from xcffib import xproto

from ligui.core.errors import ToolError
from ligui.core.geometry import Box
from ligui.tools.desktop.x11 import companion
from ligui.tools.desktop.x11.server import Server
from ligui.tools.desktop.x11.waiting import until

_TEXT_FORMS = ("UTF8_STRING", "text/plain;charset=utf-8", "TEXT", "text/plain")
_NOT_CONTENT = ("TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY")
_INBOX = "LIGUI_SELECTION"
_PIECE = 200_000
_LARGEST = 256 * 2**20
_PATIENCE = 3.0
_SELECTION_NOTIFY = 31


class Form(NamedTuple):
    kind: int
    bits: int
    data: bytes


Content = dict[int, Form]
"""By the atom under which a program asks for it."""


class Clipboard:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._selection = server.atom("CLIPBOARD")
        self._window = server.new_window(Box(0, 0, 1, 1), xproto.EventMask.PropertyChange)
        self._content: Content = {}
        self._transfers: dict[tuple[int, int], Form] = {}
        self._turn = asyncio.Lock()
        server.listen(xproto.SelectionRequestEvent, self._serve)
        server.listen(xproto.PropertyNotifyEvent, self._send_next_piece)

    async def text(self) -> str:
        for name, encoding in (("UTF8_STRING", "utf-8"), ("STRING", "latin-1")):
            if form := await self._fetch(self._server.atom(name)):
                return form.data.decode(encoding, "replace")
        return ""

    def set_text(self, text: str) -> None:
        self.own(self._as_content(text))

    async def saved(self) -> Content | None:
        """All that it holds, in every form. None if that cannot be had whole."""
        with suppress(ToolError):
            return await self._everything()
        return None

    @contextmanager
    def lent(self, text: str, saved: Content) -> Iterator[None]:
        """Holds `text` meanwhile, and then `saved`, unless something else was copied."""
        lent = self._as_content(text)
        # Clipboard managers keep nothing that is marked like this.
        lent[self._server.atom("x-kde-passwordManagerHint")] = Form(xproto.Atom.STRING, 8, b"secret")
        self.own(lent)
        try:
            yield
        finally:
            if self.is_ours() and self._content is lent:
                self.own(saved)

    def own(self, content: Content) -> None:
        self._content = content
        self._server.core.SetSelectionOwner(self._window if content else 0, self._selection, xproto.Time.CurrentTime)
        self._server.sync()

    def is_ours(self) -> bool:
        return self._owner() == self._window

    async def hand_over(self, environment: Mapping[str, str]) -> None:
        """What we hold would vanish with us, so a small process keeps it until something else is copied."""
        if self.is_ours():
            heir = companion.start("clipboard", environment)
            assert heir.stdin and heir.stdout
            with heir.stdin, heir.stdout, suppress(BrokenPipeError):
                pickle.dump({target: tuple(form) for target, form in self._content.items()}, heir.stdin)
            await until(lambda: not self.is_ours() or heir.poll() is not None, 5 * _PATIENCE)

    def _owner(self) -> int:
        return int(self._server.core.GetSelectionOwner(self._selection).reply().owner)

    def _as_content(self, text: str) -> Content:
        atom = self._server.atom
        content = {atom(name): Form(atom("UTF8_STRING"), 8, text.encode()) for name in _TEXT_FORMS}
        with suppress(UnicodeEncodeError):
            content[xproto.Atom.STRING] = Form(xproto.Atom.STRING, 8, text.encode("latin-1"))
        return content

    async def _everything(self) -> Content:
        if self.is_ours():
            return self._content
        offered = await self._fetch(self._server.atom("TARGETS"))
        targets = memoryview(offered.data).cast("I").tolist() if offered else [self._server.atom("UTF8_STRING")]
        skipped = {0, *map(self._server.atom, _NOT_CONTENT)}
        return {target: form for target in targets if target not in skipped and (form := await self._fetch(target))}

    async def _fetch(self, target: int) -> Form | None:
        server = self._server
        async with self._turn:
            with server.events(xproto.SelectionNotifyEvent) as answers:
                server.core.ConvertSelection(self._window, self._selection, target, server.atom(_INBOX), 0)
                while (answer := await _next(answers)).target != target:
                    pass
            if not answer.property:
                return None
            with server.events(xproto.PropertyNotifyEvent) as changes:
                form = Form(*server.property(self._window, _INBOX, delete=True))
                return await self._fetch_pieces(changes) if form.kind == server.atom("INCR") else form

    async def _fetch_pieces(self, changes: "asyncio.Queue[Any]") -> Form:
        data = bytearray()
        while len(data) <= _LARGEST:
            change = await _next(changes)
            if change.window == self._window and change.state == xproto.Property.NewValue:
                kind, bits, piece = self._server.property(self._window, _INBOX, delete=True)
                if kind and not piece:
                    return Form(kind, bits, bytes(data))
                data += piece
        raise ToolError(f"The clipboard holds more than {_LARGEST >> 20} MB, which is too much to read.")

    def _serve(self, request: Any) -> None:
        server, inbox = self._server, request.property or request.target
        form = self._content.get(request.target)
        if request.target == server.atom("TARGETS"):
            targets = [request.target, *self._content]
            form = Form(xproto.Atom.ATOM, 32, struct.pack(f"={len(targets)}I", *targets))
        if form and len(form.data) > _PIECE:
            self._transfers[request.requestor, inbox] = form
            server.core.ChangeWindowAttributes(
                request.requestor, xproto.CW.EventMask, [xproto.EventMask.PropertyChange]
            )
            form = Form(server.atom("INCR"), 32, struct.pack("=I", len(form.data)))
        if form:
            server.set_property(request.requestor, inbox, *form)
        fields = (request.time, request.requestor, request.selection, request.target, inbox if form else 0)
        server.core.SendEvent(False, request.requestor, 0, struct.pack("=B3x5I8x", _SELECTION_NOTIFY, *fields))

    def _send_next_piece(self, change: Any) -> None:
        receiver = (change.window, change.atom)
        if change.state == xproto.Property.Delete and (rest := self._transfers.pop(receiver, None)):
            self._server.set_property(*receiver, rest.kind, rest.bits, rest.data[:_PIECE])
            if rest.data:
                self._transfers[receiver] = rest._replace(data=rest.data[_PIECE:])


async def _next(events: "asyncio.Queue[Any]") -> Any:
    try:
        return await asyncio.wait_for(events.get(), _PATIENCE)
    except TimeoutError:
        raise ToolError("The program that holds the clipboard does not answer.") from None


async def _inherit() -> None:
    server = Server(os.environ)
    clipboard = Clipboard(server)
    clipboard.own({target: Form(*form) for target, form in pickle.load(sys.stdin.buffer).items()})
    with suppress(ToolError):
        while clipboard.is_ours():  # noqa: ASYNC110
            await asyncio.sleep(1)


if __name__ == "__main__":
    asyncio.run(_inherit())
