"""Key names as people and models write them, reduced to one name for each key."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ligui.core.errors import BadArguments, suggest


class Key(NamedTuple):
    keysym: int
    """X11's."""
    scan: int
    """Set 1, with 0xE000 added for an extended key."""
    virtual: int
    """Windows' virtual-key code."""


_FUNCTION_SCANS = (*range(0x3B, 0x45), 0x57, 0x58, *range(0x64, 0x6F), 0x76)
_NUMPAD_SCANS = (0x52, 0x4F, 0x50, 0x51, 0x4B, 0x4C, 0x4D, 0x47, 0x48, 0x49)

NAMED: dict[str, Key] = {
    "ctrl": Key(0xFFE3, 0x1D, 0xA2),
    "rctrl": Key(0xFFE4, 0xE01D, 0xA3),
    "shift": Key(0xFFE1, 0x2A, 0xA0),
    "rshift": Key(0xFFE2, 0x36, 0xA1),
    "alt": Key(0xFFE9, 0x38, 0xA4),
    "ralt": Key(0xFFEA, 0xE038, 0xA5),
    "super": Key(0xFFEB, 0xE05B, 0x5B),
    "rsuper": Key(0xFFEC, 0xE05C, 0x5C),
    "enter": Key(0xFF0D, 0x1C, 0x0D),
    "tab": Key(0xFF09, 0x0F, 0x09),
    "space": Key(0x20, 0x39, 0x20),
    "escape": Key(0xFF1B, 0x01, 0x1B),
    "backspace": Key(0xFF08, 0x0E, 0x08),
    "delete": Key(0xFFFF, 0xE053, 0x2E),
    "insert": Key(0xFF63, 0xE052, 0x2D),
    "home": Key(0xFF50, 0xE047, 0x24),
    "end": Key(0xFF57, 0xE04F, 0x23),
    "pageup": Key(0xFF55, 0xE049, 0x21),
    "pagedown": Key(0xFF56, 0xE051, 0x22),
    "left": Key(0xFF51, 0xE04B, 0x25),
    "up": Key(0xFF52, 0xE048, 0x26),
    "right": Key(0xFF53, 0xE04D, 0x27),
    "down": Key(0xFF54, 0xE050, 0x28),
    "capslock": Key(0xFFE5, 0x3A, 0x14),
    "numlock": Key(0xFF7F, 0x45, 0x90),
    "scrolllock": Key(0xFF14, 0x46, 0x91),
    "printscreen": Key(0xFF61, 0xE037, 0x2C),
    "pause": Key(0xFF13, 0, 0x13),
    "menu": Key(0xFF67, 0xE05D, 0x5D),
    "numenter": Key(0xFF8D, 0xE01C, 0x0D),
    "numadd": Key(0xFFAB, 0x4E, 0x6B),
    "numsubtract": Key(0xFFAD, 0x4A, 0x6D),
    "nummultiply": Key(0xFFAA, 0x37, 0x6A),
    "numdivide": Key(0xFFAF, 0xE035, 0x6F),
    "numdecimal": Key(0xFFAE, 0x53, 0x6E),
    "volumemute": Key(0x1008FF12, 0xE020, 0xAD),
    "volumedown": Key(0x1008FF11, 0xE02E, 0xAE),
    "volumeup": Key(0x1008FF13, 0xE030, 0xAF),
    **{f"f{n + 1}": Key(0xFFBE + n, scan, 0x70 + n) for n, scan in enumerate(_FUNCTION_SCANS)},
    **{f"num{n}": Key(0xFFB0 + n, scan, 0x60 + n) for n, scan in enumerate(_NUMPAD_SCANS)},
}

_OTHER_NAMES = {
    "ctrl": "control controll ctrll lctrl controlleft ctrlleft controlormeta",
    "rctrl": "controlr ctrlr controlright ctrlright",
    "shift": "shiftl lshift shiftleft",
    "rshift": "shiftr shiftright",
    "alt": "altl lalt altleft option",
    "ralt": "altr altright altgr altgraph",
    "super": "superl win lwin windows meta metal metaleft cmd command",
    "rsuper": "superr rwin metaright",
    "enter": "return",
    "escape": "esc",
    "space": "spacebar",
    "delete": "del",
    "insert": "ins",
    "pageup": "pgup prior",
    "pagedown": "pgdn pgdown next",
    "printscreen": "print prtsc",
    "menu": "apps contextmenu",
    **{side: f"arrow{side} {side}arrow" for side in ("left", "up", "right", "down")},
    **{name: f"kp{name[3:]} numpad{name[3:]}" for name in NAMED if name.startswith("num") and name != "numlock"},
    "+": "plus",
    "-": "minus",
    "=": "equal equals",
    ",": "comma",
    ".": "period dot",
    "/": "slash",
    "\\": "backslash",
    ";": "semicolon",
    "'": "apostrophe quote",
    "`": "grave backquote",
    "[": "bracketleft",
    "]": "bracketright",
}
CANONICAL = {name: name for name in NAMED} | {
    other: name for name, others in _OTHER_NAMES.items() for other in others.split()
}
_SYSTEM_CHORDS = ({"super"}, {"ctrl", "alt"}, {"ctrl", "escape"}, {"alt", "f1"}, {"alt", "f2"}, {"alt", "space"})


def parse_chord(chord: str) -> list[str]:
    """`Control_L+S` gives ["ctrl", "s"]: each is a name in `NAMED` or one character."""
    parts = [chord] if len(chord) == 1 else re.split(r"(?<=[^+])\+", chord.replace(" ", ""))
    keys = [_parse_key(part, chord) for part in parts]
    # People write Ctrl+S without meaning Shift. Only İ would become two characters.
    return [key if key == "İ" else key.lower() for key in keys] if len(keys) > 1 else keys


def is_for_the_system(keys: Iterable[str]) -> bool:
    """Whether the desktop itself would take these keys, as it does to open its launcher or a terminal."""
    sideless = {key[1:] if key in ("rctrl", "ralt", "rsuper") else key for key in keys}
    return any(sideless >= chord for chord in _SYSTEM_CHORDS)


def _parse_key(name: str, chord: str) -> str:
    if len(name) == 1:
        return {" ": "space", "\n": "enter", "\t": "tab"}.get(name, name)
    folded = re.sub("[_-]", "", name).lower()
    if folded not in CANONICAL:
        hint = suggest(folded, CANONICAL) or " Join keys with +, as in ctrl+s. For text, use type."
        raise BadArguments(f"No key is named {name!r} in {chord!r}, so nothing was pressed.{hint}")
    return CANONICAL[folded]
