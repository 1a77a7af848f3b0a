"""Waiting, programs that a test needs, and the command line."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
_ON_EVERY_SYSTEM = ("git", "node", "npm", "uv")


def wait_until(condition, timeout=30):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {timeout} s"
        time.sleep(0.02)
    return value


def lacking(what):
    """In CI nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def need(program):
    if sys.platform != "linux" and program not in _ON_EVERY_SYSTEM:
        pytest.skip(f"{program} is tested on Linux")
    return shutil.which(program) or lacking(program)


def ligui_command(*arguments, timeout=120, **options):
    """Runs the real command line with no terminal."""
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    command = [sys.executable, "-m", "ligui", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, **options)
