"""Real front ends: JupyterLab and Notebook 7 under Chromium, a bare kernel client, and nbclient."""

import ast
import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.basics import REPOSITORY, wait_until
from tests.support.browser import need_browser

CACHE = Path.home() / ".cache" / "ligui-tests"
PREFIX = "/user/someone/"
"""Every front end is served below a prefix, as on JupyterHub."""
PATIENCE = 120

# A loaded test machine may take longer to draw the widget than a person's would.
PATIENT = f"import ligui, ligui.views.notebook.view as _view; _view.WIDGET_WAIT = {PATIENCE}"

_LAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
_PANEL = "window.jupyterapp?.shell.currentWidget"


def installed(name, command):
    """A folder in the tests' cache, filled once by `command(folder)`."""
    from filelock import FileLock

    folder = CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / ".complete").exists():
            subprocess.run(command(str(folder)), check=True, capture_output=True)
            (folder / ".complete").touch()
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kernel_environment(folder):
    """Keeps a kernel's files in `folder`, and away from the developer's own settings."""
    places = ("DSH_HOME", "DSH_AGENTS_HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    own = {name: str(folder / f".{name.lower()}") for name in places}
    return os.environ | own | {"PYTHONPATH": str(REPOSITORY), "PATH": path}


@contextmanager
def web_server(command, url, folder, environment):
    def answers():
        assert process.poll() is None, (folder / "server.log").read_text()
        with suppress(OSError), urllib.request.urlopen(url, timeout=PATIENCE):
            return True

    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        wait_until(answers, PATIENCE)
        yield
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 500)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need_browser())


def new_page(browser, **options):
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 1000}} | options)
    page.set_default_timeout(PATIENCE * 1000)
    return page


class Jupyter:
    """One server for JupyterLab and Notebook 7. Its kernels' default model is `model`, a ModelServer."""

    def __init__(self, folder, url, token, browser, model):
        self.folder, self.url, self.model = folder, url, model
        self._token, self.browser = token, browser

    def open(self, cells=("",), app="lab", kernel="python3", **page_options):
        import nbformat

        name = f"{uuid4().hex[:8]}.ipynb"
        metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": "python"}}
        code = [nbformat.v4.new_code_cell(source) for source in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=metadata), self.folder / name)
        return self.reopen(name, app, **page_options)

    def reopen(self, name, app="lab", browser=None, **page_options):
        page = new_page(browser or self.browser, **page_options)
        route = f"lab/workspaces/{uuid4().hex[:8]}/tree" if app == "lab" else "notebooks"
        page.goto(f"{self.url}{route}/{name}?token={self._token}")
        return Notebook(page, self.folder / name)


class Notebook:
    """An open notebook. `page` is Playwright's, and `widget` locates the newest ligui widget."""

    def __init__(self, page, path):
        self.page, self.path = page, path
        self.widget = page.locator(".ligui-widget").last
        page.wait_for_function(f"{_PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
        if page.locator("#jp-left-stack").is_visible():
            self.command("application:toggle-left-area")

    def command(self, name, **arguments):
        self.page.evaluate("([name, given]) => { window.jupyterapp.commands.execute(name, given) }", [name, arguments])

    def run(self, *cells):
        """Press Run All, without waiting. If cells are given, they first replace those that are there."""
        self.page.evaluate(
            f"""cells => {{
                const shared = {_PANEL}.content.model.sharedModel, old = shared.cells.length;
                const metadata = {{trusted: true}};
                shared.insertCells(old, cells.map(source => ({{cell_type: "code", source, metadata}})));
                if (cells.length) shared.deleteCellRange(0, old);
                window.running = window.jupyterapp.commands.execute("notebook:run-all-cells").catch(() => {{}});
            }}""",
            list(cells),
        )

    def finish(self):
        """Wait for the cells to end, and return the outputs of each."""
        self.page.evaluate("async () => { await window.running }")
        return self.outputs()

    def outputs(self):
        return [cell.get("outputs", []) for cell in self.page.evaluate(f"{_PANEL}.content.model.toJSON().cells")]

    def execute(self, code, expression="None"):
        """Run code outside any cell, once the kernel is free, and return the value of `expression`."""
        request = {"code": code, "user_expressions": {"value": f"__import__('json').dumps({expression})"}}
        send = f"async request => (await {_PANEL}.sessionContext.session.kernel.requestExecute(request).done).content"
        # For a moment after a cell has failed, a kernel runs nothing.
        while (reply := self.page.evaluate(send, request))["status"] == "aborted":
            pass
        return value_of(reply)

    def value(self, expression):
        return self.execute("", expression)

    def button(self, name):
        return self.widget.get_by_role("button", name=name, exact=True)

    def interrupt(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.session.kernel.interrupt()")

    def save(self):
        self.page.evaluate(f"{_PANEL}.context.save()")
        return self.path.read_text(encoding="utf-8")

    def close(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.shutdown()")
        self.page.close()


def point_at(widget, x, y, **options):
    """Click the live picture where it shows this point of a screen that is no wider than the picture."""
    pad = widget.get_by_label("Take over the screen")
    pad.wait_for()
    shrink = widget.locator("canvas").evaluate("canvas => canvas.clientWidth / canvas.width")
    pad.click(position={"x": x * shrink, "y": y * shrink}, **options)


def value_of(reply):
    assert reply["status"] == "ok", "\n".join(reply.get("traceback", [reply["status"]]))
    result = reply["user_expressions"]["value"]
    assert result["status"] == "ok", result
    return json.loads(ast.literal_eval(result["data"]["text/plain"]))


@contextmanager
def default_model(environment):
    from ligui.testing import ModelServer

    with ModelServer() as model:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DSH_HOME", environment["DSH_HOME"])
            model.save_as_default()
        yield model


@contextmanager
def serve_jupyter(folder):
    environment, port, token = kernel_environment(folder), free_port(), uuid4().hex
    for plugin, settings in _LAB_SETTINGS.items():
        path = Path(environment["JUPYTER_CONFIG_DIR"], "lab", "user-settings", f"{plugin}.jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += [f"--IdentityProvider.token={token}", f"--ServerApp.base_url={PREFIX}", "--expose-app-in-browser"]
    command += ["--JupyterNotebookApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    command += ["--LanguageServerManager.autodetect=False"]
    url = f"http://127.0.0.1:{port}{PREFIX}"
    with (
        default_model(environment) as model,
        web_server(command, f"{url}api", folder, environment),
        chromium() as browser,
    ):
        yield Jupyter(folder, url, token, browser, model)


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with serve_jupyter(tmp_path_factory.mktemp("jupyter")) as served:
        yield served


def execute_notebook(notebook, folder, **options):
    """Run a notebook with nbclient, in `folder`, and return it with its outputs."""
    from nbclient import NotebookClient

    client = NotebookClient(notebook, timeout=2 * PATIENCE, startup_timeout=PATIENCE, **options)
    return client.execute(cwd=str(folder), env=kernel_environment(folder))
