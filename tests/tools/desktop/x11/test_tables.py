"""Tables, lists and dialogs of real toolkits, as a model reads and works them."""

import re

import pytest

import ligui
from ligui.core.errors import BadArguments
from tests.support.desktop import as_model
from tests.support.x11 import APPS, SYSTEM_PYTHON, App, toolkit_app


@pytest.fixture
def files(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_files", tmp_path) as app:
        assert app.window.title == "Files"  # And not its splash screen.
        virtual_desktop.wait_for(role="cell", name="a.txt", timeout=60)
        yield app


@pytest.fixture
def stock(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "qt_stock", tmp_path) as app:
        virtual_desktop.wait_for(role="cell", name="Item 0", timeout=60)
        yield app


def test_a_renamed_row_is_all_the_news_and_its_old_ref_is_stale(virtual_desktop, files):
    with as_model(virtual_desktop).in_one_run() as do:
        first = do(action="snapshot").text
        assert 'cells: "Name" | "Size" | "Owner"' in first
        ref = re.search(r'ref=(e\d+)\] cells: "a.txt" \| "size of a.txt" \| "owner of a.txt"', first)[1]
        assert "Rename" in do(action="key", key="f2").text
        back = do(action="type", text="c.txt\n").text
        assert "refs still hold" in back and '"c.txt" | "size of a.txt"' in back and "b.txt" not in back
        assert "gone or has changed" in do(action="click", ref=ref).text


def test_rows_that_move_without_a_word_are_named_by_their_pictures(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_sorted", tmp_path, "4") as app:
        virtual_desktop.wait_for(role="cell", name="file 0.txt", timeout=60)
        for name in ("file 1.txt", "file 3.txt", "file 2.txt"):
            virtual_desktop.click(role="columnheader", name="Name")
            virtual_desktop.click(role="cell", name=name)
            app.holds(selected=name)
        app.holds(first="file 3.txt")


def test_rows_that_cannot_be_named_are_no_targets_until_the_list_is_loaded_again(virtual_desktop, tmp_path):
    with (
        toolkit_app(virtual_desktop, "gtk_sorted", tmp_path, "30") as app,
        as_model(virtual_desktop).in_one_run() as do,
    ):
        virtual_desktop.wait_for(role="cell", name="file 0.txt", timeout=60)
        assert "without its app saying so" in do(action="click", role="columnheader", name="Name").text
        assert do(action="click", role="cell", name="file 2.txt").text.startswith('No cell "file 2.txt"')
        do(action="key", key="f5")
        assert do(action="click", role="cell", name="file 27.txt").ok
        app.holds(selected="file 27.txt")
        assert not virtual_desktop.snapshot().notes


def test_text_does_not_overtake_tabs_that_the_app_puts_off(virtual_desktop, files):
    virtual_desktop.type("\t\t\ta\n\tb")
    files.holds(heard="\t\t\ta\r\tb")


def test_an_app_quits_unsaved_before_its_virtual_desktop_ends(gtk_for_python, tmp_path):
    report = tmp_path / "report.json"
    with ligui.Desktop.virtual((640, 480)) as desktop:
        app = App(desktop.launch(SYSTEM_PYTHON, ["-B", APPS / "gtk_files.py", report], timeout=60), report)
        desktop.type("a")
        desktop.key("f2")
        desktop.wait_for(title="Rename", timeout=60)
    assert app.state() == {"heard": "a", "answer": 3, "quit": True}


def test_qt_shows_only_what_is_there_and_its_refs_last(virtual_desktop, stock):
    with as_model(virtual_desktop).in_one_run() as do:
        seen = do(action="snapshot").text
        assert 'tab "Items" [selected]' in seen and 'cells: "1" | "Item 0" | "0"' in seen
        assert "Unseen" not in seen and "Out of view" not in seen
        assert do(action="click", ref=re.search(r'ref=(e\d+)\] cells: "Lima" \| "PE"', seen)[1]).ok
        stock.holds(place="Lima")
        assert "read back exactly" in do(action="type", role="textbox", name="Filter", text="tea").text


def test_the_rows_in_view_of_a_long_qt_table_are_read_wherever_it_is_scrolled(virtual_desktop, stock):
    virtual_desktop.click(role="cell", name="Item 0")
    virtual_desktop.key("ctrl+end")
    assert 'cells: "399" | "Item 398" | "1194"' in as_model(virtual_desktop).do(action="snapshot").text
    top = next(e for e in virtual_desktop.snapshot().elements if e.visible and re.fullmatch(r"Item \d+", e.name))
    virtual_desktop.click(top)
    stock.holds(clicked=[int(top.name.split()[1]), 0])


def test_a_qt_list_is_set_or_names_its_options(virtual_desktop, stock):
    with pytest.raises(BadArguments, match=r'no option "Attic". It has: "Shelf 0", "Shelf 1"'):
        virtual_desktop.set_value("Attic", role="combobox", name="Shelf")
    step = as_model(virtual_desktop).do(action="set_value", role="combobox", name="Shelf", value="Shelf 27")
    assert step.text.startswith("Set and read back.")
    stock.holds(shelf="Shelf 27")
