"""Install all that the checks need, and run them. With arguments, run only pytest with those."""

import os
import sys

from setting_up import PROGRAMS, PYTHON, TO_RUN, TO_TEST, run, set_up

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start Python hundreds of times.
set_up(TO_RUN + TO_TEST, "all", tools=True)
if not sys.argv[1:]:
    run(PYTHON, "-m", "ruff", "check", ".")
    run(PYTHON, "-m", "ruff", "format", "--check", ".")
    run(PYTHON, "-m", "mypy", "--platform", "linux")
    run(PROGRAMS / "lint-imports")
workers = 0 if os.name == "nt" else 3  # On Windows the tests share the one screen.
everything = [f"--numprocesses={workers}", "--dist=loadfile", "--no-loadscope-reorder", "--durations=10"]
run(PYTHON, "-m", "pytest", *(sys.argv[1:] or everything))
