import re
import subprocess

from ligui.core import theme
from ligui.views.notebook.link import STATIC, sources
from tests.support.basics import need
from tests.support.notebook import installed

BIOME = "2.6.12"


def test_the_modules_and_styles_pass_the_linter():
    npm = need("npm")
    folder = installed(f"biome-{BIOME}", lambda to: [npm, "install", "--prefix", to, f"@biomejs/biome@{BIOME}"])
    command = [need("node"), folder / "node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"]
    linted = subprocess.run(command, cwd=STATIC.parent, capture_output=True, encoding="utf-8")
    assert linted.returncode == 0, linted.stderr


def test_nothing_is_loaded_from_the_network():
    everything = "".join((sources(".js") | sources(".css")).values())
    assert not re.search(r"https?:|url\(|@import|fetch\(", everything)


def test_the_styles_name_only_values_that_the_theme_has():
    assert set(re.findall(r"--ligui-[\w-]+", "".join(sources(".css").values()))) <= set(theme.variables("dark"))
