import subprocess
import sys

from PIL import Image

from tests.support.basics import need

USERS_TESTS = """
def test_calculator(ligui_desktop):
    ligui_desktop.launch("galculator", timeout=60)
    ligui_desktop.click(role="button", name="7")
    assert False

def test_page(ligui_browser):
    ligui_browser.navigate("data:text/html,<body style='background:red'>")
    assert False

def test_passes(ligui_desktop):
    assert ligui_desktop.windows() == []
"""


def test_failures_keep_their_last_picture_under_xdist_in_a_bare_environment(tmp_path):
    need("galculator")
    (tmp_path / "test_mine.py").write_text(USERS_TESTS)
    as_cron = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-n", "2", "--junitxml", "report.xml"]
    printed = subprocess.run(command, cwd=tmp_path, env=as_cron, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in printed
    calculator, page = sorted((tmp_path / "ligui-failures").iterdir())
    assert all(
        str(path) in printed and str(path) in (tmp_path / "report.xml").read_text() for path in (calculator, page)
    )
    assert Image.open(calculator).convert("L").getextrema()[1] > 200
    assert Image.open(page).getpixel((50, 50))[0] > 240 > 20 > Image.open(page).getpixel((50, 50))[1]
