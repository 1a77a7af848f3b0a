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
