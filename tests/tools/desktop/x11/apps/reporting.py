"""Each app here writes its state to the file that its first argument names."""

import json
import sys
from pathlib import Path

_state = {}


def report(**changes):
    _state.update(changes)
    draft = Path(sys.argv[1] + ".draft")
    draft.write_text(json.dumps(_state), encoding="utf-8")
    draft.replace(sys.argv[1])
