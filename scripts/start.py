"""Set ligui up in .venv, and open JupyterLab on the quickstart. Options go to JupyterLab."""

import contextlib
import sys

from setting_up import PYTHON, TO_RUN, run, set_up

set_up(TO_RUN, "lab")
with contextlib.suppress(KeyboardInterrupt):
    run(PYTHON, "-m", "ligui", "lab", *sys.argv[1:])
