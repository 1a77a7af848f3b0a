"""Making the kernel known to a Jupyter server, which may live in another environment."""

import json
import sys
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager

_SPEC = Path(__file__).with_name("spec")


def install_kernel(prefix: Path | None = None) -> Path:
    """For this user, or under an environment's `prefix`."""
    where = {"prefix": str(prefix)} if prefix else {"user": True}
    folder = Path(KernelSpecManager().install_kernel_spec(str(_SPEC), "ligui", **where))
    spec = json.loads((_SPEC / "kernel.json").read_bytes())
    spec["argv"][0] = sys.executable  # A bare "python" would be the server's.
    (folder / "kernel.json").write_text(json.dumps(spec, indent=2), encoding="utf-8")
    return folder
