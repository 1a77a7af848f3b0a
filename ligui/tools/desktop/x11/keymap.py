"""Which key gives which symbol on the layout that is loaded now."""

import struct
from typing import NamedTuple

from ligui.tools.desktop.keys import NAMED
from ligui.tools.desktop.x11.server import Server
from ligui.tools.desktop.x11.watchdog import KEY_UP, SPARE_KEYS

_UNICODE = 0x01000000
_CONTROLS = {"\n": NAMED["enter"].keysym, "\t": NAMED["tab"].keysym}
_LEVEL_THREE_SHIFT = 0xFE03


class Stroke(NamedTuple):
    code: int
    shifted: bool = False


def keysym_of(key: str) -> int:
    """Of a key's name or of a character."""
    if key in NAMED:
        return NAMED[key].keysym
    return _CONTROLS.get(key) or (ord(key) if ord(key) < 0x100 else _UNICODE + ord(key))


class Keymap:
    """The plain and Shift levels of the first layout group. Dead keys and AltGr are never needed."""

    def __init__(self, server: Server) -> None:
        # The core keyboard has the layout of the device that was used last, so make that ours.
        server.xtest.FakeInput(KEY_UP, server.setup.min_keycode, 0, 0, 0, 0, 0)
        first, count = server.setup.min_keycode, server.setup.max_keycode - server.setup.min_keycode + 1
        raw = server.raw_reply(server.core.GetKeyboardMapping(first, count))
        width = raw[1]
        keysyms = struct.unpack_from(f"={count * width}I", raw, 32)
        self.spare_symbols = list(keysyms[(SPARE_KEYS.start - first) * width : (SPARE_KEYS.stop - first) * width])
        self._strokes: dict[int, Stroke] = {}
        for level in (0, 1):
            for code, keysym in enumerate(keysyms[level::width], first):
                # The keypad's second level follows Num Lock, not Shift.
                if (
                    code not in SPARE_KEYS
                    and keysym not in self._strokes
                    and not (level and 0xFF00 <= keysym <= 0xFFFF)
                ):
                    self._strokes[keysym] = Stroke(code, bool(level))
        if _LEVEL_THREE_SHIFT in self._strokes:
            self._strokes.setdefault(NAMED["ralt"].keysym, self._strokes[_LEVEL_THREE_SHIFT])
        self.shift = self._strokes[NAMED["shift"].keysym].code

    def stroke(self, key: str) -> Stroke | None:
        return self._strokes.get(keysym_of(key))
