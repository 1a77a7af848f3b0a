"""Fixtures for testing programs through their interface. pytest finds this module by itself."""

import hashlib
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

import ligui

_SURFACES = ("ligui_desktop", "ligui_browser")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("ligui").addoption(
        "--ligui-pictures", default="ligui-failures", metavar="DIR", help="where a failed test's last picture goes"
    )


@pytest.fixture
def ligui_desktop() -> Iterator["ligui.Desktop"]:
    """A virtual desktop for this test alone."""
    with ligui.Desktop.virtual() as desktop:
        yield desktop


@pytest.fixture
def ligui_browser() -> Iterator["ligui.Browser"]:
    """A headless browser with no logins, for this test alone."""
    with ligui.Browser(profile=None, headless=True) as browser:
        yield browser


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    fixtures: dict[str, Any] = getattr(item, "funcargs", None) or {}
    if report.failed and report.when != "teardown":
        for name in (name for name in _SURFACES if name in fixtures):
            note = _keep_picture(item, name, fixtures[name])
            report.sections.append((f"Last picture of {name}", note))
            item.user_properties.append((name, note))
    return report


def _keep_picture(item: pytest.Item, fixture: str, surface: Any) -> str:
    folder = item.config.invocation_params.dir / Path(item.config.getoption("ligui_pictures"))
    readable, unique = re.sub(r"\W+", "-", item.name)[:60], hashlib.sha256(item.nodeid.encode()).hexdigest()[:6]
    path = folder / f"{readable}-{unique}-{fixture.removeprefix('ligui_')}.jpg"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        surface.screenshot().save(path)
    except (ligui.LiguiError, OSError) as error:
        return f"No picture could be taken: {error}"
    return str(path)
