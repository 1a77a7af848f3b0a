"""Elements from a UI Automation provider and from plain controls."""

import psutil
import pytest

from ligui.core.errors import ToolError
from tests.support.basics import wait_until
from tests.support.desktop import as_model


def outline(snapshot):
    return [(e.depth, e.role, e.name, *e.states) for e in snapshot.elements if e.visible]


def test_a_provider_is_read_with_its_nesting_and_states(desktop, open_form):
    form = open_form("provider")
    shown = outline(desktop.snapshot(form.window))
    assert shown[shown.index((1, "textbox", "客户 😀", "focused")) :] == [
        (1, "textbox", "客户 😀", "focused"),
        (1, "textbox", "PIN", "password"),
        (1, "list", "Orders"),
        (2, "listitem", "First"),
        (3, "button", "Delete"),
        (2, "listitem", "Second"),
        (3, "button", "Delete"),
        (1, "button", "Pay", "disabled"),
    ]


def test_a_click_lands_on_the_providers_box(desktop, open_form):
    form = open_form("provider")
    button = [element for element in form.elements("button") if element.name == "Delete"][1]
    assert (button.box.width, button.box.height) == (55, 30)
    desktop.click(role="button", name="Delete", near="Second")
    assert wait_until(lambda: form.events("mouse"))[0][3:] == button.box.center


def test_what_is_out_of_view_is_found_but_not_clicked(desktop, open_form):
    form = open_form("provider")
    with pytest.raises(ToolError, match="not showing"):
        desktop.click(role="listitem", name="Last")
    assert {message for _, message, *_ in form.events("mouse")} <= {0x20A}  # Only the wheel was tried.


def test_plain_controls_are_read_and_a_password_is_not(desktop, form):
    snapshot = desktop.snapshot(form.window)
    assert {
        ("textbox", "Notes", "focused", "multiline"),
        ("textbox", "Password", "password"),
        ("checkbox", "同意"),
        ("button", "Save"),
        ("button", "Undo", "disabled"),
        ("listitem", "Row 1"),
    } <= {line[1:] for line in outline(snapshot)}
    assert "swordfish" not in repr(snapshot.elements)


def test_plain_controls_are_operated(desktop, form):
    desktop.set_value(True, role="checkbox", name="同意")
    desktop.set_value(form.elements("combobox")[0], "Green")
    desktop.set_value("one\ntwo", role="textbox", name="Notes")
    desktop.click(role="listitem", name="Row 35")
    assert "checked" in form.elements("checkbox")[0].states
    assert form.elements("combobox")[0].value == "Green" and form.events("colour")
    assert form.notes() == "one\ntwo"
    assert wait_until(lambda: [e.name for e in form.elements("listitem") if "selected" in e.states]) == ["Row 35"]


def test_an_open_list_belongs_to_its_window(desktop, form):
    desktop.click(form.elements("combobox")[0])
    desktop.click(role="listitem", name="Green")
    assert wait_until(lambda: form.elements("combobox")[0].value == "Green")


def test_a_suspended_app_is_named_and_the_other_is_read(desktop, open_form):
    frozen, healthy = open_form(), open_form()
    psutil.Process(frozen.window.pid).suspend()
    assert "form.exe" in desktop.snapshot(frozen.window).notes[0]
    assert healthy.elements("checkbox")
    with pytest.raises(ToolError, match="does not answer"):
        desktop.type("lost", hwnd=frozen.window.id)
    assert healthy.notes() == ""


def test_an_input_with_no_effect_says_so(desktop, form):
    desktop.move(0, 0)
    model = as_model(desktop)
    model.run({"action": "snapshot"}, {"action": "key", "key": "f5"})
    assert wait_until(lambda: model.do(action="key", key="f5").changed is False)
