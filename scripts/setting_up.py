"""The set-up that start.py and test.py share. It needs nothing but Python."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

TO_RUN = """
    xvfb openbox dbus at-spi2-core libxcb1 x11-xkb-utils xdg-utils chromium chromium-headless-shell mousepad
    fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji adwaita-icon-theme
""".split()  # noqa: SIM905
TO_TEST = """
    galculator xterm zenity xdotool xclip xauth x11-utils x11-xserver-utils tmux git librsvg2-common
    python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-tk python3-pyqt5 gcc-mingw-w64-x86-64 debootstrap
""".split()  # noqa: SIM905


def run(*command: object, **options: object) -> None:
    words = [str(word) for word in command]
    print("+", " ".join(words), flush=True)
    if status := subprocess.call(words, cwd=ROOT, **options):
        sys.exit(f"That command failed with status {status}.")


def set_up(packages: list[str], extras: str, *, tools: bool = False) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"ligui needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if sys.platform == "linux":
        _install_system_packages(packages)
    _install_python_packages(extras, tools=tools)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if sys.platform == "linux" and _is_ubuntu() and not any(map(shutil.which, ("chromium", "google-chrome"))):
        run(PYTHON, "-m", "playwright", "install", "--with-deps", "chromium")


def _install_system_packages(packages: list[str]) -> None:
    if not shutil.which("apt-get"):
        print("Install your system's equivalents of these Debian packages:", " ".join(packages))
        return
    wanted = [
        name for name in packages if not name.startswith("chromium") or not _is_ubuntu()
    ]  # Ubuntu has it only as a snap.
    if not shutil.which("npm") and "tmux" in packages:
        wanted += ["nodejs", "npm"]
    if subprocess.call([sys.executable, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
        wanted.append("python3-venv")
    if not (missing := [name for name in wanted if name not in _installed(wanted)]):
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root and not _agreed(f"Missing system packages: {' '.join(missing)}\nInstall them with sudo? [y/N] "):
        print("Going on without them. To install them later: sudo", " ".join(install))
        return
    run(*as_root, "apt-get", "update", "-qq")
    run(*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *install)


def _installed(packages: list[str]) -> set[str]:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n", *packages]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return {line.split()[1] for line in lines if line.startswith("installed ")}


def _agreed(question: str) -> bool:
    return sys.stdin.isatty() and input(question).strip().lower() in ("y", "yes")


def _is_ubuntu() -> bool:
    release = Path("/etc/os-release")
    return release.exists() and "ubuntu" in release.read_text(encoding="utf-8").lower()


def _install_python_packages(extras: str, *, tools: bool) -> None:
    declared = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"ligui-{extras}-{hashlib.sha256(declared).hexdigest()[:12]}"
    if stamp.exists():
        return
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", ENVIRONMENT)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "uv")
    install = ["pip", "install", "--quiet", "--compile-bytecode", "--python", PYTHON, "--constraint", "constraints.txt"]
    run(PYTHON, "-m", "uv", *install, "--editable", f".[{extras}]", *(["--group", "dev"] if tools else []))
    stamp.touch()
