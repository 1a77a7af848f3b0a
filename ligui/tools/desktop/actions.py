"""The computer tool's actions, and what a model is told of them."""

from functools import partial

from ligui.tools.desktop import keyboard, looking, pointer, windowing, writing
from ligui.tools.desktop.plan import Planner
from ligui.tools.desktop.sequence import plan_sequence

DESCRIPTION = """\
See and operate desktop apps. Each input returns the settled screen and what changed, so do not look again after it. \
Put steps that you can foresee into one reply.
A target is `ref` (best), or `role` and `name` (`near` tells twins apart), or `x` and `y` in the full screenshot. \
A window is `title`, `app` or `hwnd`; naming one in an input focuses it first.
Look: snapshot (elements with refs; window, start, boxes), screenshot (window, or region [left, top, right, bottom] \
to zoom), windows, active, apps, display, cursor, status, wait (duration), wait_for (role and name, text, or window; \
gone, timeout).
Apps: launch (target: a program, file or URL; args; waits for its window), focus (window), window (change; x, y, \
width, height).
Pointer: click (target, button, count, key to hold), scroll (direction, or amount in notches: positive is up; target), \
drag (target; to_ref or to_x, to_y), move (target), down, up (button).
Keys: type (text in any script; a target is clicked first; \\n presses Enter), key (key such as ctrl+s or enter; \
count), keydown, keyup, releaseall, clipboard (reads; with text, writes).
Elements: set_value (target, value: replaces the content, or true or false), invoke (target, verb).
Games and 3D: rawmove (dx, dy: relative, unscaled); `duration` in seconds holds a key or button or spreads a move; \
settle=false suits a screen that is never still: it returns at once and shows nothing; \
sequence (steps) sends timed inputs under one approval."""

PLANNERS: dict[str, Planner] = {
    "status": looking.status,
    "display": looking.display,
    "cursor": looking.cursor,
    "windows": looking.windows,
    "active": looking.active,
    "apps": looking.apps,
    "snapshot": looking.snapshot,
    "screenshot": looking.screenshot,
    "wait": looking.wait,
    "wait_for": looking.wait_for,
    "focus": windowing.focus,
    "launch": windowing.launch,
    "window": windowing.change_window,
    "click": pointer.click,
    "move": pointer.move,
    "rawmove": pointer.rawmove,
    "down": pointer.down,
    "up": pointer.up,
    "scroll": pointer.scroll,
    "drag": pointer.drag,
    "key": keyboard.key,
    "keydown": keyboard.keydown,
    "keyup": keyboard.keyup,
    "releaseall": keyboard.releaseall,
    "type": writing.type_text,
    "set_value": writing.set_value,
    "invoke": writing.invoke,
    "clipboard": writing.clipboard,
}
PLANNERS["sequence"] = partial(plan_sequence, PLANNERS)
