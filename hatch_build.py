"""Puts the compiled Windows helper into the wheel. Away from Windows, with no compiler, the wheel goes without."""

import runpy
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_native = runpy.run_path(str(Path(__file__).parent / "native" / "build.py"))


class NativeHelperHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return ["ziglang>=0.13"] if sys.platform == "win32" and not _native["compiler"]() else []

    def initialize(self, version: str, build_data: dict) -> None:
        self._work = tempfile.TemporaryDirectory()
        if version == "editable":
            if sys.platform == "win32":
                _native["build"](_native["SOURCES"])
        elif sys.platform == "win32" or _native["compiler"]():
            for path in [*_native["build"](Path(self._work.name)), _native["HEADER"]]:
                build_data["force_include"][str(path)] = f"ligui/_shipped/native/{path.name}"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self._work.cleanup()
