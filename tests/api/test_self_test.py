import importlib.util
import sys

import pytest

from ligui.api.self_test import self_test
from tests.support.basics import lacking, need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests/tools/desktop/windows runs it on Windows")


@pytest.fixture(autouse=True)
def _programs():
    need("Xvfb")
    if not importlib.util.find_spec("_tkinter"):
        lacking("Tk")


def test_it_passes_on_x11():
    found = self_test()
    assert [check for check in found if not check.works] == [] and len(found) == 5


def test_text_that_does_not_arrive_fails_it(monkeypatch):
    monkeypatch.setattr("ligui.api.desktop.Desktop.type", lambda *_, **__: None)
    monkeypatch.setattr(
        "ligui.api.self_test._Trial.attempts", lambda trial: {"typing": lambda: trial._type("a", "scan")}
    )
    monkeypatch.setattr("ligui.api.self_test._Trial._expect.__defaults__", (0.1,))
    [check] = self_test()
    assert not check.works and 'not "a"' in check.detail and check.mend
