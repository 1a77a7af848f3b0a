"""These tests use the real screen, so they run on Windows only. On Linux, test_under_wine.py runs them under Wine."""

import os
import socket
import sys
from pathlib import Path

import pytest

from tests.support.desktop import end_app
from tests.support.windows import Form, build_programs

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return Path(os.environ.get("LIGUI_TEST_PROGRAMS") or build_programs(tmp_path_factory.mktemp("programs")))


@pytest.fixture(scope="module")
def desktop():
    import ligui

    with ligui.Desktop() as desktop:
        yield desktop


@pytest.fixture
def open_form(desktop, programs, tmp_path):
    forms = []

    def open_form(*options):
        log = tmp_path / f"事件 {len(forms)}.log"
        forms.append(Form(desktop, desktop.launch(str(programs / "form.exe"), [str(log), *options], timeout=60), log))
        return forms[-1]

    yield open_form
    desktop.releaseall()
    for form in forms:
        end_app(desktop, form.window)


@pytest.fixture
def form(open_form):
    return open_form()


@pytest.fixture
def person():
    """Takes xdotool's words."""
    if not (port := os.environ.get("LIGUI_TEST_PERSON")):
        pytest.skip("only under Wine can a program play the person")

    def act(words):
        with socket.create_connection(("127.0.0.1", int(port))) as hand:
            hand.sendall(f"{words}\n".encode())
            hand.recv(1)

    return act
