"""The shape of LibreOffice Calc's tree, as 7.4 gives it before the pointer has been over the window."""

from ligui.core.elements import Locator, Place
from ligui.core.geometry import Box
from ligui.surface import text
from ligui.surface.matching import find
from ligui.surface.protocol import Snapshot
from ligui.tools.desktop.x11.atspi.elements import Projection, elements_of
from ligui.tools.desktop.x11.atspi.nodes import Node
from ligui.tools.desktop.x11.atspi.repairs import repaired
from ligui.tools.desktop.x11.atspi.vocabulary import State
from ligui.tools.desktop.x11.atspi.wire import Address

FRAME, PANEL, ROOT_PANE, MENU_BAR, TABLE, CELL, TEXT = 23, 39, 46, 34, 55, 56, 61


def node(path, parent, number, name, box, value=None, *states):
    bits = sum(1 << state for state in (State.SHOWING, State.ENABLED, *states))
    return Node(Address(":1.2", path), Address(":1.2", parent), number, name, bits, box and Box(*box), value)


def calc():
    top = node("top", "app", FRAME, "Calc", (0, 0, 800, 600))
    nodes = [
        node("bar", "top", MENU_BAR, "", (0, 19, 800, 44)),
        node("holder", "top", PANEL, "", (0, 44, 800, 600)),
        node("pane", "top", ROOT_PANE, "", (0, 19, 800, 575)),
        node("second bar", "pane", MENU_BAR, "", None),
        node("font", "pane", PANEL, "Font Name", (4, 60, 211, 94)),
        node("embedded", "nowhere", PANEL, "", (4, 85, 211, 119)),
        node("entry", "embedded", TEXT, "", (4, 85, 175, 119), "Sans", State.EDITABLE),
        node("sheet", "pane", TABLE, "Sheet1", (41, 157, 800, 560)),
        node("1", "sheet", CELL, "A1", (41, 157, 123, 174), "Sum", State.MULTILINE),
        node("2", "sheet", CELL, "D1", (287, 157, 369, 174), "13", State.MULTILINE),
        node("3", "sheet", CELL, "B2", (123, 174, 205, 191), "5", State.MULTILINE),
    ]
    return Snapshot(Place(app="soffice"), elements_of(repaired(nodes, top), Projection(top.box)))


def test_its_own_widgets_are_moved_below_the_menu_bar_and_embedded_ones_are_not():
    assert find(Locator("cell", "B2"), calc()).box == Box(123, 199, 205, 216)
    assert find(Locator("textbox", "Font Name"), calc()).box == Box(4, 85, 175, 119)


def test_a_sheets_row_is_one_line_that_names_its_cells():
    assert text.listing(calc().elements) == [
        "- menubar",
        '- group "Font Name"',
        ' - textbox "Font Name": "Sans"',
        '- table "Sheet1"',
        ' - row cells: "A1": "Sum" | "D1": "13"',
        ' - cell "B2": "5"',
    ]
