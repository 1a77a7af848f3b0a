"""The wheel with the helper inside is built and used by tests/tools/desktop/test_under_wine.py."""

import os
import runpy
import subprocess
import sys
import zipfile

import pytest

from tests.support.basics import REPOSITORY


@pytest.mark.skipif(sys.platform == "win32", reason="Windows needs the helper")
def test_with_no_compiler_the_wheel_goes_without_the_helper(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(command, cwd=REPOSITORY, env=os.environ | {"PATH": ""}, check=True)
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert "ligui/__init__.py" in names and not [name for name in names if "_shipped/native" in name]


@pytest.mark.parametrize(
    ("platform", "mingw", "asks"), [("win32", None, True), ("win32", "gcc.exe", False), ("linux", None, False)]
)
def test_zig_is_asked_for_only_on_windows_with_no_compiler(monkeypatch, platform, mingw, asks):
    hook = runpy.run_path(str(REPOSITORY / "hatch_build.py"))["NativeHelperHook"]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        patch.setattr("shutil.which", lambda name: mingw)
        wanted = hook.dependencies(None)
    assert ("ziglang" in "".join(wanted)) == asks
