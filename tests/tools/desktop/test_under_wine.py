"""Runs the Windows tests in Windows CPython under Wine, against the wheel."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.basics import REPOSITORY
from tests.support.wine_session import wine_session

HERE = Path(__file__).parent
INNER = [*sorted(HERE.glob("windows/test_*.py")), HERE / "windows_mcp" / "test_client.py"]
AT_175_PERCENT = HERE / "windows" / "test_scaling.py"

pytestmark = [pytest.mark.timeout(2400), pytest.mark.skipif(sys.platform != "linux", reason="Wine runs on Linux")]


@pytest.fixture(scope="module")
def cases():
    """One run for each scale of the screen, since Python is slow to start there."""
    with wine_session() as wine:
        plain = run_pytest(wine, [path for path in INNER if path != AT_175_PERCENT])
        wine.boot(dpi=168)
        return plain + run_pytest(wine, [AT_175_PERCENT])


def run_pytest(wine, files):
    report = wine.folder / f"{files[0].stem}.xml"
    names = [path.relative_to(REPOSITORY) for path in files]
    done = wine.python("-m", "pytest", f"--junitxml={report.name}", "--tb=short", "--durations=8", *names)
    print(done.stdout)
    assert report.exists(), done.stdout
    return list(ElementTree.parse(report).iter("testcase"))


@pytest.mark.parametrize("path", INNER, ids=lambda path: path.stem)
def test_under_wine(cases, path):
    own = [case for case in cases if f"{path.parent.name}.{path.stem}" in case.get("classname")]
    problems = [
        f"{case.get('name')}: {outcome.get('message')}\n{outcome.text}"
        for case in own
        for outcome in case
        if outcome.tag in ("failure", "error") or outcome.get("type") == "pytest.skip"
    ]
    assert own, "no test of this file ran"
    if problems:
        pytest.fail("\n\n".join(problems), pytrace=False)
