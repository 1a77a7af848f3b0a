"""A Python function as an address that another process can import. Its source is never copied."""

import inspect
import site
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ligui.core.errors import SetupError, UsageError
from ligui.export.manifest import Function


def address_of(function: Callable[..., Any]) -> Function:
    name = getattr(function, "__name__", None) or repr(type(function).__name__)
    module = sys.modules.get(getattr(function, "__module__", ""))
    file = getattr(module, "__file__", None)
    if not module or not file or module.__name__ == "__main__" or getattr(module, name, None) is not function:
        shown = name if inspect.isroutine(function) else "my_tool"
        raise UsageError(
            f"dsh runs in another process, which cannot import the tool {name}. Define it with def at the top level "
            f"of a file such as my_tools.py, and pass it after: from my_tools import {shown}"
        )
    path = Path(file).absolute()
    root = path.parents[module.__name__.count(".") + (path.stem == "__init__")]
    installed = map(Path, [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")])
    return Function(module=module.__name__, name=name, folder=None if root in installed else str(root))


def function_at(address: Function) -> Callable[..., Any]:
    if address.folder and address.folder not in sys.path:
        sys.path.append(address.folder)
    try:
        function: Callable[..., Any] = resolve_name(f"{address.module}:{address.name}")
    except Exception as error:  # Importing runs the user's code.
        raise SetupError(
            f"The tool {address.name} cannot be imported from {address.module}: {error}. "
            "Install that module beside ligui, or add its folder to PYTHONPATH, and start dsh again."
        ) from error
    return function
