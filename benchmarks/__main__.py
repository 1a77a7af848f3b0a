"""`python -m benchmarks [AREA...] [--write]` runs the benchmarks and, with --write, puts them in the docs."""

import argparse
import ast
import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Figure

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "performance.md"
ONLY_WHEN_NAMED = ("soak",)


def source_of(area: str) -> Path:
    return FOLDER / area / "__main__.py" if (FOLDER / area).is_dir() else FOLDER / f"{area}.py"


def areas() -> list[str]:
    """The modules that can be run. The others are their helpers."""
    names = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.name != "__main__"]
    return [name for name in names if source_of(name).exists() and "__main__" in source_of(name).read_text("utf-8")]


def section(area: str, options: list[str]) -> str:
    command = [sys.executable, "-m", f"benchmarks.{area}", *options]
    printed = subprocess.run(command, cwd=FOLDER.parent, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    figures = [Figure(**json.loads(line)) for line in printed.splitlines() if line.startswith('{"work"')]
    method = ast.get_docstring(ast.parse(source_of(area).read_text(encoding="utf-8")))
    results = {True: "met", False: "**missed**", None: ""}
    rows = [f"| {f.work} | {f.measured} | {f.target} | {results[f.met]} |" for f in figures]
    shown = " ".join(["python -m benchmarks", area, *options])
    table = "\n".join(["| Work | Measured | Target | |", "|---|---|---|---|", *rows])
    return f"## {area}\n\n{method}\n\n`{shown}`\n\n{table}\n\n"


def write(area: str, text: str) -> None:
    page = PAGE.read_text(encoding="utf-8")
    present = re.compile(rf"^## {area}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
    page = present.sub(lambda _: text, page) if present.search(page) else f"{page.rstrip()}\n\n{text}"
    PAGE.write_text(page.rstrip() + "\n", encoding="utf-8")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(areas())}; by default all but soak")
parser.add_argument("--write", action="store_true")
parser.add_argument("--full", action="store_true", help="longer sweeps")
chosen = parser.parse_args()
for area in chosen.areas or [area for area in areas() if area not in ONLY_WHEN_NAMED]:
    text = section(area, ["--full"] * chosen.full)
    print(text, end="", flush=True)
    if chosen.write:
        write(area, text)
