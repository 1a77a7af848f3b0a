"""What we have changed on the keyboard and mouse, and a process that puts it back if we die."""

import io
import json
import struct
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import xcffib
from xcffib import xkb, xtest

from ligui.tools.desktop.x11 import companion

KEY_DOWN, KEY_UP, BUTTON_DOWN, BUTTON_UP, MOTION = 2, 3, 4, 5, 6
SPARE_KEYS = range(191, 203)
"""F13 to F24, lent to characters that the layout lacks. One block, as each change of the keymap stalls programs."""


@dataclass
class Changes:
    keys: list[int] = field(default_factory=list)
    buttons: list[int] = field(default_factory=list)
    keymap: list[int] | None = None
    """The spare keys' own symbols, while they have others."""
    locks: tuple[int, int] | None = None
    """The locked modifiers and the layout group, while they are cleared."""

    def undo(self, connection: Any) -> None:
        for release, codes in ((KEY_UP, self.keys), (BUTTON_UP, self.buttons)):
            while codes:
                connection(xtest.key).FakeInput(release, codes.pop(), 0, 0, 0, 0, 0)
        self.restore_keymap(connection)
        self.restore_locks(connection)
        connection.core.GetInputFocus().reply()

    def restore_keymap(self, connection: Any) -> None:
        if self.keymap:
            bind_spare_keys(connection, self.keymap)
        self.keymap = None

    def restore_locks(self, connection: Any) -> None:
        if self.locks:
            set_locks(connection, *self.locks)
        self.locks = None


def bind_spare_keys(connection: Any, keysyms: list[int]) -> None:
    connection.core.ChangeKeyboardMapping(len(SPARE_KEYS), SPARE_KEYS[0], len(keysyms) // len(SPARE_KEYS), keysyms)


def set_locks(connection: Any, modifiers: int, group: int) -> None:
    # LatchLockState, packed here because xcffib's own is a byte short.
    request = struct.pack("=4xHBB?B6x", xkb.ID.UseCoreKbd, 0xFF, modifiers, True, group)
    connection(xkb.key).send_request(5, io.BytesIO(request))


class Watchdog:
    """With no environment there is no process: a virtual desktop ends with us anyway."""

    def __init__(self, environment: Mapping[str, str] | None) -> None:
        self.changes = Changes()
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def note(self) -> None:
        """Call it before making a change, and after undoing one."""
        if self._environment is None:
            return
        if self._process is None or self._process.poll() is not None:
            self._process = companion.start("watchdog", self._environment)
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(asdict(self.changes)).encode() + b"\n")

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._process = self._environment = None


def main() -> None:
    connection = xcffib.connect()  # type: ignore[no-untyped-call]
    connection(xkb.key).UseExtension(1, 0).reply()
    latest, unfinished = b"{}", b""
    for data in companion.messages_until_owner_ends():
        *_, latest, unfinished = [latest, *(unfinished + data).split(b"\n")]
    Changes(**json.loads(latest)).undo(connection)


if __name__ == "__main__":
    with suppress(xcffib.ConnectionException):
        main()
