"""The person at the real keyboard and mouse: their input, told from ours, and their hotkeys."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

from xcffib import xinput, xproto

from ligui.core.errors import SetupError
from ligui.tools.desktop.backend import HOTKEYS, PersonSignal
from ligui.tools.desktop.keys import parse_chord
from ligui.tools.desktop.x11.keymap import Keymap
from ligui.tools.desktop.x11.server import Server

_ON_A_US_KEYBOARD = {"y": 29, "n": 57}
_CHORD = (("ctrl", "rctrl"), ("alt", "ralt"), ("shift", "rshift"))
_CHORD_MASK = xproto.ModMask.Control | xproto.ModMask._1 | xproto.ModMask.Shift
_LOCKS = (0, xproto.ModMask.Lock, xproto.ModMask._2, xproto.ModMask.Lock | xproto.ModMask._2)
_RAW = xinput.XIEventMask
_RAW_INPUT = _RAW.RawKeyPress | _RAW.RawKeyRelease | _RAW.RawButtonPress | _RAW.RawMotion


class Person:
    """Raw events name the device that they came from, and arrive even while a menu has grabbed the keyboard."""

    def __init__(self, server: Server, environment: Mapping[str, str]) -> None:
        self._server = server
        self._environment = environment
        self._grabber: Server | None = None
        self._hear: Callable[[PersonSignal], None] | None = None
        self._is_real: dict[int, bool] = {}
        self._hotkeys: dict[int, PersonSignal] = {}
        self._chord: list[set[int]] = []
        self._down: set[int] = set()
        self._decision: PersonSignal | None = None
        server.listen(xinput.RawKeyPressEvent, self._from_person(self._key_down))
        server.listen(xinput.RawKeyReleaseEvent, self._from_person(self._key_up))
        for kind in (xinput.RawMotionEvent, xinput.RawButtonPressEvent):
            server.listen(kind, self._from_person(lambda _: "moved"))

    def watch(self, hear: Callable[[PersonSignal], None] | None) -> None:
        server = self._server
        if not server.has("XInputExtension"):
            raise SetupError(f"The X server {server.name} lacks XInput 2, so a person could not stop a run.")
        self._hear, self._decision, self._down, self._is_real = hear, None, set(), {}
        server.xinput.XIQueryVersion(2, 2).reply()
        mask = struct.pack("=HHI", xinput.Device.AllMaster, 1, _RAW_INPUT if hear else 0)
        server.xinput.XISelectEvents(server.root, 1, [mask])
        self.close()
        if hear:
            self._claim_hotkeys(Keymap(server))
        server.sync()

    def close(self) -> None:
        if self._grabber:
            self._grabber.close()
        self._grabber = None

    def _claim_hotkeys(self, keymap: Keymap) -> None:
        self._chord = [{stroke.code for stroke in map(keymap.stroke, either) if stroke} for either in _CHORD]
        self._hotkeys = {}
        for signal, chord in HOTKEYS.items():
            key = parse_chord(chord)[-1]
            stroke = keymap.stroke(key)
            self._hotkeys[stroke.code if stroke else _ON_A_US_KEYBOARD[key]] = signal
        # The grab only keeps the key from the focused program. If another client has it, we still hear it.
        # It needs a connection of its own, because the one that holds a grab gets no raw events.
        self._grabber = grabber = Server(self._environment)
        grabber.listen(xproto.KeyPressEvent, lambda _: self._free_keyboard())
        unfrozen = xproto.GrabMode.Async
        for code in self._hotkeys:
            for locks in _LOCKS:
                grabber.core.GrabKey(False, grabber.root, _CHORD_MASK | locks, code, unfrozen, unfrozen)
        grabber.sync()

    def _free_keyboard(self) -> None:
        """While a hotkey's grab lasts, the focused program would miss our release of the keys that we hold."""
        if self._grabber:
            self._grabber.core.UngrabKeyboard(xproto.Time.CurrentTime)
            self._grabber.sync()

    def _from_person(self, interpret: Callable[[int], PersonSignal | None]) -> Callable[[Any], None]:
        def listener(event: Any) -> None:
            if self._hear and self._is_real_device(event.sourceid) and (signal := interpret(event.detail)):
                self._hear(signal)

        return listener

    def _key_down(self, code: int) -> PersonSignal | None:
        self._down.add(code)
        if code in self._hotkeys and all(either & self._down for either in self._chord):
            if self._hotkeys[code] == "stop":
                self._decision = None
                self._free_keyboard()
                return "stop"
            self._decision = self._hotkeys[code]
            return None
        return None if any(code in either for either in self._chord) else "typed"

    def _key_up(self, code: int) -> PersonSignal | None:
        """A decision counts once the chord is let go, or the approved input would go out with Ctrl and Alt down."""
        self._down.discard(code)
        if self._down & set(self._hotkeys).union(*self._chord):
            return None
        decision, self._decision = self._decision, None
        return decision

    def _is_real_device(self, device: int) -> bool:
        if device not in self._is_real:
            raw = bytes(self._server.raw_reply(self._server.xinput.XIQueryDevice(device)))
            use, name_length = struct.unpack_from("=34xH4xH", raw)
            # A master device is the source only where a program has warped the pointer.
            is_master = use in (xinput.DeviceType.MasterPointer, xinput.DeviceType.MasterKeyboard)
            self._is_real[device] = not is_master and b"XTEST" not in raw[44 : 44 + name_length]
        return self._is_real[device]
