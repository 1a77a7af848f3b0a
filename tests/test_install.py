"""What a stranger gets: the sdist, the wheel made from it, and a git URL, each in a clean environment."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.basics import REPOSITORY, need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the Windows wheel is tested under Wine")


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def install(folder, requirement):
    uv("venv", folder / "env", "--python", sys.executable)
    uv("pip", "install", "--python", folder / "env", "--constraint", REPOSITORY / "constraints.txt", requirement)

    def run(program, *arguments):
        environment = os.environ | {"PATH": f"{folder / 'env/bin'}:/usr/bin:/bin"}
        options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        return subprocess.run([program, *arguments], cwd=folder, env=environment, **options)

    return run


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", REPOSITORY, "--out-dir", folder)
    return folder


def test_the_wheel_holds_every_file_of_the_package(built):
    packed = set(zipfile.ZipFile(next(built.glob("*.whl"))).namelist())
    tracked = subprocess.check_output(["git", "ls-files", "ligui"], cwd=REPOSITORY, text=True).split()
    assert [name for name in tracked if name not in packed] == []
    assert "ligui/_shipped/notebooks/quickstart.ipynb" in packed


def test_the_wheel_works_with_no_extras(built, tmp_path):
    need("chromium")
    run = install(tmp_path, next(built.glob("*.whl")))
    doctor = run("ligui", "doctor")
    assert 'pip install ".[lab]"' in doctor.stdout, doctor.stderr
    demo = run("ligui", "demo", "--approval", "auto")
    assert demo.returncode == 0, demo.stderr
    assert run("ligui", "dsh", "export", "bundle").returncode == 0
    assert (tmp_path / "bundle/client.js").is_file()
    for command, extra in ((["lab"], "lab"), (["dsh", "open"], "dsh")):
        refused = run("ligui", *command)
        assert (refused.returncode, f'".[{extra}]"' in refused.stderr) == (2, True)
    kernel = json.loads((tmp_path / "env/share/jupyter/kernels/ligui/kernel.json").read_text(encoding="utf-8"))
    assert kernel["display_name"] == "厉鬼 Ligui"
    (tmp_path / "cell.py").write_text("/skills")
    assert "ligui-memory" in run("jupyter", "run", "--kernel", "ligui", "cell.py").stdout


def test_a_git_url_works(tmp_path):
    run = install(tmp_path, f"ligui @ git+{REPOSITORY.as_uri()}")
    shot = run("python", "-c", "import ligui; print(ligui.Desktop.virtual().screenshot().size)")
    assert shot.stdout.strip() == "(1280, 720)", shot.stderr
