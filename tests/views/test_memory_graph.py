"""The real module in Chromium, joined to the real widget by a stand-in for Jupyter's message channel."""

import pytest

from tests.support.basics import need
from tests.support.memory import entity, relation

HOST = """async ([source, css]) => {
  document.head.append(Object.assign(document.createElement("style"), {textContent: css}));
  const module = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
  let hear;
  const model = {on: (_, listener) => hear = listener, send: async request => hear(await window.kernel(request))};
  module.default.render({model, el: document.body});
}"""


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"))


@pytest.fixture
def page(chromium, memory):
    memory.create_entities([entity("User", "Likes green tea", "Lives in Oslo"), entity("Project:shop", "用中文")])
    memory.create_relations([relation("User", "works_on", "Project:shop")])
    widget, sent = memory.graph(), []
    widget.send = sent.append

    def kernel(request):
        widget._handle_custom_msg(request, [])
        return sent.pop()

    with chromium.new_page() as page:
        page.expose_function("kernel", kernel)
        page.evaluate(HOST, [widget._esm, widget._css])
        page.get_by_text("2 entities").wait_for()
        yield page


def press(page, name, times=1):
    for _ in range(times):
        page.get_by_role("button", name=name, exact=True).click()


def facts(memory):
    return memory.open_nodes(["User"])["entities"][0]["observations"]


def test_a_search_shows_its_matches_and_their_neighbours(page):
    page.get_by_role("searchbox").fill("中文")
    page.get_by_text("1 entity").wait_for()
    assert page.locator(".node:not(.hollow) text").all_text_contents() == ["Project:shop"]
    assert page.locator(".node.hollow text").all_text_contents() == ["User"]


def test_a_fact_is_corrected_and_a_refused_correction_loses_nothing(page, memory):
    press(page, "User")
    press(page, "Edit Lives in Oslo")
    page.get_by_label("Corrected fact").fill("My password is hunter2")
    press(page, "Save")
    page.get_by_text("Nothing was stored").wait_for()
    assert facts(memory) == ["Likes green tea", "Lives in Oslo"]
    page.get_by_label("Corrected fact").fill("Lives in Bergen")
    press(page, "Save")
    page.get_by_label("Edit Lives in Bergen").wait_for()
    assert facts(memory) == ["Likes green tea", "Lives in Bergen"]


def test_deleting_takes_two_presses(page, memory):
    press(page, "User")
    press(page, "Delete Lives in Oslo")
    press(page, "Delete Likes green tea", times=2)
    page.get_by_text("Likes green tea").wait_for(state="detached")
    assert facts(memory) == ["Lives in Oslo"]
    press(page, "Delete User → works_on → Project:shop", times=2)
    page.locator(".link").wait_for(state="detached")
    press(page, "Delete User", times=2)
    page.get_by_text("1 entity").wait_for()
    assert memory.read_graph() == {"entities": [entity("Project:shop", "用中文")], "relations": []}


def test_markup_in_a_memory_stays_text(page, memory):
    markup = "<img src=x><b>bold</b>"
    memory.create_entities([entity(markup, markup, kind=markup)])
    press(page, "Refresh")
    press(page, markup)
    page.get_by_label(f"Edit {markup}").wait_for()
    assert page.locator("img, b").count() == 0


def test_a_saved_notebook_holds_no_memories(memory):
    memory.create_entities([entity("User", "Likes green tea")])
    bundle, _ = memory._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert "green tea" not in str([bundle, memory.graph().get_state()])
