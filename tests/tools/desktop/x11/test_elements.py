import threading

import psutil
import pytest

from ligui.core.elements import Place
from ligui.core.errors import BadArguments
from ligui.core.runtime import block
from tests.support.basics import need, wait_until
from tests.support.x11 import chromium_arguments, launched, processes_of, run_on, toolkit_app

PAGE = """<!doctype html><meta charset=utf-8><title>Order</title>
<h1>New order</h1><label>Customer <input value=Ada></label><label>PIN <input type=password value=hunter2></label>
<label>Colour <select><option>Red<option selected>Green</select></label>
<textarea aria-label=Notes oninput="document.title = 'Length ' + [...value].length"></textarea>
<textarea aria-label=Chat onkeydown="if (event.key == 'Enter') { document.title = value; value = ''; return false }">
</textarea><a href=#>Terms</a>
<div style="height:3000px"></div><button onclick="document.title='Sent'">Far below</button>"""


def named(snapshot):
    return {(element.role, element.name): element for element in snapshot.elements}


@pytest.fixture
def form(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_form", tmp_path, "300") as app:
        virtual_desktop.wait_for(role="button", name="Send", timeout=60)
        yield app


def test_gtk_controls_have_aria_roles_labels_states_and_values(virtual_desktop, form):
    snapshot = virtual_desktop.snapshot()
    found = named(snapshot)
    fields = [(e.role, e.name, e.value) for e in snapshot.elements if e.value is not None or "password" in e.states]
    assert fields[:5] == [
        ("textbox", "Customer", ""),
        ("textbox", "City", ""),
        ("textbox", "PIN", None),
        ("spinbutton", "Amount", "0"),
        ("combobox", "Colour", "Red"),
    ]
    assert "checked" in found["checkbox", "Urgent"].states
    assert "disabled" in found["button", "Delete"].states
    assert "hunter2" not in repr(snapshot)
    assert found["button", "Item 0"].visible
    assert not getattr(found.get(("button", "Item 297")), "visible", False)


def test_values_and_actions_reach_the_app(virtual_desktop, form):
    virtual_desktop.set_value("厉鬼", role="textbox", name="City")
    virtual_desktop.set_value("42", role="spinbutton", name="Amount")
    virtual_desktop.set_value("Green", role="combobox", name="Colour")
    virtual_desktop.invoke(role="button", name="Send")
    virtual_desktop.type("厉鬼 é" * 100, role="textbox", name="Customer")
    form.holds(city="厉鬼", amount=42, colour="Green", sent=True, customer="厉鬼 é" * 100)
    with pytest.raises(BadArguments, match="from 0 to 100"):
        virtual_desktop.set_value("101", role="spinbutton", name="Amount")


def test_open_lists_and_context_menus_belong_to_their_window(virtual_desktop, form):
    virtual_desktop.click(role="combobox", name="Colour")
    virtual_desktop.click(role="option", name="Green")
    form.holds(colour="Green")
    virtual_desktop.click(role="textbox", name="City", button="right")
    assert virtual_desktop.wait_for(role="menuitem", name="Select All", timeout=30).visible
    virtual_desktop.key("escape")


def test_only_the_rows_in_view_of_a_long_list_are_read(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_sorted", tmp_path, "1000"):
        virtual_desktop.wait_for(role="cell", name="file 0.txt", timeout=60)
        backend = block(virtual_desktop.toolset.desk()).backend
        assert ("cell", "file 999.txt") not in named(block(backend.read()))
        assert not named(block(backend.read(everything=True)))["cell", "file 999.txt"].visible


def test_a_row_that_is_scrolled_away_is_wheeled_to_and_clicked(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_sorted", tmp_path, "100") as app:
        virtual_desktop.wait_for(role="cell", name="file 0.txt", timeout=60)
        for name in ("file 70.txt", "file 31.txt"):
            virtual_desktop.click(role="cell", name=name)
            app.holds(selected=name)


def test_a_hung_app_is_named_and_does_not_hold_up_a_healthy_one(virtual_desktop, form, editor):
    backend = block(virtual_desktop.toolset.desk()).backend
    place = Place(str(form.window.id))
    psutil.Process(form.window.pid).suspend()
    hung = block(backend.read(place))
    assert any("gtk_form.py" in note and "does not answer" in note for note in hung.notes)
    assert ("menuitem", "File") in named(virtual_desktop.snapshot(editor.window))
    psutil.Process(form.window.pid).resume()
    wait_until(lambda: ("button", "Send") in named(block(backend.read(place))))


@pytest.mark.parametrize(
    ("script", "variables"),
    [("qt_form", {}), ("gtk_form", {"GDK_SCALE": "2"}), ("gtk4_form", {"GSK_RENDERER": "cairo"})],
)
def test_boxes_are_in_screen_pixels_and_passwords_stay_hidden(virtual_desktop, tmp_path, script, variables):
    with toolkit_app(virtual_desktop, script, tmp_path, env=variables) as app:
        virtual_desktop.click(virtual_desktop.wait_for(role="button", name="Send", timeout=60).box.center)
        app.holds(sent=True)
        found = named(virtual_desktop.snapshot())
        assert (found["textbox", "Customer"].value, found["textbox", "PIN"].value) == ("", None)


def test_a_button_in_a_padded_gtk4_window_is_pressed(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk4_form", tmp_path, "padded", env={"GSK_RENDERER": "cairo"}) as app:
        virtual_desktop.click(role="button", name="Send")
        app.holds(sent=True)


@pytest.fixture(scope="module")
def chromium(virtual_desktop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chromium")
    (folder / "page.html").write_text(PAGE, encoding="utf-8")
    with launched(
        virtual_desktop, need("chromium"), chromium_arguments(folder / "page.html", folder / "profile")
    ) as app:
        virtual_desktop.wait_for(role="heading", name="New order", timeout=90)
        yield app


def test_chromium_is_woken_and_read(virtual_desktop, chromium):
    snapshot = virtual_desktop.snapshot(chromium.window)
    found = named(snapshot)
    assert found["textbox", "Customer"].value == "Ada"
    assert found["combobox", "Colour"].value == "Green"
    assert found["textbox", "PIN"].value is None
    assert ("link", "Terms") in found
    assert "hunter2" not in repr(snapshot)
    assert "•" not in repr(snapshot)


@pytest.mark.parametrize(
    ("mode", "text"), [("keys", "厉鬼测试中文" * 20 + "a😀𠮷b"), ("auto", "厉鬼 and more\n" * 400)]
)
def test_chromium_gets_exact_text_and_the_clipboard_keeps_its_picture(virtual_desktop, chromium, mode, text):
    environment, picture = virtual_desktop.environment, bytes(range(256)) * 2000
    run_on(environment, "xclip", "-selection", "clipboard", "-t", "image/png", input=picture, stdout=None)
    virtual_desktop.set_value("", role="textbox", name="Notes")
    assert "read back exactly" in virtual_desktop.type(text, role="textbox", name="Notes", mode=mode)
    wait_until(lambda: virtual_desktop.active().title == f"Length {len(text)}")
    assert run_on(environment, "xclip", "-selection", "clipboard", "-o", "-t", "image/png") == picture


def test_a_field_that_enter_empties_has_not_refused_its_text(virtual_desktop, chromium):
    assert "not read back" in virtual_desktop.type("Hello\n", role="textbox", name="Chat")
    assert virtual_desktop.active().title == "Hello"


def test_what_is_below_the_fold_in_chromium_can_be_reached(virtual_desktop, chromium):
    virtual_desktop.click(role="button", name="Far below")
    wait_until(lambda: virtual_desktop.active().title == "Sent")


def test_keys_do_not_overtake_a_click_that_the_window_manager_holds(virtual_desktop, form):
    city = virtual_desktop.wait_for(role="textbox", name="City").box
    [manager] = [process for process in processes_of(virtual_desktop.environment) if process.name() == "openbox"]
    manager.suspend()
    threading.Timer(0.5, manager.resume).start()
    virtual_desktop.click(*city.center)
    virtual_desktop.type("Oslo")
    form.holds(city="Oslo")


def test_every_double_click_selects_its_word(virtual_desktop, editor):
    virtual_desktop.type("replace\n")
    left, top, *_ = virtual_desktop.wait_for(role="textbox").box
    for _ in range(6):  # Two presses do not always fall into one millisecond.
        virtual_desktop.click(left + 300, top + 8)
        virtual_desktop.click(left + 20, top + 8, count=2)
        virtual_desktop.type("word", mode="keys")
        assert editor.text() == "word\n"
    for _ in range(2):
        virtual_desktop.click(role="textbox")
    virtual_desktop.type("kept", mode="keys")
    assert editor.text() == "word\nkept"
