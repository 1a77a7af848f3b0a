import sys

from playwright.sync_api import expect

from ligui.testing import call
from tests.support.notebook import PATIENT, chromium, default_model, free_port, kernel_environment, new_page, web_server

APP = f'''
import marimo
app = marimo.App()

@app.cell
def _():
    {PATIENT}
    import marimo as mo
    from pathlib import Path

    def write(text: str) -> str:
        """Write a text."""
        Path("written.txt").write_text(text)
        return "Written."

    agent = ligui.Agent(tools=[write])
    blocked = agent.run("Write")
    mo.plain_text(blocked.answer)
    return agent, blocked

@app.cell
def _(agent, blocked):
    run = agent.start("Write again")
'''


def test_start_has_working_buttons_and_run_says_to_use_it(tmp_path):
    (tmp_path / "app.py").write_text(APP, encoding="utf-8")
    environment = kernel_environment(tmp_path) | {"MARIMO_SKIP_UPDATE_CHECK": "1", "HOME": str(tmp_path)}
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", "--no-token", f"--port={port}"]
    with default_model(environment) as model, web_server(command, url, tmp_path, environment), chromium() as browser:
        model.play([call("write", text="blocked"), call("write", text="started"), "It is **written**."])
        page = new_page(browser)
        page.goto(url)
        expect(page.get_by_text("Use agent.start(...) there.")).to_be_visible()
        assert not (tmp_path / "written.txt").exists()
        page.get_by_role("button", name="Approve", exact=True).click()
        expect(page.locator(".ligui-widget").get_by_role("status")).to_have_text("Done")
        expect(page.locator(".ligui-widget strong")).to_have_text("written")
    assert (tmp_path / "written.txt").read_text() == "started"
