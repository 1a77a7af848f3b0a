"""Compiles the Windows helper. `python native/build.py` puts it beside this file, where a checkout looks for it."""

import importlib.util
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
HEADER = SOURCES / "ligui_input.h"
_EXE_ONLY = ("command.c", "test_window.c")
_FLAGS = ("-std=gnu11", "-O2", "-s", "-Wall", "-Wextra", "-Werror")
_LIBRARIES = ("-luser32", "-lgdi32", "-ladvapi32", "-limm32", "-ldwmapi", "-lshell32", "-lshlwapi", "-lole32")


def compiler() -> list[str] | None:
    """MinGW where it is present, else Zig."""
    machine = "aarch64" if sys.platform == "win32" and "ARM64" in platform.python_compiler() else "x86_64"
    if mingw := shutil.which(f"{machine}-w64-mingw32-gcc"):
        return [mingw, "-static"]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "cc", "-target", f"{machine}-windows-gnu"]
    return None


def compile_program(output: Path, *arguments: str | Path) -> Path:
    command = compiler()
    if command is None:
        raise SystemExit("The Windows helper needs MinGW-w64 (x86_64-w64-mingw32-gcc), or: pip install ziglang")
    subprocess.run([*command, *_FLAGS, "-o", str(output), *map(str, arguments), *_LIBRARIES], check=True)
    return output


def build(folder: Path) -> list[Path]:
    """The DLL and the exe."""
    sources = sorted(SOURCES.glob("*.c"))
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "key_names.inc").write_text(_key_names(), encoding="utf-8")
        (work / "exports.def").write_text(_exports(), encoding="utf-8")
        library = [source for source in sources if source.name not in _EXE_ONLY]
        made = [
            compile_program(work / "ligui-input.dll", "-shared", *library, work / "exports.def"),
            compile_program(work / "ligui-input.exe", "-municode", f"-I{work}", *sources),
        ]
        return [Path(shutil.copy(program, folder)) for program in made]


def _exports() -> str:
    return "\n".join(["EXPORTS", *re.findall(r"\b(ligui_\w+)\(", HEADER.read_text(encoding="utf-8")), ""])


def _key_names() -> str:
    """The exe knows keys by the same names as Python, because its table is made from Python's."""
    sys.path.insert(0, str(SOURCES.parent))
    from ligui.tools.desktop.keys import CANONICAL, NAMED

    return "".join(
        f'{{L"{name}", {{{NAMED[key].scan}, {NAMED[key].virtual}}}, 0}},\n'
        if key in NAMED
        else f'{{L"{name}", {{0, 0}}, {ord(key)}}},\n'
        for name, key in CANONICAL.items()
    )


if __name__ == "__main__":
    print(*build(SOURCES), sep="\n")
