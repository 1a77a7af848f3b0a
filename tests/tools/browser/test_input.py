import pytest

import ligui
from ligui.core.errors import BadArguments, Delivery, ToolError
from ligui.core.geometry import Point
from ligui.core.runtime import block
from ligui.surface.toolset import Gesture
from tests.support.browser import Pilot, ref_of

HARD_TEXT = 'a/b#+@{}\\!zy 厉鬼 a😀𠮷b <b>"&amp;'


def test_a_form_arrives_exactly(browser, site):
    browser.navigate(site.url)
    browser.type("to be replaced", name="Customer")
    browser.fill_form({"Customer": HARD_TEXT, "Quantity": 3, "Product": "Ink", "Gift": True, "Notes": "a\n\tb"})
    browser.click(role="button", name="Save")
    assert site.posts == [{"customer": HARD_TEXT, "quantity": "3", "product": "Ink", "gift": "on", "notes": "a\r\n\tb"}]


@pytest.mark.parametrize("slowly", [False, True])
def test_line_breaks_and_tabs_neither_submit_nor_leave_the_field(browser, site, slowly):
    browser.navigate(site.url)
    browser.type("a\tb厉😀", name="Customer", slowly=slowly)
    browser.type("\none\r\n\ttwo\n", name="Notes", slowly=slowly)
    with pytest.raises(BadArguments, match="one line"):
        browser.type("x\n", name="Customer", slowly=slowly)
    assert [browser.page.input_value(f"[name={n}]") for n in ("customer", "notes")] == ["a\tb厉😀", "\none\n\ttwo\n"]
    assert not site.posts
    browser.type("", name="Customer", submit=True)
    assert site.posts[0]["customer"] == ""


def test_text_that_the_page_changes_is_an_error_and_is_not_submitted(pilot, site):
    pilot(
        "navigate",
        url=site.page("""<form method=post><input aria-label=Short maxlength=3></form>
        <input aria-label=Price oninput="value = value.replace('.', '')">
        <input aria-label=Card oninput="value = value.replace(/(....)(....)/, '$1 $2')">"""),
    )
    step = pilot.attempt("type", name="Short", text="abcdef", submit=True)
    assert (step.ok, step.delivery, site.posts) == (False, Delivery.SENT, [])
    assert 'holds "abc"' in step.text
    assert not pilot.attempt("type", name="Price", text="1.5").ok
    assert 'holds "1234 5678"' in pilot("type", name="Card", text="12345678")


def test_pickers_editors_and_styled_checkboxes(browser, site):
    browser.navigate(
        site.page("""<input type=date id=d aria-label=Day><input type=range id=r max=10 aria-label=Level>
        <div contenteditable id=e aria-label=Letter>old</div><label><input type=checkbox id=c hidden>Agree</label>""")
    )
    browser.fill_form({"Day": "2030-02-28", "Level": 7, "Letter": "Dear Ada,\nhello", "Agree": True})
    for name, wrong in (("Day", "28/02/2030"), ("Level", "11")):
        with pytest.raises(BadArguments, match="takes a"):
            browser.type(wrong, name=name)
    held = browser.evaluate("() => [d.value, r.value, e.innerText, c.checked]")
    assert held == ["2030-02-28", "7", "Dear Ada,\nhello", True]


def test_a_form_that_redraws_itself_is_still_filled(browser, site):
    browser.navigate(
        site.page(
            "<input aria-label=A oninput=\"box.innerHTML = '<input aria-label=B>'\"><p id=box><input aria-label=B>"
        )
    )
    browser.fill_form({"A": "1", "B": "2"})
    assert browser.page.input_value("#box input") == "2"


def test_options(pilot, browser, site):
    pilot(
        "navigate",
        url=site.page("""<select id=s aria-label=Size><option>Small<option value=l>Large<option disabled>Huge</select>
        <button role=combobox aria-label=Ink onclick="list.hidden = false">-</button>
        <ul id=list role=listbox hidden><li role=option onclick="document.title = 'Blue'">Blue</ul>"""),
    )
    assert 'Did you mean "Large"' in pilot.attempt("select_option", name="Size", values=["Lrage"]).text
    assert "disabled" in pilot.attempt("select_option", name="Size", values=["Huge"]).text
    pilot("click", role="option", name="Large")
    pilot("select_option", name="Ink", values=["Blue"])
    assert browser.evaluate("() => [s.value, document.title]") == ["l", "Blue"]


def test_a_covered_or_disabled_target_is_not_clicked(pilot, browser, site):
    pilot(
        "navigate",
        url=site.page("""<body onclick="document.title = 'hit'"><button>Pay</button><button disabled>Send</button>
        <div style="position:fixed;inset:0">Accept cookies</div>"""),
    )
    assert "Accept cookies" in pilot.attempt("click", name="Pay").text
    assert "is disabled" in pilot.attempt("click", name="Send").text
    assert browser.page.title() == ""


def test_a_click_never_lands_on_what_slips_under_the_pointer(pilot, browser, site):
    pilot(
        "navigate",
        url=site.page("""<button onmouseover="trap.hidden = false">Keep</button>
        <button id=trap hidden style="position:fixed;inset:0;width:100%"
        onclick="document.title = 'hit'">Drop</button>"""),
    )
    step = pilot.attempt("click", name="Keep")
    assert (step.ok, step.delivery, browser.page.title()) == (False, Delivery.NOT_SENT, "")


