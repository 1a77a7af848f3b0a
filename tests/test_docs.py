"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.basics import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.skipif(sys.platform != "linux", reason="the examples use a virtual desktop")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(examples(page)), encoding="utf-8")
    settings = {f"XDG_{kind}_HOME": str(tmp_path / ".xdg") for kind in ("CONFIG", "DATA")}
    ended = subprocess.run(
        [sys.executable, "examples.py"],
        cwd=tmp_path,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr


def test_links():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"(?:\]\(|src(?:set)?=\")([^)\"#:\s]+)[)\"#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
