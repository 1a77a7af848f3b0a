"""Keys and exact text through XTEST, whatever the layout and the locks."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from xcffib import xkb, xproto

from ligui.core.errors import Delivery, ToolError
from ligui.tools.desktop.keys import NAMED
from ligui.tools.desktop.x11.keymap import Keymap, Stroke, keysym_of
from ligui.tools.desktop.x11.server import Server
from ligui.tools.desktop.x11.waiting import GRACE, Pings, until
from ligui.tools.desktop.x11.watchdog import KEY_DOWN, KEY_UP, SPARE_KEYS, Watchdog, bind_spare_keys, set_locks
from ligui.tools.desktop.x11.windows import Windows

_BATCH = 100
_SPARE_STROKES = [Stroke(code, shifted) for shifted in (False, True) for code in SPARE_KEYS]
_NUM_LOCK = xproto.ModMask._2
_PATIENCE = 10.0
_LAST_WAIT = 2.0
_DIALOG_WAIT = 0.5
_NO_WINDOW_WAIT = 0.03
_MODIFIER_DOWN = "Ctrl, Alt, Shift or Super is down on the real keyboard; let go of it, or tap it if it is stuck"


class Keyboard:
    def __init__(self, server: Server, windows: Windows, pings: Pings, watchdog: Watchdog) -> None:
        self._server = server
        self._windows = windows
        self._pings = pings
        self._watchdog = watchdog
        self._changes = watchdog.changes
        self._held: dict[str, list[int]] = {}
        self._lent: dict[str, Stroke] = {}

    async def press(self, key: str) -> None:
        if key in self._held:
            return
        keymap = Keymap(self._server)
        stroke = keymap.stroke(key) or await self._lend_key(key, keymap)
        if key not in NAMED:
            self._clear_locks()
        self._held[key] = [keymap.shift, stroke.code] if stroke.shifted else [stroke.code]
        codes = [code for code in self._held[key] if code not in self._changes.keys]
        self._changes.keys += codes
        self._watchdog.note()
        self._send(KEY_DOWN, codes)
        self._server.sync()

    async def release(self, key: str) -> None:
        if key not in self._held:
            return
        codes = self._held.pop(key)[::-1]
        codes = [code for code in codes if not any(code in others for others in self._held.values())]
        self._send(KEY_UP, codes)
        self._server.sync()
        self._changes.keys[:] = [code for code in self._changes.keys if code not in codes]
        await self._restore(self._windows.focused() if self._lent else None)

    async def type(self, text: str, window: int | None) -> None:
        keymap, held = Keymap(self._server), list(self._changes.keys)
        self._send(KEY_UP, held)
        try:
            self._clear_locks()
            await self._type(text, window, keymap)
        finally:
            self._send(KEY_DOWN, held)
            await self._restore(window)

    async def outwait_stray_modifiers(self) -> None:
        if not await until(lambda: not self._stray_modifiers(), _LAST_WAIT):
            raise ToolError(f"Not sent: {_MODIFIER_DOWN}.")

    def release_strays(self) -> None:
        self._send(KEY_UP, self._stray_modifiers())
        self._server.sync()

    def _stray_modifiers(self) -> list[int]:
        if not self._state().baseMods:
            return []
        down = bytes(self._server.core.QueryKeymap().reply().keys)
        others = set(self._server.core.GetModifierMapping().reply().keycodes).difference(self._changes.keys)
        return [code for code in others if down[code // 8] >> code % 8 & 1]

    async def _type(self, text: str, window: int | None, keymap: Keymap) -> None:
        sent, earlier_ping = 0, None
        for batch in _batches(text, keymap):
            foreign = [character for character in dict.fromkeys(batch) if not keymap.stroke(character)]
            if not self._lent.keys() >= set(foreign):
                # A program looks a key up when it reads the event, so the map may change only while it has none.
                await self._wait_for(window, self._ping(window), text, sent)
                self._lend(dict(zip(foreign, _SPARE_STROKES, strict=False)), keymap)
                await self._wait_for(window, self._ping(window), text, sent)
            windows_before = self._windows.made
            strokes = [keymap.stroke(character) or self._lent[character] for character in batch]
            # On their way to a hotkey, a person's Ctrl would turn our letters into shortcuts.
            if not await until(partial(self._tap_if_unmodified, strokes, keymap, window, text, sent), _LAST_WAIT):
                raise _stopped(_MODIFIER_DOWN, text, sent)
            sent += len(batch)
            ping = self._ping(window)
            # One batch stays in flight, so that the program never waits for us and a stop still takes hold soon.
            if earlier_ping:
                await self._wait_for(window, earlier_ping, text, sent)
            earlier_ping = ping
            if ping is None or batch[-1] in "\n\t" or sent == len(text):
                await self._wait_for(window, ping, text, sent)
                earlier_ping = None
            if window and ping and batch in ("\t", "\n") and sent < len(text):
                await self._pings.rested(window)
            if self._windows.made != windows_before and sent < len(text):
                # A dialog that has just opened gets our keys some time before it gets the focus.
                await until(lambda: self._windows.focused() != window, _DIALOG_WAIT)

    def _tap_if_unmodified(
        self, strokes: Sequence[Stroke], keymap: Keymap, window: int | None, text: str, sent: int
    ) -> bool:
        with self._server.grabbed():
            if self._state().baseMods:
                return False
            if self._windows.focused() != window:
                raise _stopped("the focus left the window", text, sent)
            self._tap(strokes, keymap.shift)
        return True

    def _ping(self, window: int | None) -> int | None:
        return self._pings.send(window) if window else None

    async def _wait_for(self, window: int | None, ping: int | None, text: str, sent: int) -> None:
        if window is None:
            await asyncio.sleep(_NO_WINDOW_WAIT)
            return
        grace = _LAST_WAIT if self._lent else GRACE
        if not await self._pings.answer(window, ping, _PATIENCE, grace) and sent < len(text):
            raise _stopped("the program does not answer", text, sent)

    def _tap(self, strokes: Sequence[Stroke], shift: int) -> None:
        shifted = False
        for stroke in strokes:
            if stroke.shifted != shifted:
                shifted = stroke.shifted
                self._send(KEY_DOWN if shifted else KEY_UP, [shift])
            self._send(KEY_DOWN, [stroke.code])
            self._send(KEY_UP, [stroke.code])
        if shifted:
            self._send(KEY_UP, [shift])

    async def _lend_key(self, key: str, keymap: Keymap) -> Stroke:
        if key not in self._lent:
            taken = {stroke.code for stroke in self._lent.values()}
            free = [code for code in SPARE_KEYS if code not in taken]
            if not free:
                raise ToolError(f"{key!r} is not on this layout, and too many such keys are down. Release some.")
            self._lend(self._lent | {key: Stroke(free[0])}, keymap)
            if window := self._windows.focused():
                await self._pings.caught_up(window, _LAST_WAIT)
        return self._lent[key]

    def _lend(self, strokes: Mapping[str, Stroke], keymap: Keymap) -> None:
        self._changes.keymap = self._changes.keymap or keymap.spare_symbols
        self._watchdog.note()
        self._lent = dict(strokes)
        symbols = {stroke: keysym_of(key) for key, stroke in strokes.items()}
        keysyms = []
        for code in SPARE_KEYS:
            # Both levels are always given, or the server would make a lone capital into a lower-case letter.
            plain = symbols.get(Stroke(code), 0)
            keysyms += [plain, symbols.get(Stroke(code, shifted=True), plain)]
        bind_spare_keys(self._server, keysyms)

    def _clear_locks(self) -> None:
        state = self._state()
        if state.lockedMods & ~_NUM_LOCK or state.lockedGroup:
            self._changes.locks = self._changes.locks or (state.lockedMods, state.lockedGroup)
            self._watchdog.note()
            set_locks(self._server, state.lockedMods & _NUM_LOCK, 0)

    async def _restore(self, window: int | None) -> None:
        """Gives back the keymap and the locks, as far as no held key needs them."""
        give_back = self._lent and not self._lent.keys() & self._held.keys()
        try:
            if give_back and window:
                await self._pings.caught_up(window, _LAST_WAIT)
        finally:
            if give_back:
                self._lent = {}
                self._changes.restore_keymap(self._server)
            if self._held.keys() <= NAMED.keys():
                self._changes.restore_locks(self._server)
            self._server.sync()
            self._watchdog.note()

    def _state(self) -> Any:
        return self._server.xkb.GetState(xkb.ID.UseCoreKbd).reply()

    def _send(self, event: int, codes: Sequence[int]) -> None:
        for code in codes:
            self._server.xtest.FakeInput(event, code, 0, 0, 0, 0, 0)


def _batches(text: str, keymap: Keymap) -> Iterator[str]:
    """Each fits on the spare keys, and ends at any Enter or Tab, since those can move the focus."""
    start, foreign = 0, set[str]()
    for index, character in enumerate(text):
        lacking = set() if keymap.stroke(character) else {character}
        full = index - start == _BATCH or len(foreign | lacking) > len(_SPARE_STROKES)
        if full or (index and text[index - 1] in "\n\t"):
            yield text[start:index]
            start, foreign = index, set()
        foreign |= lacking
    if text:
        yield text[start:]


def _stopped(reason: str, text: str, sent: int) -> ToolError:
    return ToolError(
        f"Typing stopped after {sent} of {len(text)} characters, because {reason}.",
        delivery=Delivery.SENT if sent else Delivery.NOT_SENT,
    )
