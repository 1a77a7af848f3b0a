"""Plain Win32 controls, read by window messages and MSAA, for windows that offer no UI Automation tree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ligui.core.elements import Element
from ligui.core.geometry import Box
from ligui.tools.desktop.windows import com, windows
from ligui.tools.desktop.windows.clipboard import with_windows_newlines
from ligui.tools.desktop.windows.com import Com, ComError
from ligui.tools.desktop.windows.native import ffi, handle, number_of, system, text_of, user32
from ligui.tools.desktop.windows.roles import MSAA_ROLES

_GET_TEXT, _TEXT_LENGTH, _COMMAND = 0x0D, 0x0E, 0x111
_SELECT_TEXT, _REPLACE_SELECTION, _GET_CHECK, _CLICK = 0xB1, 0xC2, 0xF0, 0xF5
_LIST_IS_SELECTED, _LIST_TEXT, _LIST_TEXT_LENGTH = 0x187, 0x189, 0x18A
_LIST_COUNT, _LIST_SCROLL_TO, _LIST_BOX = 0x18B, 0x197, 0x198
_COMBO_SELECT, _COMBO_FIND, _COMBO_CHANGED = 0x14E, 0x158, 1
_MULTILINE, _PASSWORD, _READ_ONLY = 0x4, 0x20, 0x800
_OWNER_DRAWN, _HAS_STRINGS = 0x30, 0x40
_ABORT_IF_HUNG, _ANSWER_MS = 2, 2000
_MOST_ITEMS = 2000

_ACCESSIBLE, _CLIENT_AREA = "618736e0-3c3d-11cf-810c-00aa00389b71", -4
_ACCESSIBLE_NAME, _ACCESSIBLE_ROLE = 10, 13

_CLASS_ROLES = {
    "edit": "textbox",
    "button": "button",
    "static": "text",
    "combobox": "combobox",
    "listbox": "list",
    "combolbox": "list",
    "msctls_statusbar32": "status",
    "msctls_progress32": "progressbar",
    "msctls_trackbar32": "slider",
    "systabcontrol32": "tablist",
    "toolbarwindow32": "toolbar",
}
_BUTTON_ROLES = {2: "checkbox", 3: "checkbox", 5: "checkbox", 6: "checkbox", 4: "radio", 9: "radio", 7: "group"}
_KEY = re.compile(r"42\.(\d+)(?:#(\d+))?")
"""UI Automation's own id for a window, so both readers give a control the same key. A list's item follows #."""


class NoAnswer(Exception):
    pass


def descendants(parent: Any, focus: Any) -> Iterator[Element]:
    """In reading order, without depths. The parent may be a drop-down list."""
    if _class_role(parent) == "list":
        yield from _items(parent)
    for hwnd in windows.children(parent):
        if user32().IsWindowVisible(hwnd):
            yield describe(hwnd, focus)
            yield from descendants(hwnd, focus)


def describe(hwnd: Any, focus: Any) -> Element:
    style, (label, given_role) = user32().GetWindowLongW(hwnd, windows.STYLE), _ask_msaa(hwnd)
    role = _class_role(hwnd) or given_role or "generic"
    is_text = _class_role(hwnd) == "textbox"
    is_password = is_text and style & _PASSWORD
    has_value = (is_text or role == "combobox") and not is_password
    check = _send(hwnd, _GET_CHECK) if role in ("checkbox", "radio") else 0
    states = {
        "focused": hwnd == focus,
        "disabled": not user32().IsWindowEnabled(hwnd),
        "checked": check == 1,
        "mixed": check == 2,
        "readonly": is_text and style & _READ_ONLY,
        "multiline": is_text and style & _MULTILINE,
        "password": is_password,
    }
    value = _text(hwnd).replace("\r\n", "\n") if has_value else None
    if not label and role not in ("textbox", "combobox", "generic"):
        label = re.sub("&(.)", r"\1", _text(hwnd))
    states_held = tuple(state for state, holds in states.items() if holds)
    return Element(role, label, value, windows.rectangle_of(hwnd), states_held, key=f"42.{number_of(hwnd)}")


def is_text_field(hwnd: Any) -> bool:
    return _class_role(hwnd) == "textbox"


