import asyncio
import json

import nbformat
import pytest

import ligui
from tests.support.browser import need_browser
from tests.support.notebook import execute_notebook


def test_every_tool_has_a_method_and_the_schemas_are_small():
    browser = ligui.Browser()
    tools = browser.toolset.tools
    assert all(callable(getattr(browser, tool.name.removeprefix("browser_"))) for tool in tools)
    assert len(json.dumps([[tool.name, tool.description, tool.schema] for tool in tools])) < 6500
    assert browser.toolset.scene is None


def test_a_misspelt_option_is_an_error(browser):
    with pytest.raises(ValueError, match="nmae: no such field"):
        browser.click(nmae="Save")


def test_the_page_has_playwrights_sync_methods(browser, site):
    page, heard = browser.page, []
    page.route("**/stubbed", lambda route: route.fulfill(body=f"for {route.request.method}"))
    page.goto(f"{site.url}/stubbed")
    assert browser.read() == "for GET"
    page.goto(site.url)
    page.once("dialog", lambda dialog: (heard.append(dialog.message), dialog.accept()))
    assert (page.evaluate("confirm('Sure?')"), heard) == (True, ["Sure?"])
    page.locator("p").filter(has=page.get_by_label("Customer")).locator("input").fill("Ada")
    with page.expect_response(lambda response: "orders" in response.url) as response:
        browser.click(name="Save")
    assert (response.value.status, site.posts[0]["customer"]) == (200, "Ada")


@pytest.fixture
def kernel():
    from jupyter_client.manager import start_new_kernel

    need_browser()
    manager, client = start_new_kernel(startup_timeout=120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel()


def test_in_a_kernel_with_and_without_await_and_through_an_interrupt(kernel, site):
    manager, client = kernel

    def run(code, on_output=lambda _: None):
        return client.execute_interactive(code, timeout=120, output_hook=on_output)["content"]

    def interrupt(message):
        if message["msg_type"] == "stream":
            manager.interrupt_kernel()

    order = "{0}.navigate({1!r}); {0}.type({2!r}, name='Customer', submit=True)"
    assert run("import asyncio, ligui; b = ligui.Browser(); " + order.format("b", site.url, "Ada"))["status"] == "ok"
    assert run(order.format("await b.aio", site.url, "Bo"))["status"] == "ok"
    assert [post["customer"] for post in site.posts] == ["Ada", "Bo"]
    assert run("print(flush=True); b.wait_for(time=100)", interrupt)["ename"] == "KeyboardInterrupt"
    after = "assert b.page.title() == 'Saved' and asyncio.run.__module__ == 'asyncio.runners'; b.close()"
    assert run(after)["status"] == "ok"


def test_cancelling_an_awaited_call_ends_it(browser, site):
    async def give_up():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(browser.aio.wait_for(time=290), 1)
        await asyncio.wait_for(browser.aio.navigate(site.url), 120)

    asyncio.run(give_up())
    assert browser.page.title() == "Orders"


def test_a_notebook_saves_no_page_text_from_an_error_in_a_logged_in_browser(site, tmp_path):
    url = site.page("<button>Balance 4,711</button><select aria-label=From><option>Savings 4,711</select>")
    cells = [
        f"import ligui, sys\nb = ligui.Browser(headless=True, wait=0)\nb.navigate({url!r})",
        "b.click(role='button', name='Pay')",
        "assert 'Balance' in sys.last_value.reason",
        "b.select_option('Savings', name='From')",
        "assert 'Savings 4,711' in sys.last_value.reason",
        "b.press_key('Entr')",
        "b.close()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    cells = execute_notebook(notebook, tmp_path, allow_errors=True).cells
    errors = [output for cell in cells[1:] for output in cell.outputs]
    assert [error.ename for error in errors] == ["TargetNotFound", "UnfitValue", "BadArguments"]
    assert "4,711" not in str(errors) and "Entr" in errors[-1].evalue
