"""Each teaching notebook is executed from top to bottom, and its results are read back."""

import nbformat
import pytest

from ligui.testing import call
from tests.support.basics import REPOSITORY, ligui_command, need
from tests.support.browser import need_browser
from tests.support.notebook import default_model, execute_notebook, kernel_environment

FOLDER = REPOSITORY / "notebooks"
WITH_NO_KEY = {
    "quickstart": ["No model key was found", "Typed by a line of Python. 厉鬼", "Harbour Books", "R-0006"],
    "desktop": ["Grüße, 世界 👋", "[ref=", "Publish"],
    "browser": ["'order_no': 'A-2001'", "R-0001", "Skipped"],
    "memory-and-skills": ["supplies", "Nothing was stored", "Skipped"],
    "workflows-and-batches": ["0 ran, 5 were skipped, and the page holds 6 orders."],
    "dsh-export": ["package.json", "Answer in one short paragraph."],
    "kernel": ["/rewind", "MISSING_CREDENTIAL", "There has been no run yet."],
}


def read(name):
    return nbformat.read(FOLDER / f"{name}.ipynb", 4)


def shown(name, folder, monkeypatch):
    need("Xvfb"), need("mousepad"), need_browser()
    if name == "kernel":
        monkeypatch.setenv("JUPYTER_DATA_DIR", kernel_environment(folder)["JUPYTER_DATA_DIR"])
        ligui_command("kernel", "install", check=True)
    executed = execute_notebook(read(name), folder)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert len(nbformat.writes(executed)) < 500_000
    return "\n".join(
        output.get("text") or output.get("evalue") or output.data.get("text/plain", "") for output in outputs
    )


def test_every_notebook_is_tested_and_is_kept_without_outputs():
    names = {path.stem for path in FOLDER.glob("*.ipynb")}
    assert names == set(WITH_NO_KEY)
    assert not any(cell.get("outputs") for name in names for cell in read(name).cells)


@pytest.mark.parametrize("name", WITH_NO_KEY)
def test_with_no_key(name, tmp_path, monkeypatch):
    text = shown(name, tmp_path, monkeypatch)
    assert [wanted for wanted in WITH_NO_KEY[name] if wanted not in text] == [], text


@pytest.mark.parametrize(
    ("name", "script", "reaches_the_model"),
    [
        ("browser", [call("browser_snapshot"), "Done."], "A-2001"),
        ("memory-and-skills", [call("skill", name="order-note"), "Done."], "Thank them for their usual product"),
        ("kernel", ["The ink stick."], "Ink stick"),
    ],
)
def test_with_a_model(name, script, reaches_the_model, tmp_path, monkeypatch):
    with default_model(kernel_environment(tmp_path)) as model:
        model.play(script)
        text = shown(name, tmp_path, monkeypatch)
    assert reaches_the_model in model.requests[-1].text
    assert "done" in text
    assert "Skipped" not in text
