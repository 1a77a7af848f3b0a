"""AT-SPI's numbers for roles and states, and their ARIA names."""

from enum import IntEnum


class State(IntEnum):
    """Each is the number of a bit."""

    ACTIVE = 1
    CHECKED = 4
    EDITABLE = 7
    ENABLED = 8
    EXPANDED = 10
    FOCUSABLE = 11
    FOCUSED = 12
    MULTILINE = 17
    PRESSED = 20
    SELECTED = 23
    SENSITIVE = 24
    SHOWING = 25
    VISIBLE = 30
    MANAGES_DESCENDANTS = 31
    INDETERMINATE = 32
    REQUIRED = 33
    INVALID = 36
    READ_ONLY = 43


COMBO_BOX, MENU, PASSWORD_TEXT, TEXT, DOCUMENT_WEB = 11, 33, 40, 61, 95
CHECK_BOX, ROOT_PANE = 7, 46
LABELLED_BY = 2

_NUMBERS = {
    "alert": (2, 101, 102),
    "button": (43, 62, 129),
    "cell": (56,),
    "checkbox": (CHECK_BOX,),
    "columnheader": (10, 57),
    "combobox": (COMBO_BOX,),
    "dialog": (9, 16, 19, 22),
    "document": (82, 92, 93, 94, DOCUMENT_WEB, 96),
    "form": (87,),
    "heading": (83,),
    "img": (3, 6, 13, 18, 26, 27, 80, 100),
    "link": (88,),
    "list": (31,),
    "listbox": (98,),
    "listitem": (32,),
    "menu": (MENU, 41),
    "menubar": (34,),
    "menuitem": (35,),
    "menuitemcheckbox": (8,),
    "menuitemradio": (45,),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "rowheader": (47, 58),
    "slider": (15, 51),
    "spinbutton": (52,),
    "status": (54,),
    "switch": (130,),
    "tab": (37,),
    "table": (55,),
    "tablist": (38,),
    "terminal": (60,),
    "text": (1, 29, 81, 116),
    "textbox": (12, PASSWORD_TEXT, TEXT, 76, 77, 79),
    "toolbar": (63,),
    "tooltip": (64,),
    "tree": (65,),
    "treegrid": (66,),
    "treeitem": (91,),
    "": (48, 50, 86),  # Scroll bars, separators and duplicates tell a reader nothing.
}
ROLES = {number: role for role, numbers in _NUMBERS.items() for number in numbers}
"""Any other number is a "group", which counts only if it has a name."""

SHOWN_STATES = {
    State.FOCUSED: "focused",
    State.CHECKED: "checked",
    State.INDETERMINATE: "mixed",
    State.PRESSED: "pressed",
    State.SELECTED: "selected",
    State.EXPANDED: "expanded",
    State.REQUIRED: "required",
    State.INVALID: "invalid",
}
TEXT_ROLES = frozenset({"textbox", "spinbutton", "terminal"})
RANGE_ROLES = frozenset({"slider", "progressbar"})
