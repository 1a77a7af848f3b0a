"""Pages that draw their content late, in part, or again."""

import pytest

import ligui
from ligui.api.workflow_run import WorkflowHalted

ROW = "`<span>INV-${i}</span> <span>${i * 3}.00</span> <button onclick='document.title = ${i}'>Pay</button>`"
WINDOWED = f"""<div id=view style="height:300px;overflow:auto"><div id=all style="height:3000px;position:relative"></div></div>
<script>(view.onscroll = () => {{
  const first = Math.floor(view.scrollTop / 30), rows = [];
  for (let i = first; i < Math.min(100, first + 11); i++) rows.push(`<div style="position:absolute;top:${{i * 30}}px">${{{ROW}}}</div>`);
  all.innerHTML = rows.join("");
}})()</script>"""  # noqa: E501
FEED = f"""<div id=all></div><p id=end>More<script>
new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(() => {{
  for (let i = all.children.length, last = i + 20; i < last; i++)
    all.insertAdjacentHTML("beforeend", `<div class=row style="height:80px">${{{ROW}}}</div>`);
}}, 100)).observe(end)</script>"""
REDRAWS = """<div id=box></div><script>
const held = {Name: "", Phone: ""};
const draw = () => box.innerHTML = Object.entries(held).map(([name, text]) =>
  `<input aria-label=${name} value="${text}" oninput="held[this.ariaLabel] = this.value; heard(this)">`).join("")
  + "<button onclick='document.title = JSON.stringify(held)'>Save</button>";
draw()</script>"""


def test_a_page_that_its_script_builds_late_is_waited_for_and_its_root_is_no_button(pilot, site):
    page = """<div id=root></div><script>
    for (const kind of ["click", "dblclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup"])
      root.addEventListener(kind, () => {});
    setTimeout(() => root.innerHTML = "<h1>Ready</h1><div contenteditable><p>One</p><p>Two</p></div>", 300)</script>"""
    seen = pilot("navigate", url=site.page(page))
    assert 'heading "Ready"' in seen and '"One\\nTwo"' in seen and "clickable" not in seen


def test_a_row_of_a_windowed_list_is_scrolled_to_and_a_vain_search_is_undone(pilot, browser, site):
    pilot("navigate", url=site.page(WINDOWED))
    for number in ("85", "42"):
        pilot("click", role="button", name="Pay", near=f"INV-{number}")
        assert browser.page.title() == number
    before = browser.page.evaluate("view.scrollTop")
    assert "Others are near" in pilot.attempt("click", role="button", name="Pay", near="INV-100").text
    assert (browser.page.title(), browser.page.evaluate("view.scrollTop")) == ("42", before)


def test_a_feed_is_loaded_until_it_has_the_row(browser, site):
    browser.navigate(site.page(FEED))
    browser.click(role="button", name="Pay", near="INV-55")
    assert browser.page.title() == "55"


def test_a_field_that_is_replaced_between_two_keys_is_written_again(pilot, browser, site):
    once = "<script>let done; const heard = () => done ||= (setTimeout(draw), true)</script>"
    pilot("navigate", url=site.page(REDRAWS + once))
    pilot("type", name="Phone", text="5551234", slowly=True)
    assert browser.page.evaluate("held.Phone") == "5551234"


def test_a_field_that_never_takes_the_whole_text_is_an_error(pilot, site):
    pilot("navigate", url=site.page(REDRAWS + "<script>const heard = draw</script>"))
    step = pilot.attempt("type", name="Phone", text="5551234", slowly=True)
    assert not step.ok and 'holds "5"' in step.text


def test_a_replay_notices_a_value_that_was_lost_in_a_redrawing(browser, site):
    loses = "<script>const heard = (field) => field.ariaLabel == 'Phone' && (held.Name = '', draw())</script>"
    flow = ligui.Workflow.from_yaml(f"""
version: 1
name: contact
steps:
  - browser.navigate: {{url: "{site.page(REDRAWS + loses)}"}}
  - browser.type: {{target: {{role: textbox, name: Name}}, text: Ada}}
  - browser.type: {{target: {{role: textbox, name: Phone}}, text: "555"}}
  - browser.click: {{target: {{role: button, name: Save}}}}
""")
    with pytest.raises(WorkflowHalted, match='was filled with "Ada", and now holds ""'):
        flow.run(browser=browser)