def set_value(element: Element, value: str) -> bool:
    hwnd, role = _control(element)
    if role == "textbox":
        # Unlike WM_SETTEXT, this tells the app of the change, and can be undone.
        _send(hwnd, _SELECT_TEXT, 0, -1)
        return insert(element, value)
    if role == "combobox":
        if (index := _send(hwnd, _COMBO_FIND, -1, ffi.new("wchar_t[]", value))) < 0:
            return False
        _send(hwnd, _COMBO_SELECT, index)
        notice = _COMBO_CHANGED << 16 | user32().GetDlgCtrlID(hwnd) & 0xFFFF
        return bool(user32().PostMessageW(user32().GetParent(hwnd), _COMMAND, notice, number_of(hwnd)))
    return False


def insert(element: Element, text: str) -> bool:
    hwnd, role = _control(element)
    if role == "textbox":
        _send(hwnd, _REPLACE_SELECTION, True, ffi.new("wchar_t[]", with_windows_newlines(text)))
    return role == "textbox"


def invoke(element: Element, verb: str | None) -> bool:
    """Posted, not sent: a button that opens a dialog would not answer until the dialog closes."""
    hwnd, role = _control(element)
    can = role in ("button", "checkbox", "radio") and verb in (None, "click", "press", "invoke", "toggle", "select")
    return can and bool(user32().PostMessageW(hwnd, _CLICK, 0, 0))


def reveal(element: Element) -> bool:
    if (found := _KEY.fullmatch(element.key)) and found[2]:
        _send(handle(found[1]), _LIST_SCROLL_TO, int(found[2]))
        return True
    return False


def _control(element: Element) -> tuple[Any, str | None]:
    found = _KEY.fullmatch(element.key)
    hwnd = handle(found[1] if found and not found[2] else 0)
    return hwnd, _class_role(hwnd)


def _class_role(hwnd: Any) -> str | None:
    # Windows Forms names its own "WindowsForms10.EDIT.app.0.2bf8098".
    name = re.sub(r"^windowsforms10\.(\w+)\..*", r"\1", windows.class_of(hwnd).lower())
    role = _CLASS_ROLES.get(name)
    return _BUTTON_ROLES.get(user32().GetWindowLongW(hwnd, windows.STYLE) & 0xF, role) if role == "button" else role


def _items(hwnd: Any) -> Iterator[Element]:
    style, frame, corner = user32().GetWindowLongW(hwnd, windows.STYLE), windows.rectangle_of(hwnd), ffi.new("POINT *")
    if style & _OWNER_DRAWN and not style & _HAS_STRINGS:
        return
    user32().ClientToScreen(hwnd, corner)
    for index in range(min(_send(hwnd, _LIST_COUNT), _MOST_ITEMS)):
        # Twice the room, because the message takes no size and the item may change meanwhile.
        text, rect = ffi.new("wchar_t[]", 2 * _send(hwnd, _LIST_TEXT_LENGTH, index) + 1024), ffi.new("ligui_box *")
        _send(hwnd, _LIST_TEXT, index, text)
        _send(hwnd, _LIST_BOX, index, rect)
        box = Box.of_size(corner.x + rect.left, corner.y + rect.top, rect.right - rect.left, rect.bottom - rect.top)
        states = ("selected",) if _send(hwnd, _LIST_IS_SELECTED, index) > 0 else ()
        key = f"42.{number_of(hwnd)}#{index}"
        yield Element("listitem", text_of(text), None, box, states, visible=frame.holds(box.center), key=key)


def _ask_msaa(hwnd: Any) -> tuple[str, str | None]:
    """The name, which for a field is its label, and the role of a control whose class means nothing to us."""
    found, name = ffi.new("void **"), ""
    if system("oleacc").AccessibleObjectFromWindow(hwnd, _CLIENT_AREA, com.guid(_ACCESSIBLE), found) >= 0 and found[0]:
        accessible = Com(found[0])
        with suppress(ComError):
            name = accessible.text(_ACCESSIBLE_NAME, com.variant(0))
            return name, MSAA_ROLES.get(accessible.value(_ACCESSIBLE_ROLE, com.variant(0)))
    return name, None


def _text(hwnd: Any) -> str:
    units = ffi.new("wchar_t[]", _send(hwnd, _TEXT_LENGTH) + 1)
    _send(hwnd, _GET_TEXT, len(units), units)
    return text_of(units)


def _send(hwnd: Any, message: int, first: int = 0, second: Any = 0) -> int:
    answer, words = ffi.new("intptr_t *"), (ffi.cast("uintptr_t", first), ffi.cast("intptr_t", second))
    answered = user32().SendMessageTimeoutW(hwnd, message, *words, _ABORT_IF_HUNG, _ANSWER_MS, answer)
    if not answered and user32().IsWindow(hwnd):
        raise NoAnswer
    return int(answer[0])
