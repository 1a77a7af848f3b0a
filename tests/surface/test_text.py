import re
from dataclasses import replace

from ligui.core.elements import Element, Place
from ligui.core.geometry import Box
from ligui.surface import text
from ligui.surface.protocol import Snapshot
from ligui.surface.space import Space

NOTES = Place(id="1", title="Notes", app="mousepad")


def element(key, role, name="", depth=0, **more):
    return Element(role, name, depth=depth, key=key, ref=f"e{key}", **more)


def window(*elements):
    return Snapshot(NOTES, list(elements))


def test_a_line_holds_outside_text_as_text():
    field = element("4", "textbox", 'a"\n- b\x1b', value="v", states=("focused",), box=Box(0, 0, 20, 10))
    assert text.line(field) == '- textbox "a\\"\\n- b\\u001b" [focused] [ref=e4]: "v"'
    assert "[box=0,0,10,5]" in text.line(field, Space(scale_x=2, scale_y=2))


def test_pages_hold_every_element_once_with_the_visible_first():
    snapshot = window(*(element(str(n), "button", f"B{n}", visible=n >= 290) for n in range(300)))
    refs, start = [], 0
    while start is not None:
        page = text.render(snapshot, start=start, cap=1000)
        assert len(page) < 1150
        refs += re.findall(r"ref=e(\d+)", page)
        start = (rest := re.search(r"start=(\d+)", page)) and int(rest[1])
    assert refs == [str(n) for n in (*range(290, 300), *range(290))]
    assert "only 300" in text.render(snapshot, start=300)


def test_plain_cells_share_their_rows_line_and_keep_their_order():
    row = [element("1", "row"), element("2", "cell", "Ada", 1), element("3", "cell", "", 1)]
    row += [
        element("4", "cell", "", 1),
        element("5", "button", "Delete", 2, visible=False),
        element("6", "cell", "9", 1),
    ]
    assert text.listing(row) == [
        '- row [ref=e1] cells: "Ada" | ""',
        '  - button "Delete" [ref=e5]',
        ' - cell "9" [ref=e6]',
    ]
    assert len(text.listing(row, in_full=row)) == 6


def test_changes():
    save, title = element("1", "button", "Save"), element("2", "textbox", "Title")
    before = window(save, title, element("3", "text", "Unsaved"))
    assert text.changes(before, before) == ""
    assert text.changes(before, window(save, replace(title, value="A"))).splitlines() == [
        *["New or changed:", '- textbox "Title" [ref=e2]: "A"', 'Gone: text "Unsaved"']
    ]
    assert "Gone" not in text.changes(before, window(save, title, element("4", "text", "Unsaved")))
    assert text.changes(window(save, title), window(title, save)).splitlines()[1:] == text.listing([title, save])
    for other in (window(element("9", "button", "OK")), Snapshot(replace(NOTES, id="2"), [save])):
        assert text.changes(before, other) == text.render(other)


def test_a_change_in_an_option_past_those_listed_is_still_a_change():
    options = [element(str(n), "option", f"O{n}", 1) for n in range(1, 60)]
    before = window(element("0", "combobox", "Town"), *options)
    assert text.render(before).endswith('"O25" | 34 more')
    assert "33 more" in text.changes(before, window(*before.elements[:-1]))


def test_a_focus_that_leaves_and_a_menu_that_closes_take_no_lines():
    field, button = element("1", "textbox", "Title"), element("2", "button", "Save")
    items = [element(f"m{n}", "menuitem", f"Item {n}") for n in range(12)]
    before = window(replace(field, states=("focused",)), button, *items, element("3", "text", "Unsaved"))
    assert text.changes(before, window(field, replace(button, states=("focused",)))).splitlines() == [
        *["New or changed:", '- button "Save" [focused] [ref=e2]', 'Gone: 12 menu items, text "Unsaved"']
    ]
