"""Wine 10 and Windows CPython with ligui's dependencies, installed once into the tests' cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.basics import REPOSITORY, lacking, need

CACHE = Path.home() / ".cache" / "ligui-tests" / "wine"
ROOT, PYTHON, PREFIX = CACHE / "root", CACHE / "python", CACHE / "prefix"

_PYTHON_VERSION = "3.13"
_FOR_TESTS = ("pytest", "pytest-timeout", "pyautogui")
_DEBIAN_WITH_WINE_10 = "trixie"
_WINE_PACKAGES = (
    "wine wine64 fonts-wine libxi6 libxrandr2 libxrender1 libxcursor1 libxfixes3 libxcomposite1 libxinerama1"
)
# Mounts in a namespace of their own never show on the host, and end with the last process that uses them.
_ENTER_ROOT = """
root=$1 here=$PWD
mount -t proc proc "$root/proc"
for _ in $(seq "$2"); do mkdir -p "$root$3" && mount --rbind "$3" "$root$3"; set -- "$1" "$2" "${@:4}"; done
exec chroot "$root" env --chdir="$here" "${@:3}"
"""


def install():
    """Call it with the cache's lock held."""
    if not _system_has_wine_10():
        _once(ROOT, _WINE_PACKAGES, _make_root)
    _once(PYTHON, _PYTHON_VERSION, _install_python)
    declared = "".join((REPOSITORY / name).read_text("utf-8") for name in ("pyproject.toml", "constraints.txt"))
    _once(CACHE / "packages", f"{declared}{_FOR_TESTS}", _install_packages)


def with_wine(*command, shared=()):
    """The command line that runs `command` where Wine 10 is. `shared` are the folders that it must see."""
    if not ROOT.exists():
        return list(map(str, command))
    folders = ["/dev", "/tmp", PYTHON, PREFIX, *shared]
    return list(
        map(str, ["unshare", "--mount", "bash", "-ec", _ENTER_ROOT, "-", ROOT, len(folders), *folders, *command])
    )


def uv(*arguments):
    _run(sys.executable, "-m", "uv", *arguments, "--quiet")


def _run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=REPOSITORY, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"


def _once(folder, recipe, make):
    stamp, digest = folder.with_suffix(".done"), hashlib.sha256(recipe.encode()).hexdigest()
    if not (stamp.exists() and stamp.read_text() == digest):
        shutil.rmtree(folder, ignore_errors=True)
        make()
        stamp.write_text(digest)


def _system_has_wine_10():
    if ROOT.exists() or not shutil.which("wine"):
        return False
    said = subprocess.run(["wine", "--version"], capture_output=True, text=True).stdout
    return int(re.match(r"(?:wine-)?(\d*)", said)[1] or 0) >= 10


def _make_root():
    if os.geteuid() != 0:
        lacking("Wine 10 (or, as root, debootstrap to fetch it)")
    _run(need("debootstrap"), "--variant=minbase", _DEBIAN_WITH_WINE_10, ROOT)
    for name in ("resolv.conf", "hosts"):
        shutil.copy(Path("/etc", name), ROOT / "etc")
    script = f"apt-get install -y --no-install-recommends {_WINE_PACKAGES} && apt-get clean"
    _run("chroot", ROOT, "sh", "-c", script, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def _install_python():
    (CACHE / "packages.done").unlink(missing_ok=True)
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    _run(need("micromamba"), "create", "--yes", "--prefix", PYTHON, *source, f"python={_PYTHON_VERSION}")


def _install_packages():
    platform = ["--python-platform", "windows", "--python-version", _PYTHON_VERSION]
    wanted = ["--requirement", "pyproject.toml", "--constraint", "constraints.txt", *_FOR_TESTS]
    uv("pip", "install", *platform, "--target", PYTHON / "Lib" / "site-packages", *wanted)
