"""UI Automation. A whole window comes in one request, with every property cached. These calls block."""

from contextlib import suppress
from enum import IntEnum
from functools import reduce
from typing import Any

from ligui.core.elements import Element
from ligui.core.geometry import Box
from ligui.tools.desktop.windows import com
from ligui.tools.desktop.windows.com import Com, ComError
from ligui.tools.desktop.windows.roles import CONTROL_TYPES, FIRST_CONTROL_TYPE


class _Property(IntEnum):
    RUNTIME_ID = 30000
    BOX = 30001
    CONTROL_TYPE = 30003
    NAME = 30005
    FOCUSED = 30008
    ENABLED = 30010
    PASSWORD = 30019
    OFFSCREEN = 30022
    VALUE = 30045
    READ_ONLY = 30046
    RANGE_VALUE = 30047
    EXPANSION = 30070
    SELECTED = 30079
    TOGGLE = 30086


_AUTOMATION = ("e22ad333-b25f-460c-83d0-0581107395c9", "30cbe57d-d9d0-452a-ab13-7ac5ac4825ee")
_IS_CONTROL = 30016
_DESCENDANTS = 4
_ROLES = dict(enumerate(CONTROL_TYPES.values(), FIRST_CONTROL_TYPE))

# Slots of IUIAutomation, IUIAutomationCacheRequest, IUIAutomationElement and IUIAutomationElementArray.
_FROM_HANDLE, _FOCUSED, _NEW_REQUEST, _EQUALS, _OR, _NOT = 6, 8, 20, 23, 28, 31
_ADD_PROPERTY = 3
_FIND_ALL, _UPDATED, _CACHED, _PATTERN = 8, 9, 13, 14
_LENGTH, _ITEM = 3, 4

_Pattern = tuple[int, str]
_VALUE = (10002, "a94cd8b1-0844-4cd6-9d2d-640537ab39e9")
_RANGE = (10003, "59213f4f-7346-49e5-b120-80555987a148")
_SCROLL_ITEM = (10017, "b488300f-d015-4f19-9c29-bb595e3645ef")
_EXPANSION = (10005, "619be086-1f4e-4ee4-bafa-210128738730")
_FIRST_METHOD = 3
_VERBS: dict[str, tuple[_Pattern, int]] = {
    "invoke": ((10000, "fb377fbe-8ea6-46d5-9c73-6499642d3059"), _FIRST_METHOD),
    "toggle": ((10015, "94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70"), _FIRST_METHOD),
    "select": ((10010, "a8efa66a-0fda-421a-9194-38021f3578ea"), _FIRST_METHOD),
    "expand": (_EXPANSION, _FIRST_METHOD),
    "collapse": (_EXPANSION, _FIRST_METHOD + 1),
}
"""The default action is the first that an element offers."""

Node = tuple[Element, Com]


class Automation:
    def __init__(self) -> None:
        self._client = client = com.create(*_AUTOMATION)
        self._request = client.get(_NEW_REQUEST)
        for wanted in _Property:
            self._request.call(_ADD_PROPERTY, wanted.value)
        self._controls = self._none_of((_IS_CONTROL, False))
        self._showing = self._none_of((_IS_CONTROL, False), (_Property.OFFSCREEN.value, True))

    def descendants(self, hwnd: Any, *, everything: bool, limit: int) -> list[Node]:
        """In reading order, without depths."""
        condition = self._controls if everything else self._showing
        found = self._client.get(_FROM_HANDLE, hwnd).find(_FIND_ALL, _DESCENDANTS, condition, self._request)
        nodes = [found.get(_ITEM, index) for index in range(min(found.number(_LENGTH), limit))] if found else []
        return [(_element(node), node) for node in nodes]

    def focused(self) -> Node:
        node = self._client.get(_FOCUSED).get(_UPDATED, self._request)
        return _element(node), node

    def _none_of(self, *unwanted: tuple[int, bool]) -> Com:
        tests = [self._client.get(_EQUALS, wanted, com.variant(value)) for wanted, value in unwanted]
        return self._client.get(_NOT, reduce(lambda first, second: self._client.get(_OR, first, second), tests))


def set_value(node: Com, value: str) -> bool:
    if pattern := _pattern(node, _RANGE):
        try:
            number = float(value)
        except ValueError:
            return False
        pattern.call(_FIRST_METHOD, number)
    elif pattern := _pattern(node, _VALUE):
        pattern.call(_FIRST_METHOD, com.bstr(value))
    return pattern is not None


def invoke(node: Com, verb: str | None) -> bool:
    for name, (wanted, slot) in _VERBS.items():
        if verb in (None, "click", "press", name) and (pattern := _pattern(node, wanted)):
            pattern.call(slot)
            return True
    return False


def reveal(node: Com) -> None:
    if pattern := _pattern(node, _SCROLL_ITEM):
        pattern.call(_FIRST_METHOD)


def _pattern(node: Com, pattern: _Pattern) -> Com | None:
    with suppress(ComError):
        return node.find(_PATTERN, pattern[0], com.guid(pattern[1]))
    return None


def _element(node: Com) -> Element:
    # With the flag set, what an element lacks comes as a marker, not as a default that looks like a value.
    has = {wanted: node.value(_CACHED, wanted.value, 1) for wanted in _Property}
    role = _ROLES.get(has[_Property.CONTROL_TYPE], "generic")
    is_editor = role == "document" and has[_Property.READ_ONLY] is False
    role = "textbox" if is_editor else role
    states = {
        "focused": has[_Property.FOCUSED],
        "disabled": has[_Property.ENABLED] is False,
        "checked": has[_Property.TOGGLE] == 1 or (role == "radio" and has[_Property.SELECTED]),
        "mixed": has[_Property.TOGGLE] == 2,
        "selected": role != "radio" and has[_Property.SELECTED],
        "expanded": has[_Property.EXPANSION] in (1, 2),
        "readonly": role == "textbox" and has[_Property.READ_ONLY],
        "multiline": is_editor,
        "password": has[_Property.PASSWORD],
    }
    box = Box.of_size(*map(round, has[_Property.BOX] or (0, 0, 0, 0)))
    has_area = box.width > 0 and box.height > 0
    return Element(
        role,
        has[_Property.NAME] or "",
        _value(role, has),
        box if has_area else None,
        tuple(state for state, holds in states.items() if holds),
        visible=has_area and not has[_Property.OFFSCREEN],
        key=".".join(map(str, has[_Property.RUNTIME_ID] or ("at", *box))),
    )


def _value(role: str, has: dict[_Property, Any]) -> str | None:
    if has[_Property.PASSWORD]:
        return None
    if has[_Property.VALUE] is None:
        return None if has[_Property.RANGE_VALUE] is None else f"{has[_Property.RANGE_VALUE]:.15g}"
    value = str(has[_Property.VALUE]).replace("\r\n", "\n").replace("\r", "\n")
    # Cells and list items repeat their name as a value.
    return value if role in ("textbox", "combobox") or value not in ("", has[_Property.NAME]) else None
