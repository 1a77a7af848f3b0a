"""Each row goes through `ligui.Desktop` on a virtual X11 desktop, where GTK's animations are off, in turns with its
peer on the same desktop and app. Pictures are of a screen full of text; a frame is stale if it differs from the one
that the same click shows half a second later; typing is timed, after a rest of 1.5 s, until the app holds the exact
text. cua-driver 0.37 runs over stdio, with telemetry off. The two 1080p ratios and the ASCII one lie so near their
targets that a run can fall on either side.
"""

import io
import itertools
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from PIL import Image

import ligui
from benchmarks.cua_driver import cua_driver
from benchmarks.measure import Figure, faster, report, side_by_side
from ligui.core.caller import Caller
from ligui.core.runtime import block
from ligui.core.screenshot import Screenshot
from ligui.dispatch.dispatcher import Dispatcher
from ligui.tools.desktop import ocr
from tests.support.basics import wait_until
from tests.support.desktop import end_app, open_editor
from tests.support.x11 import chromium_arguments, launched, on_server, run_on, toolkit_app

FULL = "--full" in sys.argv
FEW = 7 if FULL else 3
PROSE = Path(__file__).parents[1] / "docs/architecture.md"
MIXED = "".join(f"{chr(0x4E00 + 13 * n)}{chr(0x6000 + 7 * n)}{chr(0x7000 + n)}{'é😀Üa'[n % 4]}" for n in range(50))
ASCII = ("The quick brown Fox, 12 <lazy> dogs & a (well-fed) cat! " * 20)[:1000]
PEER_PICTURE = "mss + Pillow Lanczos + JPEG"


def pictures(size, label, folder):
    import mss

    with ligui.Desktop.virtual(size) as desktop, patch.dict(os.environ, desktop.environment), mss.MSS() as grabber:
        fill_with_text(desktop, size, folder)
        shades = itertools.cycle(["#202020", "#303030"])

        def change():
            on_server(desktop.environment, lambda server: server.set_background(next(shades)))

        def ours():
            return desktop.screenshot(edge=1280).data

        def theirs():
            raw, encoded = grabber.grab(grabber.monitors[0]), io.BytesIO()
            image = Image.frombytes("RGB", raw.size, raw.raw, "raw", "BGRX")
            image.resize((1280, 720), Image.Resampling.LANCZOS).save(encoded, "JPEG", quality=80)
            return encoded.getvalue()

        _, changed, peer, unchanged = side_by_side(change, ours, theirs, ours)
        report(faster(f"Changed {label} screen to a 1280-wide JPEG", changed, PEER_PICTURE, peer, 4))
        report(faster(f"Unchanged {label} screen", unchanged, PEER_PICTURE, peer, 20))
        if label == "1080p" and ocr.installed():
            legibility(ours(), theirs())


