"""Windows capture and typing beside pyautogui, in one Windows CPython process. On Linux that process runs under
Wine, whose system calls cost far more than Windows' own, so only the ratios mean anything. A picture is timed until
it is a 1280-pixel JPEG, and typing until Notepad holds the text; pyautogui's built-in pause is turned off.
"""

import ctypes
import io
import sys
import time

from benchmarks.measure import Figure, faster, report, side_by_side

TEXT = "The quick brown fox jumps over the lazy dog. " * 4 + "Twenty more letters."
OTHER_SCRIPTS = "厉鬼 Éü 😀 Привет"
_GET_TEXT, _SET_TEXT = 0x0D, 0x0C


def _run_under_wine() -> None:
    from tests.support.wine_session import wine_session

    with wine_session("1920x1080") as wine:
        done = wine.python("-X", "utf8", "-m", "benchmarks.windows")
    print(done.stdout.replace("\r\n", "\n"), end="")
    sys.exit(done.returncode)


class Notepad:
    """Read by window messages, which neither contender has a hand in."""

    def __init__(self, window_id: int) -> None:
        self._send = ctypes.windll.user32.SendMessageW
        self._field = ctypes.windll.user32.FindWindowExW(window_id, None, "Edit", None)

    def text(self) -> str:
        buffer = ctypes.create_unicode_buffer(4096)
        self._send(self._field, _GET_TEXT, len(buffer), buffer)
        return buffer.value

    def receive(self, write, text: str, patience: float = 20) -> str:
        self._send(self._field, _SET_TEXT, 0, "")
        write(text)
        deadline = time.monotonic() + patience
        while self.text() != text and time.monotonic() < deadline:
            time.sleep(0.001)
        return self.text()

    def exactly(self, write) -> None:
        assert self.receive(write, TEXT) == TEXT


def _measure() -> None:
    import psutil
    import pyautogui
    from PIL import Image

    import ligui

    def peer_picture() -> None:
        picture = pyautogui.screenshot()
        picture.thumbnail((1280, 1280), Image.Resampling.LANCZOS)
        picture.save(io.BytesIO(), "JPEG", quality=80)

    pyautogui.PAUSE, pyautogui.FAILSAFE = 0, False
    where = "Wine" if hasattr(ctypes.windll.ntdll, "wine_get_version") else "Windows"
    with ligui.Desktop() as desktop:
        window = desktop.launch("notepad")
        try:
            notepad = Notepad(window.id)
            ours, theirs = side_by_side(desktop.screenshot, peer_picture, rounds=9)
            report(faster(f"{where}: screenshot", ours, "pyautogui", theirs, None))
            writers = (desktop.type, pyautogui.write)
            ours, theirs = side_by_side(*(lambda write=write: notepad.exactly(write) for write in writers), rounds=5)
            report(faster(f"{where}: type {len(TEXT)} ASCII characters", ours, "pyautogui", theirs, None))
            right = [len(notepad.receive(write, OTHER_SCRIPTS, patience=1)) for write in writers]
            arrived = f"{right[0]} of {len(OTHER_SCRIPTS)}; pyautogui {right[1]}"
            report(
                Figure(f"{where}: CJK, emoji and accents that arrive", arrived, "all", right[0] == len(OTHER_SCRIPTS))
            )
        finally:
            psutil.Process(window.pid).kill()


if __name__ == "__main__":
    _measure() if sys.platform == "win32" else _run_under_wine()
