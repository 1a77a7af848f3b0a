import os
import pkgutil
from pathlib import Path

import pytest

# Each module of tests/support holds the fixtures of one area.
pytest_plugins = [
    f"tests.support.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).parent / "support")])
]

# No test may reach the developer's own screen, session or model accounts.
for name in list(os.environ):
    if name in ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS") or name.endswith("_API_KEY"):
        del os.environ[name]


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left alone with one at the end."""
    slowest = ("test_under_wine.py", "test_lab.py", "test_install.py", "test_editor.py")
    items.sort(key=lambda item: slowest.index(item.path.name) if item.path.name in slowest else len(slowest))


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Covers fixtures that outlive one test."""
    os.environ["DSH_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DSH_HOME", str(folder / ".dsh"))
    monkeypatch.setenv("DSH_AGENTS_HOME", str(folder / ".agents"))
    return folder / ".dsh"