def fill_with_text(desktop, size, folder):
    (folder / "prose.txt").write_text(prose() * 4, encoding="utf-8")
    for left in (0, size[0] // 2):
        arguments = ["-fa", "DejaVu Sans Mono", "-fs", "12", "-bg", "white", "-fg", "black", "-e", "sh", "-c"]
        window = desktop.launch("xterm", [*arguments, 'sleep 0.4; cat "$0"; sleep 600', folder / "prose.txt"])
        desktop.window("move", window, x=left, y=0, width=size[0] // 2 - 20, height=size[1] - 20)
    time.sleep(1)


def prose():
    return " ".join(word for word in PROSE.read_text(encoding="utf-8").split() if word.isalpha()) + " "


def legibility(*jpegs):
    """Words of the source text that OCR finds in the same part of each picture."""
    known, counts = set(prose().split()), []
    for jpeg in jpegs:
        part = io.BytesIO()
        Image.open(io.BytesIO(jpeg)).crop((0, 20, 1280 if FULL else 640, 700 if FULL else 200)).save(part, "PNG")
        lines = block(ocr.Reader().read(Screenshot(part.getvalue(), (0, 0))))
        counts.append(sum(word in known for line in lines for word in line.name.split()))
    measured = "{} words read by OCR; Lanczos {}".format(*counts)
    report(Figure("Legibility of 16 px text at 1280 wide", measured, "97% as many", counts[0] >= 0.97 * counts[1] > 0))


def snapshots(desktop, peer, folder):
    with toolkit_app(desktop, "gtk_form", folder, "1500") as app:
        snapshot_of(desktop, peer, app.window, "a 1,500-widget GTK window")
    row = "<p><a href=#>Link {0}</a> <button>Item {0}</button> <input aria-label='Field {0}'> row {0}"
    (folder / "page.html").write_text("<title>Page</title>" + "".join(map(row.format, range(300))), encoding="utf-8")
    with launched(desktop, "chromium", chromium_arguments(folder / "page.html", folder / "profile")) as app:
        snapshot_of(desktop, peer, app.window, "a 2,000-node Chromium page")


def snapshot_of(desktop, peer, window, label):
    desktop.wait_for(role="button", name="Item 0", timeout=90)
    desktop.window("maximize", window)
    time.sleep(1)
    theirs = {"pid": window.pid, "window_id": window.id, "include_screenshot": False}
    ours, peers = side_by_side(desktop.snapshot, lambda: peer("get_window_state", **theirs), rounds=FEW + 2)
    report(faster(f"Snapshot of {label}", ours, "cua-driver", peers, 3))
    # The slow way, which asks every element where it is, says which controls ought to be there.
    whole = block(block(desktop.toolset.desk()).backend.read(everything=True)).elements
    area, seen = desktop.active().box, {element.key for element in desktop.snapshot().elements}
    controls = [e for e in whole if e.role != "text" and e.name.startswith(("Item ", "Link ", "Field "))]
    wanted = [e.key for e in controls if e.box and area.overlap(e.box) == e.box]
    found = sum(key in seen for key in wanted)
    report(
        Figure(
            f"Visible controls in that snapshot of {label}",
            f"{found} of {len(wanted)}",
            "all",
            0 < found == len(wanted),
        )
    )


def clicks(desktop, peer, folder):
    editor = open_editor(desktop, folder / "clicked.txt")
    desktop.type("A first line of text\n" * 5)
    desktop.window("move", editor.window, x=20, y=20)
    area = next(element.box for element in desktop.snapshot().elements if element.role == "textbox")
    lines = [(area.left + 30, area.top + 8), (area.left + 100, area.top + 60)]
    with launched(desktop, "galculator", [], env={"XDG_CONFIG_HOME": str(folder)}) as app:
        keys = [desktop.wait_for(role="button", name=name).box.center for name in ("7", "AC")]
        cases = [("a calculator", app.window, keys, 2.5), ("an editor", editor.window, lines, 5)]
        # Before the peer's first click, whose drawn cursor fades away by itself.
        for label, _, points, _ in cases:
            stale_frames(desktop, label, points)
        for case in cases:
            click_times(desktop, peer, *case)
    end_app(desktop, editor.window)


def observed_click(desktop, point):
    """What a model gets back: the settled picture, with the tree's changes."""
    door = Dispatcher([desktop.toolset], Caller(observes=True))
    return block(door.call("computer", {"action": "click", "x": point[0], "y": point[1]})).picture


def stale_frames(desktop, label, points):
    final = {}
    for point in points * 2:
        observed_click(desktop, point)
        time.sleep(0.5)
        final[point] = desktop.screenshot(edge=1280).data
    assert len(set(final.values())) == len(points), "each click must leave a picture of its own"
    fresh = Counter(observed_click(desktop, point).data == final[point] for point in points * 50)
    report(
        Figure(f"Stale frames after a click in {label}", f"{fresh[False]} of {fresh.total()}", "none", not fresh[False])
    )


def click_times(desktop, peer, label, window, points, target):
    turns = itertools.cycle(points)

    def theirs(**how):
        x, y = next(turns)
        peer("click", x=x, y=y, **how)
        peer("get_desktop_state", max_image_dimension=1280)

    desktop.focus(window)
    # Its default, a click in the background, is refused for GTK windows here.
    in_window = {
        "pid": window.pid,
        "window_id": window.id,
        "coordinate_frame": "desktop",
        "delivery_mode": "foreground",
    }
    _, ours, by_window, by_screen = side_by_side(
        lambda: time.sleep(2),  # The peer's drawn cursor goes on moving, and we would wait for it.
        lambda: observed_click(desktop, next(turns)),
        lambda: theirs(**in_window),
        lambda: theirs(scope="desktop"),
        rounds=FEW,
    )
    report(faster(f"Click, settle and observe in {label}", ours, "cua-driver click + capture", by_window, target))
    report(faster(f"The same in {label}", ours, "its quicker desktop-scope click + capture", by_screen, None))


def typing(desktop, peer, folder):
    editor = open_editor(desktop, folder / "typed.txt")
    backend = block(desktop.toolset.desk()).backend

    def timed(text, send):
        desktop.set_value("", role="textbox")
        time.sleep(1.5)  # Without a rest, every other round of foreign text finds the app 250 ms slower to answer.
        mark, started = block(backend.checkpoint()), time.perf_counter()
        send(text)
        block(backend.settle(mark, painted=False))  # Asking for the text meanwhile would slow the app down.
        wait_until(lambda: len(editor.text()) >= len(text), timeout=90)
        elapsed = (time.perf_counter() - started) * 1000
        assert editor.text() == text
        return elapsed

    def ours(text):
        desktop.type(text, mode="keys")

    def xdotool(text):
        run_on(desktop.environment, "xdotool", "type", "--delay", "0", text)

    rounds = [(timed(ASCII, ours), timed(ASCII, xdotool)) for _ in range(FEW + 1)]
    mine, theirs = (sorted(times)[len(times) // 2] for times in zip(*rounds, strict=True))
    report(faster("1,000 ASCII characters by key events", mine, "xdotool --delay 0", theirs, 1))
    mine = sorted(timed(MIXED, ours) for _ in range(3))[1]
    # Last, and once: its changes of the keymap stall the window manager for many seconds.
    theirs = timed(MIXED, lambda text: peer("type_text", text=text, scope="desktop"))
    report(faster("200 mixed CJK characters by key events", mine, "cua-driver", theirs, 5))


def main():
    chosen = [name for name in sys.argv[1:] if not name.startswith("-")]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        if not chosen or "pictures" in chosen:
            pictures((1920, 1080), "1080p", folder)
            pictures((3840, 2160), "4K", folder)
        with ligui.Desktop.virtual((1920, 1080)) as desktop, cua_driver(desktop.environment) as peer:
            for part in (snapshots, clicks, typing):
                if not chosen or part.__name__ in chosen:
                    part(desktop, peer, folder)


if __name__ == "__main__" and sys.platform == "linux":
    main()
