import pytest

from ligui.core.elements import Element, Locator, Place
from ligui.core.errors import AmbiguousTarget, TargetNotFound
from ligui.core.geometry import Box, Point
from ligui.surface.layout import Layout
from ligui.surface.matching import describe, element_at, find
from ligui.surface.protocol import Snapshot


def at(role, name, left, top, width=80, depth=0):
    return Element(role, name, box=Box.of_size(left, top, width, 20), depth=depth)


def shot(*elements):
    return Snapshot(Place(app="shop"), list(elements))


def table(*rows):
    elements = [Element("table", "Customers")]
    for cells in rows:
        elements += [Element("row", depth=1), *(Element("cell", text, depth=2) for text in cells)]
        elements += [Element("cell", depth=2), Element("button", "Delete", depth=3, key=cells[-1])]
    return shot(Element("heading", "Ada"), *elements)


def test_an_unnamed_field_goes_by_the_label_at_it_whatever_the_tree_order():
    city, name = at("textbox", "", 100, 30), at("textbox", "", 100, 0)
    form = shot(at("text", "Name:", 0, 0), city, at("text", "City:", 0, 30), name)
    assert find(Locator("textbox", "Name"), form) is name
    assert find(Locator(name="City"), form) is city
    assert describe(city, form).name == "City:"


def test_labels_over_fields_that_stand_side_by_side():
    first, last = at("textbox", "", 0, 22), at("textbox", "", 100, 22)
    form = shot(at("text", "First", 0, 0), at("text", "Last", 100, 0), first, last)
    assert [describe(field, form).name for field in (first, last)] == ["First", "Last"]


def test_a_tick_box_has_its_label_to_the_right():
    gift, rush = at("checkbox", "", 0, 0, 16), at("checkbox", "", 110, 0, 16)
    form = shot(gift, at("text", "Gift", 20, 0), rush, at("text", "Rush", 130, 0))
    assert find(Locator("checkbox", "Rush"), form) is rush


def test_text_behind_a_dialog_is_no_label():
    field = at("textbox", "", 200, 50, depth=1)
    page = shot(at("text", "Behind", 110, 50), Element("dialog"), at("text", "Reason", 200, 28, depth=1), field)
    assert describe(field, page).name == "Reason"


def test_a_row_is_known_by_its_content_and_not_its_number():
    before, after = table(("1", "Ada"), ("2", "Bo")), table(("1", "Bo"), ("2", "Cy"))
    locator = describe(before.elements[-1], before)
    assert find(locator, after).key == "Bo"


def test_the_only_row_is_not_mistaken_for_tomorrows():
    today = table(("Ada",))
    with pytest.raises(TargetNotFound):
        find(describe(today.elements[-1], today), table(("Bo",)))


def test_a_text_in_two_rows_is_ambiguous():
    with pytest.raises(AmbiguousTarget, match="2 elements"):
        find(Locator("button", "Delete", near="Ada"), table(("Ada", "Bo"), ("Cy", "Ada")))


def test_rows_that_are_only_lines():
    lines = [(at("text", name, 0, top), at("button", "Delete", 100, top)) for name, top in (("Ada", 0), ("Bo", 30))]
    page = shot(*(line[1] for line in lines), *(line[0] for line in lines))
    assert describe(lines[1][1], page).near == "Bo"


def test_twins_are_told_apart_by_their_group():
    streets = [Element("textbox", "Street", depth=1) for _ in range(2)]
    form = shot(Element("group", "Billing"), streets[0], Element("group", "Shipping"), streets[1])
    assert describe(streets[1], form).near == "Shipping"


@pytest.mark.parametrize(("count", "error"), [(2, TargetNotFound), (4, AmbiguousTarget)])
def test_nth_holds_only_while_the_count_does(count, error):
    with pytest.raises(error):
        find(Locator("button", "Go", nth=(2, 3)), shot(*(Element("button", "Go") for _ in range(count))))


def test_a_name_is_never_matched_in_part():
    with pytest.raises(TargetNotFound, match='Nearest: button "Save all"'):
        find(Locator("button", "Save"), shot(Element("button", "Save all")))


def test_text_means_the_link_and_not_the_cell_around_it():
    link = Element("link", "Ada", depth=1)
    assert find(Locator(text="Ada"), shot(Element("cell", "Ada"), link, Element("text", "Ada", depth=2))) is link


def test_a_point_means_the_control_in_front():
    button = at("button", "OK", 0, 0, depth=1)
    elements = [at("link", "x", 5, 0, 10), at("dialog", "", 0, 0, 300), button, at("text", "OK", 5, 0, 20, depth=2)]
    assert element_at(Point(8, 8), elements) is button
    assert element_at(Point(8, 8), [at("canvas", "Map", 0, 0)]) is None


def test_work_grows_in_line_with_the_rows(monkeypatch):
    walks, above = [], Layout.above
    monkeypatch.setattr(Layout, "above", lambda self, index: walks.append(index) or above(self, index))
    big = table(*((str(number), f"Customer {number}") for number in range(5000)))
    assert find(describe(big.elements[-1], big), big) is big.elements[-1]
    assert len(walks) < 5 * 5000


def test_a_straight_quote_finds_a_curled_one():
    discard = at("button", "Don’t Save", 0, 0)
    assert find(Locator(name="Don't Save"), shot(discard, at("button", "Save", 100, 0))) is discard