def test_a_click_on_a_row_avoids_its_button(browser, site):
    browser.navigate(
        site.page("""<ul><li aria-label=Mail style="text-align:center" onclick="document.title += 'open'">
        <button onclick="document.title += 'delete'">Delete</button></ul>""")
    )
    browser.click(name="Mail")
    assert browser.page.title() == "open"


def test_buttons_modifiers_and_keys(browser, site):
    browser.navigate(
        site.page("""<button>Go</button><script>heard = [];
        for (const type of ["click", "dblclick", "contextmenu", "keydown"])
        addEventListener(type, e =>
        heard.push(`${e.key ?? type}${e.shiftKey ? "+shift" : ""}${e.ctrlKey ? "+ctrl" : ""}`))</script>""")
    )
    browser.click(name="Go", modifiers=["Shift"])
    browser.click(name="Go", button="right")
    browser.click(name="Go", double_click=True)
    with pytest.raises(BadArguments, match="No key is named"):
        browser.press_key("ctrl+Nonsense")
    browser.press_key("left")
    browser.press_key("+")
    assert browser.evaluate("heard") == [
        *["Shift+shift", "click+shift", "contextmenu", "click", "click", "dblclick", "Control+ctrl", "ArrowLeft", "+"]
    ]


def test_hover_drag_and_scroll(pilot, browser, site):
    pilot(
        "navigate",
        url=site.page("""<style>nav a {display:none} nav:hover a {display:block}</style>
        <nav>Menu<a href=/>Inner</a></nav>
        <p draggable=true ondragstart="event.dataTransfer.setData('text', 'Tea')">Tea</p>
        <div id=box aria-label=List style="height:60px;overflow:auto"><div style="height:900px">Top</div></div>
        <p style="margin-top:2000px" ondragover="return false"
        ondrop="document.title = event.dataTransfer.getData('text')">Cart"""),
    )
    assert 'link "Inner"' in pilot("hover", name="Menu")
    pilot("scroll", name="List", deltaY=200)
    pilot("scroll", deltaY=50)
    assert browser.evaluate("() => [box.scrollTop, scrollY]") == [200, 50]
    browser.drag(ligui.Locator(name="Tea"), ligui.Locator(name="Cart"))
    assert browser.page.title() == "Tea"


def test_a_canvas_is_clicked_by_position_and_its_drawing_counts_as_a_change(pilot, browser, site):
    pilot(
        "navigate",
        url=site.page("""<body style="margin:0"><canvas onclick="at = [event.offsetX, event.offsetY];
        getContext('2d').fillRect(...at, 20, 20)"></canvas>"""),
    )
    step = pilot.attempt("mouse_click_xy", x=40, y=60)
    assert (step.changed, browser.evaluate("at")) == (True, [40, 60])
    assert pilot.attempt("mouse_click_xy", x=900, y=600).changed is False
    browser.navigate(browser.page.url)
    browser._call("mouse_click_xy", **step.replay)
    assert browser.evaluate("at") == [40, 60]


def test_a_recorded_step_repeats_after_its_refs_are_gone(pilot, browser, site):
    shown = pilot("navigate", url=site.url)
    field = {"target": ref_of(shown, '"Customer"'), "name": "the customer", "type": "textbox", "value": "Ada"}
    steps = [pilot.attempt("fill_form", fields=[field]), pilot.attempt("click", target=ref_of(shown, '"Save"'))]
    assert [step.summary for step in steps] == ['Fill textbox "Customer" with "Ada"', 'Click button "Save"']
    browser.navigate(site.url)
    for step in steps:
        pilot(step.tool.removeprefix("browser_"), **step.replay)
    assert [post["customer"] for post in site.posts] == ["Ada", "Ada"]


def test_gestures_on_the_live_picture(browser, site):
    browser.navigate(site.url)
    spot = browser.find("Customer")[0].box.center
    gestures = [Gesture("click", spot), Gesture("type", text="Ada!"), Gesture("key", text="Backspace")]
    gestures += [Gesture("scroll", spot, notches=-1), Gesture("drag", Point(900, 500), Point(950, 550))]
    gestures += [Gesture("click", spot), Gesture("key", text="Enter")]
    steps = block(Pilot(browser.toolset).dispatcher.run([browser.toolset.call_for(gesture) for gesture in gestures]))
    assert all(step.ok for step in steps), steps
    assert site.posts[0]["customer"] == "Ada"


def test_uploads(pilot, browser, site, tmp_path):
    (file := tmp_path / "报告.txt").write_text("the content")
    url = site.page(
        "<form method=post action=/orders enctype=multipart/form-data>"
        "<input type=file name=f aria-label=File><button>Send</button>"
    )
    pilot("navigate", url=url)
    assert "No file chooser" in pilot.attempt("file_upload", paths=[str(file)]).text
    assert "file chooser is open" in pilot("click", name="File")
    assert "报告.txt" in pilot("file_upload", paths=[str(file)])
    pilot("click", name="Send")
    browser.navigate(url)
    with pytest.raises(ToolError, match="no file"):
        browser.file_upload(tmp_path / "missing", name="File")
    browser.file_upload(file, name="File")
    browser.click(name="Send")
    assert [b"the content" in visit.body for visit in site.visits if visit.method == "POST"] == [True, True]


def test_a_name_shared_with_a_column_means_the_field(browser, site):
    browser.navigate(site.page("<input aria-label=Town><table><tr><th>Town</table>"))
    browser.fill_form({"Town": "Wuxi"})
    assert browser.page.input_value("input") == "Wuxi"
